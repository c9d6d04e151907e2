"""Correcting a file and taking a load back."""

import random
import shutil
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import pavecast
from pavecast import PavecastError
from pavecast.cli import pavecast as commands

HEADER = "ID,DAY,PCI,CRACKS,LANES"
MAPPING = """section_id = "ID"
[section]
lanes = "LANES"
[survey]
survey_date = "DAY"
pci = "PCI"
cracking = "CRACKS"
[measure.pci]
minimum = 0
maximum = 100
falls_with_wear = true
"""
YEAR_ONE = ["A,2020-05-01,90,1,2", "B,2020-05-01,80,2,2", "C,2020-05-02,70,3,4", "D,2020-05-02,60,4,4"]
YEAR_TWO = ["A,2021-05-01,88,2,2", "B,2021-05-01,77,3,2", "C,2021-05-02,66,4,4", "D,2021-05-02,55,5,4"]
PCI = "select section_id || ' ' || year(survey_date), value from agency.survey where measure = 'pci'"
LAYER = "STATE_CODE,SHRP_ID,CONSTRUCTION_NO,LAYER_NO"


def write(name, *lines):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("\n".join(lines) + "\n")
    return name


def load(lines, name="surveys.csv", mapping=MAPPING, toml="m.toml", **options):
    return pavecast.load(write(name, HEADER, *lines), mapping=write(toml, mapping), **options)


def tables(db=None, schemas=("ltpp", "agency", "extra")):
    """Every column, type and row."""
    with pavecast.connect(db) as con:
        query = """
            select schema_name || '.' || table_name, list((column_name, data_type) order by column_index)
            from duckdb_columns() where schema_name in ? group by all"""
        shapes = dict(con.execute(query, [schemas]).fetchall())
        rows = " union all ".join(f"select '{name}', row::varchar from {name} as row" for name in shapes)
        found = con.execute(f"{rows} order by all").fetchall()
    return {name: (shape, [row for table, row in found if table == name]) for name, shape in shapes.items()}


@pytest.fixture
def fresh(empty_db, tmp_path):
    """fresh(lines) gives the tables of a new warehouse that has had only this load."""

    def get(lines, **settings):
        other = shutil.copy(empty_db, tmp_path / "other.duckdb")
        load(lines, db=other, **settings)
        return tables(other)

    return get


def test_unloading_restores_overwritten_values_measures_and_edits_by_hand(db):
    everything = ("ltpp", "agency", "extra", "meta")
    empty = tables(schemas=everything)
    load(YEAR_ONE)
    pavecast.sql("update agency.section set lanes = 3 where section_id = 'A'", write=True)
    before = tables(schemas=everything)
    load(["A,2020-05-01,10,,6", "E,2020-05-01,5,,1"], "more.csv", MAPPING.replace("100", "200"))
    assert pavecast.loads()[["files", "values_changed"]].to_numpy().tolist() == [
        ["surveys.csv", 0],
        ["more.csv", 2],
    ]
    assert CliRunner().invoke(commands, ["unload", "2"]).exit_code == 0
    assert tables(schemas=everything) == before
    pavecast.unload(1)
    assert tables(schemas=everything) == empty
    with pytest.raises(PavecastError, match="There is no load 1"):
        pavecast.unload(1)


def test_a_load_whose_records_were_changed_since_stays_and_the_later_loads_are_named(db):
    load(YEAR_ONE)
    load(["A,2020-05-01,50,,"], "recheck.csv")
    load(["Z,2020-05-01,50,,1"], "elsewhere.csv")
    load(["B,,,,6"], "widened.csv")
    before = tables()
    with pytest.raises(
        PavecastError, match=r"load 2 builds on .* agency.survey; load 4 .* Unload 4, then 2 first"
    ):
        pavecast.unload(1)
    assert tables() == before


def test_what_a_later_load_repeated_stays_and_goes_with_that_load(db, fresh):
    empty = tables()
    load([*YEAR_ONE, "E,2020-05-01,9,,1"])
    load(YEAR_TWO)
    assert pavecast.unload(1).to_numpy().tolist() == [["agency.section", 1, 0], ["agency.survey", 9, 0]]
    assert tables() == fresh(YEAR_TWO)
    pavecast.unload(2)
    assert tables() == empty


