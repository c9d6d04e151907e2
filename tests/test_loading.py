"""Loading LTPP deliveries: recognising tables, merging rows, units, and the account kept in meta."""

import json
import zipfile
from datetime import date
from pathlib import Path

import duckdb
import pytest

import pavecast
from pavecast import PavecastError

LAYER = "STATE_CODE,SHRP_ID,CONSTRUCTION_NO,LAYER_NO"
YEAR = "STATE_CODE,SHRP_ID,CONSTRUCTION_NO,YEAR"
RUN = "STATE_CODE,SHRP_ID,VISIT_NO,RUN_NUMBER"
EVENT = "STATE_CODE,SHRP_ID,CONSTRUCTION_NO,IMP_DATE,IMP_TYPE"
THICKNESSES = "select REPR_THICKNESS from ltpp.TST_L05B order by LAYER_NO"
COUNTS = "rows_read, rows_stored, rows_repeated, rows_rejected, values_changed"


def write(name, *lines):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n")
    return path


def layers(*thicknesses, name="TST_L05B.csv"):
    return write(
        name, f"{LAYER},REPR_THICKNESS", *(f"1,0101,1,{n},{t}" for n, t in enumerate(thicknesses, 2))
    )


def test_loading_twice_changes_nothing_and_a_later_load_wins(rows):
    old, new = (
        layers(100, 200, name="old/TST_L05B.csv"),
        layers(100.0000076, 250, 50, name="new/TST_L05B.csv"),
    )
    pavecast.load(old)
    assert pavecast.load(old).rows_repeated.tolist() == [2]
    pavecast.load(new)
    assert rows(THICKNESSES) == [(100,), (250,), (50,)]
    assert rows(f"select {COUNTS} from meta.file order by load_id") == [(2, 2, 0, 0, 0), (3, 2, 1, 0, 1)]
    pavecast.load(old)
    assert rows(THICKNESSES) == [(100,), (200,), (50,)]
    assert rows("select load_id, values_changed from meta.load order by 1") == [(1, 0), (2, 1), (3, 1)]


@pytest.mark.parametrize("together", [True, False])
def test_column_groups_merge_and_blank_nothing(rows, together):
    esal = write("trf_trend.csv", f"{YEAR},ANNUAL_ESAL_TREND,NOTE", "1,0101,1,1995,5000,07")
    trucks = write(
        "TRF_TREND 1.csv", f"{YEAR},AADTT_ALL_TRUCKS_TREND,ANNUAL_ESAL_TREND,BUSES", "1,101,1,1995,80,,3"
    )
    for paths in [(trucks, esal)] if together else [(esal,), (trucks,)]:
        pavecast.load(*paths)
    assert rows("""
        select ANNUAL_ESAL_TREND, AADTT_ALL_TRUCKS_TREND, NOTE, BUSES
        from ltpp.TRF_TREND join extra.TRF_TREND using (STATE_CODE, SHRP_ID, CONSTRUCTION_NO, YEAR)
    """) == [(5000, 80, "07", 3)]
    assert rows("select distinct rows_stored from meta.file") == [(1,)]


def test_rounded_copies_are_no_conflict_and_the_finest_stays(rows):
    pavecast.load(layers(302.3, "", 102, name="a/TST_L05B.csv"), layers(302.26, 88.9000015258789, 101.6))
    assert rows(THICKNESSES) == [(302.26,), (88.9,), (101.6,)]