def test_loads_of_an_older_version_stay_whole(rows, caplog):
    load(YEAR_ONE)
    older = "delete from meta.undo; update meta.load set settings_hash = null; update meta.file set file_name = null"
    pavecast.sql(older, write=True)
    before = tables()
    with pytest.raises(PavecastError, match="made by an older pavecast"):
        pavecast.unload(1)
    assert "cannot be unloaded" in pavecast.loads().note[0]
    load([*YEAR_ONE[:3], "D,2020-05-02,1,1,1", "E,2020-05-02,1,1,1"])
    assert "cannot be corrected" in caplog.text
    load(YEAR_ONE[:3])
    assert tables() == before


CORRECTIONS = {
    "a date too early": ("D,2002-05-02,60,4,4", YEAR_ONE[3]),
    "a date too late": ("D,2025-05-02,60,4,4", YEAR_ONE[3]),
    "a date that belongs after all the others": ("D,2012-05-02,60,4,4", "D,2021-05-02,60,4,4"),
    "an id": ("X,2020-05-02,60,4,4", YEAR_ONE[3]),
    "a row that should not be there": (YEAR_ONE[3], ""),
    "values that should not be there": (YEAR_ONE[3], "D,2020-05-02,60,,"),
}


@pytest.mark.parametrize("fault", CORRECTIONS)
def test_a_corrected_file_leaves_no_trace_of_the_fault(db, fresh, fault, caplog):
    wrong, right = ([*YEAR_ONE[:3], line] for line in CORRECTIONS[fault])
    load(wrong)
    before = tables()
    load(right, "fixed/Surveys.csv")
    assert tables() == fresh(right)
    assert "replaces its version in load 1" in caplog.text
    assert "agency.survey: 1 record" in caplog.text
    with pytest.raises(PavecastError, match="load 2 replaced its rows"):
        pavecast.unload(1)
    pavecast.unload(2)
    assert tables() == before


@pytest.mark.parametrize("order", [1, -1], ids=["in order", "newest first"])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        (YEAR_ONE, YEAR_TWO),
        (
            [*YEAR_ONE, "E,2020-05-01,9,,1"],
            [*YEAR_TWO[:2], *YEAR_ONE[2:], "E,2020-05-01,9,,1"],
        ),
        (
            [*YEAR_ONE[:2], "C,,,,4", "D,,,,4", "E,,,,1"],
            [*YEAR_TWO[:2], "C,,,,4", "D,,,,4", "E,,,,1"],
        ),
    ],
    ids=["all surveyed again", "the latest survey of each", "few surveyed"],
)
def test_another_years_file_adds(db, fresh, first, second, order):
    for lines in [first, second][::order]:
        load(lines)
    assert tables() == fresh(first + second)


def test_a_file_that_grows_by_a_year_is_corrected_too(db, fresh):
    load([*YEAR_ONE[:3], "D,2002-05-02,61,4,4"])
    load(YEAR_ONE + YEAR_TWO)
    assert tables() == fresh(YEAR_ONE + YEAR_TWO)


def test_a_correction_keeps_and_brings_back_what_other_files_gave(rows):
    load(["D,2019-05-02,65,,4"], "older.csv")
    for folder, lines in (("a", [*YEAR_ONE[:3], "D,2019-05-02,1,,4"]), ("b", YEAR_TWO)):
        write(f"{folder}/surveys.csv", HEADER, *lines)
    pavecast.load("a", "b", mapping="m.toml")
    assert dict(rows(PCI))["D 2019"] == 1
    load(YEAR_ONE[:3], "a/surveys.csv")
    assert (len(rows(PCI)), dict(rows(PCI))["D 2019"]) == (8, 65)
    assert rows("select lanes from agency.section where section_id = 'D'") == [(4,)]


def test_a_rating_is_not_carried_forward_from_the_fault_that_it_corrects(db, fresh):
    mapping = MAPPING.replace("[survey]", "[survey]\ncarried_forward = true")
    load([*YEAR_ONE[:3], "D,2002-05-02,60,4,4"], mapping=mapping)
    for _ in range(2):
        load(YEAR_ONE, mapping=mapping)
    assert len(pavecast.loads()) == 2
    assert tables() == fresh(YEAR_ONE, mapping=mapping)


def test_rows_by_milepoint_are_corrected_and_unloaded(rows):
    place = 'route = "ROAD"\nbegin = { column = "A", unit = "km" }\nend = { column = "B", unit = "km" }'
    mapping = write("m.toml", place, "[survey]", 'survey_date = "YEAR"', 'cracking = "C"')
    empty = tables()
    write("ride.csv", "ROAD,A,B,YEAR,C", "R,0,1,2020,5", "R,1,2,2020,6", "R,2,30,2020,7")
    by_id = write(
        "ids.toml", 'section_id = ["ROAD", "A"]', "[survey]", 'survey_date = "YEAR"', 'cracking = "C"'
    )
    pavecast.load("ride.csv", mapping=by_id)
    for end in (30, 3):
        write("ride.csv", "ROAD,A,B,YEAR,C", "R,0,1,2020,5", "R,1,2,2020,6", f"R,2,{end},2020,7")
        pavecast.load("ride.csv", mapping=mapping)
        assert rows("select count(*), sum(length_m) from core.section") == [(3, 1000 * end)]
    pavecast.unload(3)
    assert rows("select sum(length_m) from core.section") == [(30_000,)]
    pavecast.unload(2)
    pavecast.unload(1)
    assert tables() == empty


def test_the_user_has_the_last_word(db, fresh):
    load(YEAR_ONE)
    load([*YEAR_ONE[:3], "E,2020-05-02,1,1,1"], earlier="keep")
    assert tables() == fresh([*YEAR_ONE, "E,2020-05-02,1,1,1"])
    pavecast.unload(2)
    misdated = [line.replace("2021", "2023") for line in YEAR_TWO]
    load(misdated)
    load(YEAR_TWO)
    for _ in range(2):
        load(YEAR_TWO, earlier="replace")
    assert tables() == fresh(YEAR_ONE + YEAR_TWO)


def test_a_correction_counts_after_a_load_that_forgot_the_mapping(rows):
    load([*YEAR_ONE[:3], "D,2002-05-02,60,4,4"])
    pavecast.load(write("surveys.csv", HEADER, *YEAR_ONE))
    load(YEAR_ONE)
    assert "D 2002" not in dict(rows(PCI))


@pytest.mark.parametrize("toml", ["m.toml", "better.toml"])
@pytest.mark.parametrize("first_row", [YEAR_ONE[0], "A,2020-05-01,9,1,2"], ids=["same file", "edited too"])
def test_a_changed_mapping_replaces(db, fresh, toml, first_row):
    load([first_row, *YEAR_ONE[1:]], mapping=MAPPING.replace('= "ID"', '= ["ID", "LANES"]'))
    load(YEAR_ONE, toml=toml)
    assert tables() == fresh(YEAR_ONE)


def test_blocks_and_measures_taken_out_of_a_mapping_go(db, fresh):
    shorter = 'section_id = "ID"\n[survey]\nsurvey_date = "DAY"\ncracking = "CRACKS"'
    load(YEAR_ONE)
    before = tables()
    load(YEAR_ONE, mapping=shorter)
    assert tables() == fresh(YEAR_ONE, mapping=shorter)
    pavecast.unload(2)
    assert tables() == before


def test_reading_one_file_for_something_else_replaces_nothing(db, fresh):
    load(YEAR_ONE, mapping=MAPPING.replace('cracking = "CRACKS"', ""))
    load(YEAR_ONE, mapping=MAPPING.replace('pci = "PCI"', ""), toml="cracks.toml")
    pavecast.load("surveys.csv")
    found = tables()
    assert found.pop("extra.SURVEYS")
    assert found == fresh(YEAR_ONE)


def test_tables_in_extra_are_corrected_and_restored(rows):
    crews = ["north,4", "north,4", "south,5", "east,6"]
    pavecast.load(write("crews.csv", "CREW,SIZE", *crews, "wets,7"))
    pavecast.load(write("crews.csv", "CREW,SIZE", *crews[1:], "west,7"))
    assert rows("from extra.crews order by 2") == [("north", 4), ("south", 5), ("east", 6), ("west", 7)]
    before = tables()
    pavecast.load(write("more/crews.csv", "CREW,SIZE,BOSS", "night,2.5,Kim"))
    pavecast.unload(3)
    assert tables() == before
    pavecast.sql("drop table extra.crews", write=True)
    pavecast.load(write("crews.csv", "CREW,SIZE", *crews[2:]))
    assert len(rows("from extra.crews")) == 2