def test_rows_that_disagree_are_never_settled_silently(rows):
    write(
        "in/ANALYSIS_IRI.csv",
        f"{RUN},MRI",
        "1,0101,01010101,1,1",
        "1,0101,01010101,2,2",
        "",
        "1,0101,01010101,1,1.4",
    )
    with pytest.raises(PavecastError, match=r"SHRP_ID 0101.* MRI: .*row 2 has 1.0, but .*row 5 has 1.4"):
        pavecast.load("in")
    assert rows("from meta.load") == []
    pavecast.load("in", skip_bad=True)
    assert rows("select RUN_NUMBER from ltpp.MON_HSS_PROFILE_SECTION") == [(2,)]
    assert rows("select row_no, column_name from meta.rejected_row order by 1") == [(2, "MRI"), (5, "MRI")]
    assert rows(f"select {COUNTS} from meta.file") == [(3, 1, 0, 2, 0)]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,0101,1,3,thick", "column REPR_THICKNESS: 'thick' is not a number"),
        ("1,0101,1,3,-4", "column REPR_THICKNESS: '-4' is below the least possible, 0 mm"),
        ("1,0101,1,3,inf", "column REPR_THICKNESS: 'inf' is not a number"),
        ("1,0101,1,3.5,90", "column LAYER_NO: '3.5' is not a whole number"),
        ("1,010101,1,3,90", "column SHRP_ID: '010101' is not four"),
        ("1,,1,3,90", "column SHRP_ID: it is empty"),
        ("1,0101,1,3,90,5", "it does not have the header's 5 cells"),
    ],
)
def test_a_bad_row_stops_the_load_or_is_kept_aside(rows, row, message):
    path = write("TST_L05B.csv", f"{LAYER},REPR_THICKNESS", "1,0101,1,2,100", "", ",,,,", row)
    with pytest.raises(PavecastError, match=f"TST_L05B.csv, row 5.*{message}"):
        pavecast.load(path)
    assert rows(THICKNESSES) == []
    for _ in range(2):
        pavecast.load(path, skip_bad=True)
    assert rows(THICKNESSES) == [(100,)]
    assert rows(f"select {COUNTS} from meta.file") == [(2, 1, 0, 1, 0)]
    [(number, content)] = rows("select row_no, content from meta.rejected_row")
    assert (number, json.loads(content)["LAYER_NO"]) == (5, row.split(",")[3])


def test_a_failed_first_load_leaves_no_file(tmp_path):
    with pytest.raises(PavecastError):
        pavecast.load(layers(100, "x"))
    assert [path.name for path in tmp_path.iterdir()] == ["TST_L05B.csv"]


def test_work_without_a_key_is_neither_doubled_nor_lost(rows):
    def events(folder, *ends):
        lines = (f"1,0101,2,1999-06-21,19,{end}" for end in ends)
        return write(f"{folder}/CONSTRUCTION_EVENTS_EXP.csv", f"{EVENT},IMP_QUANTITY,IMP_THICKNESS", *lines)

    stored = "select IMP_QUANTITY, IMP_THICKNESS from ltpp.CONSTRUCTION_EVENTS_EXP order by all"
    first = events("a", "666,53.3", "667,50.8", ",")
    pavecast.load(first, events("b", ",", "667,50.79999924"))
    pavecast.load(events("c", "667,50.8"))
    assert rows(stored) == [(666, 53.3), (667, 50.8), (None, None)]
    assert rows("select count(*) from meta.load") == [(1,)]
    pavecast.load(events("d", "667,50.8", ",", "666,76.2"))
    assert rows(stored) == [(666, 76.2), (667, 50.8), (None, None)]


def test_tables_are_known_by_their_columns_unless_named_as_another(rows):
    write("in/export (3).csv", f"{LAYER},REPR_THICKNESS", "1,0101,1,2,100")
    write("in/TRF_ESAL_AC_THICK.csv", f"{LAYER},REPR_THICKNESS", "1,0101,1,2,555")
    write("in/Vw_Merra_Precip_Year.csv", "MERRA_ID,YEAR,PRECIPITATION", "7,1990,900")
    write(
        "in/d.csv",
        "State Code,SHRP ID,SURVEY_DATE,PATCH_NO_L,HPMS16_CRACKING_PERCENT_AC",
        "1,101,1990-01-02,3,4",
    )
    pavecast.load("in")
    assert rows(THICKNESSES) == [(100,)]
    assert rows("from extra.TRF_ESAL_AC_THICK") == [(1, "0101", 1, 2, 555)]
    assert rows("select PRECIPITATION from ltpp.MERRA_PRECIP_YEAR") == [(900,)]
    assert rows("""
        select PATCH_NO_L, HPMS16_CRACKING_PERCENT_AC
        from ltpp.MON_DIS_AC_REV natural join ltpp.MON_DIS_AC_CRACK_INDEX
    """) == [(3, 4)]