def test_only_a_named_frame_corrects(rows):
    frame = pd.DataFrame([line.split(",") for line in YEAR_ONE], columns=HEADER.split(","))
    for given in (frame, frame[:3]):
        pavecast.load(given, mapping=write("m.toml", MAPPING))
    assert len(rows(PCI)) == 4
    pavecast.unload(1)
    for given in (frame, frame[:3]):
        pavecast.load({"surveys": given}, mapping="m.toml")
    assert len(rows(PCI)) == 3


def random_load(rng):
    """Arguments for a load of one of four kinds of table, whose rows often meet those of other loads."""

    def value():
        return rng.choice(["", 100, 100, 100, 90])

    picked, name = rng.sample(range(1, 7), rng.randint(2, 5)), rng.choice("ab")
    match rng.randrange(4):
        case 0:
            lines = (f"S{n},202{n % 2}-05-01,{value()},{value()},2" for n in picked)
            return write(f"{name}.csv", HEADER, *lines), write("m.toml", MAPPING)
        case 1:
            lines = (f"1,0101,1,{n},{value()},{rng.choice([1, 1, 1, 1, 1.5, 'x'])}" for n in picked)
            return write(f"layers_{name}.csv", f"{LAYER},REPR_THICKNESS,NOTE", *lines), None
        case 2:
            header = "STATE_CODE,SHRP_ID,CONSTRUCTION_NO,IMP_DATE,IMP_TYPE,IMP_THICKNESS"
            lines = (f"1,0101,{n // 2 + 1},1999-06-21,19,{value()}" for n in picked)
            return write("CONSTRUCTION_EVENTS_EXP.csv", header, *lines), None
    return write("crews.csv", "CREW,SIZE", *(f"c{n // 2},{value()}" for n in picked)), None


@pytest.mark.parametrize("seed", range(2))
def test_any_loads_and_unloads_end_where_they_began(db, seed):
    """Unloading the newest load gives the tables as they were. An earlier one is refused, or goes for good."""
    rng, states = random.Random(seed), {}
    start = tables()
    for _ in range(14):
        before, (file, mapping) = tables(), random_load(rng)
        pavecast.load(file, mapping=mapping, units="metric")
        loads = pavecast.loads().load_id.tolist()
        states.setdefault(loads[-1], before)
        if rng.random() < 0.4:
            chosen, before = rng.choice(loads), tables()
            try:
                pavecast.unload(chosen)
            except PavecastError:
                assert chosen != loads[-1]
                assert tables() == before
                continue
            was = states.pop(chosen)
            assert chosen != loads[-1] or was in (None, tables())
            states |= {later: None for later in states if later > chosen}
    for load_id in reversed(pavecast.loads().load_id):
        pavecast.unload(load_id)
        assert states[load_id] in (None, tables())
    assert tables() == start


def test_unloading_any_load_gives_the_tables_that_the_others_alone_give(db, empty_db):
    rng, files, unloaded = random.Random(0), {}, 0
    mapping = write("m.toml", MAPPING)
    for n in range(1, 9):
        # The first row is news. The others often repeat those of earlier loads, and now and then change them.
        shared = [f"S{s},2020-05-01,{rng.choice([s] * 9 + [99])},,2" for s in rng.sample(range(12), 3)]
        files[n] = write(f"{n}.csv", HEADER, f"N{n},2020-05-01,1,1,1", *shared)
        pavecast.load(files[n], mapping=mapping)
    for chosen in rng.sample(range(1, 8), 6):
        with suppress(PavecastError):
            pavecast.unload(chosen)
            del files[chosen]
            unloaded += 1
    other = shutil.copy(empty_db, "other.duckdb")
    states = []
    for file in files.values():
        states.append(tables(other))
        pavecast.load(file, mapping=mapping, db=other)
    assert unloaded > 2
    assert tables() == tables(other)
    for load_id in reversed(files):
        pavecast.unload(load_id)
        assert tables() == states.pop()