def test_unmirrored_tables_keep_their_rows_and_widen_their_types(rows):
    first = write(
        "a/MNT_GMG.csv",
        "STATE_CODE,SHRP_ID,DEPTH,CODES,DONE",
        '1,101,2,"1,2",05/19/89',
        '1,101,2,"1,2",05/19/89',
    )
    group = write("a/MNT_GMG_1.csv", "STATE_CODE,SHRP_ID,CREW", "2,202,007")
    for paths in (
        [first],
        [first],
        [write("b/MNT_GMG.csv", "STATE_CODE,SHRP_ID,DEPTH,CODES,DONE", "2,202,2.5,,")],
    ):
        pavecast.load(*paths)
    twice = [(1, "0101", 2, "1,2", date(1989, 5, 19))] * 2
    assert rows("from extra.MNT_GMG order by all") == [*twice, (2, "0202", 2.5, None, None)]
    pavecast.load(group)
    assert rows("select DEPTH, CREW from extra.MNT_GMG where STATE_CODE = 2 order by all")[-1][1] == "007"


def test_density_under_unknown_names_goes_to_extra(rows):
    pavecast.load(write("AC_DENSITY_MEAS_EXP.csv", f"{LAYER},PCF", "1,101,1,3,150", "1,101,1,3,151"))
    assert rows("select count(*) from ltpp.AC_DENSITY_MEAS") == [(0,)]
    assert rows("select SHRP_ID, PCF from extra.AC_DENSITY_MEAS_EXP order by 2") == [
        ("0101", 150),
        ("0101", 151),
    ]


def test_runs_without_a_section_take_it_from_their_visit(rows):
    runs = write("MON_HSS_PROFILE_SECTION.csv", "VISIT_NO,RUN_NUMBER,MRI,SPEED", "4100101,1,1.25,80")
    with pytest.raises(PavecastError, match="MON_HSS_VISIT_NO"):
        pavecast.load(runs)
    pavecast.load(
        runs,
        write("MON_HSS_VISIT_NO.csv", "STATE_CODE,SHRP_ID,VISIT_NO,VISIT_DATE", "4,1001,04100101,1990-03-24"),
    )
    assert rows("select section_id, survey_date, value from core.survey") == [
        ("04-1001", date(1990, 3, 24), 1.25)
    ]
    assert rows("from extra.MON_HSS_PROFILE_SECTION") == [(4, "1001", "04100101", 1, 80)]


def test_units_come_from_the_values_then_from_the_rest_of_the_delivery(rows, caplog):
    caplog.set_level("INFO", "pavecast")
    heights = write("SECTION_COORDINATES.csv", "STATE_CODE,SHRP_ID,LATITUDE,ELEVATION", "1,0101,32.5,1000")
    with pytest.raises(PavecastError, match="whether ELEVATION is in m or ft"):
        pavecast.load(heights)
    pavecast.load(heights, layers(4, 8))
    assert rows(THICKNESSES) == [(101.6,), (203.2,)]
    assert rows("select ELEVATION from ltpp.SECTION_COORDINATES") == [(304.8,)]
    assert "Units of TST_L05B: us, from its values" in caplog.text


@pytest.mark.parametrize(("units", "thickness"), [("metric", 4), ("us", 100)])
def test_wrong_units_are_refused(db, units, thickness):
    with pytest.raises(PavecastError, match=f"--units says {units}, but REPR_THICKNESS"):
        pavecast.load(layers(thickness), units=units)


def test_a_release_may_mix_the_systems(rows):
    iri = write("ANALYSIS_IRI.csv", f"{RUN},MRI", "1,0101,01010101,1,1.5")
    cold = write("MERRA_TEMP_YEAR.csv", "MERRA_ID,YEAR,TEMP_AVG,FREEZE_INDEX", "7,1990,50,180")
    pavecast.load(layers(4), iri, cold, units="metric")
    assert rows(THICKNESSES) == [(101.6,)]
    assert rows("select MRI from ltpp.MON_HSS_PROFILE_SECTION") == [(1.5,)]
    assert rows("select TEMP_AVG, FREEZE_INDEX from ltpp.MERRA_TEMP_YEAR") == [(10, 100)]


def test_each_delivery_has_its_own_field_reference(rows):
    for folder, unit, n in (("a", "in", 2), ("b", "mm", 3)):
        write(
            f"in/{folder}/Field_Reference.csv",
            "TABLE_NAME,FIELD_NAME,UNITS",
            f"TST_L05B,REPR_THICKNESS,{unit}",
        )
        write(f"in/{folder}/deep/TST_L05B.csv", f"{LAYER},REPR_THICKNESS", f"1,0101,1,{n},25")
    pavecast.load("in", units="metric")
    assert rows(THICKNESSES) == [(635,), (25,)]
    layers(4, name="in/b/deep/TST_L05B.csv")
    with pytest.raises(PavecastError, match="the Field Reference says mm"):
        pavecast.load("in/b")


def test_simulated_and_real_rows_stay_apart(rows):
    fake = layers(100, name="fake/TST_L05B.csv")
    duckdb.sql(f"copy (from '{fake}') to 'TST_L05B.parquet' (kv_metadata {{pavecast_simulated: 'true'}})")
    write("fake/SIMULATED.json", "{}")
    pavecast.load("fake", "TST_L05B.parquet")
    assert rows("select simulated from meta.load") == [(True,)]
    with pytest.raises(PavecastError, match="cannot share a warehouse"):
        pavecast.load(layers(200))


def test_a_load_that_outgrows_its_memory_limit_still_finishes(rows, monkeypatch, caplog):
    caplog.set_level("INFO", "pavecast")
    monkeypatch.setenv("PAVECAST_MEMORY", "8MB")
    cells = "select range as MERRA_ID, 1990 as YEAR, 1 as FREEZE_THAW from range(300000)"
    duckdb.sql(f"copy ({cells}) to 'cells.parquet'")
    pavecast.load("cells.parquet")
    assert "Starting again" in caplog.text
    assert rows("select sum(FREEZE_THAW) from ltpp.MERRA_TEMP_YEAR") == [(300_000,)]


def test_names_and_cells_stay_text(rows):
    odd = write("it's [a]*/STATE_CODE=9/x'); drop table t; --.csv", '"a""); --",rowid,#0', "'); --,2,=1+1")
    write("it's a/STATE_CODE=9/x'); drop table t; --.csv", "other", "file")
    with zipfile.ZipFile("z.zip", "w") as archive:
        archive.writestr("../../out.csv", "a,b\n1,2\n")
    pavecast.load(odd, "z.zip")
    assert rows('select "a""); --", rowid_, "#0" from extra.X_DROP_TABLE_T') == [("'); --", 2, "=1+1")]
    assert rows("from extra.OUT") == [(1, 2)]
    assert not list(Path().rglob("out.csv"))


def test_infopave_agrees_with_the_parquet_tables(real_data, real_db, rows):
    counts = pavecast.load(real_data / "infopave").set_index("table_name")
    assert counts.loc["ltpp.TST_L05B"].tolist() == [4 * 6826, 6826, 3 * 6826, 0, 0]
    with pavecast.connect(files=True) as con:
        con.execute(f"attach '{real_db}' as other (read_only)")
        for table, column in (("MON_HSS_PROFILE_SECTION", "MRI"), ("TRF_TREND", "ANNUAL_ESAL_TREND")):
            key = RUN if column == "MRI" else YEAR
            [(shared, equal)] = con.execute(f"""
                select count(*), avg((abs(a.{column} - b.{column}) < 1e-6)::int)
                from ltpp.{table} as a join other.ltpp.{table} as b using ({key})""").fetchall()
            assert shared > 10_000
            assert equal > 0.999


def test_resaved_sheets_give_the_same_dates_and_ids(real_data, real_db, rows):
    pavecast.load(real_data / "resaved")
    with pavecast.connect(files=True) as con:
        con.execute(f"attach '{real_db}' as other (read_only)")
        for table, key, column in (
            ("MON_HSS_PROFILE_SECTION", RUN, "VISIT_DATE"),
            ("MERRA_GRID_SECTION", "STATE_CODE, SHRP_ID", "MERRA_ID"),
            ("TRF_ESAL_INPUTS_SUMMARY", "STATE_CODE, SHRP_ID, CONSTRUCTION_NO", "round(SN_VALUE)"),
        ):
            ours, theirs = (f"select {key}, {column} from {db}ltpp.{table}" for db in ("", "other."))
            [(equal,)] = con.execute(f"select count(*) from ({ours} intersect {theirs})").fetchall()
            assert equal > 0.8 * len(con.execute(ours).fetchall())
