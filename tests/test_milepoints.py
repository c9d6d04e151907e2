"""Records by route and milepoint, carried onto sections."""

import random
from collections import Counter, defaultdict
from datetime import date
from pathlib import Path
from statistics import mean

import duckdb
import pytest

import pavecast
from pavecast import PavecastError
from warehouse.snapshot import Snapshot

PLACE = """
route = "ROUTE"
begin = { column = "FROM", unit = "km" }
end = { column = "TO", unit = "km" }
"""
SURVEY = """
[survey]
survey_date = "DATE"
iri = { column = "IRI", unit = "m/km" }
"""
WORK = '[treatment]\ntreatment_date = "DONE"\nwork = "WORK"\n'
LIMITS = "select section_id, length_m from core.section order by route, begin_m"


def load(mapping, **tables):
    for name, text in tables.items():
        Path(f"{name}.csv").write_text("\n".join(text.split()).replace("~", " ") + "\n")
    Path("m.toml").write_text(mapping)
    return pavecast.load(*(f"{name}.csv" for name in tables), mapping="m.toml")


def test_limits_that_shift_keep_one_network_and_its_history(rows):
    load(
        PLACE + SURVEY + WORK + '[section]\nlanes = "LANES"',
        surveys="""ROUTE,FROM,TO,DATE,IRI,LANES
            A,0,1,2021,3,2  A,1,2,2021,2,2  A,0.02,1.5,2022,1,2  A,2,1.5,2022,1.2,3""",
        work="ROUTE,FROM,TO,DONE,WORK  A,0,1.6,2021-10-01,Mill~and~fill",
    )
    assert rows("select section_id, length_m, lanes from core.section order by 1") == [
        ("A_0_1.5", 1500, 2),
        ("A_1.5_2", 500, 3),
    ]
    assert rows("select section_id, round(value, 3) from core.survey order by section_id, survey_date") == [
        ("A_0_1.5", 2.667),
        ("A_0_1.5", 1),
        ("A_1.5_2", 2),
        ("A_1.5_2", 1.2),
    ]
    assert rows("select section_id, covered_share from core.agency_work order by 1") == [
        ("A_0_1.5", 1),
        ("A_1.5_2", 0.2),
    ]
    assert rows("select section_id from core.treatment where not inferred") == [("A_0_1.5",)]
    assert rows("select begin_m, end_m from agency.route_survey where value = 1.2") == [(2000, 1500)]


def random_surveys(seed):
    """Rows in whole metres, with gaps, overlaps and reversed limits, on two days of each of three years."""
    draw, found = random.Random(seed), {}
    for route in "AB":
        for year in (2019, 2020, 2021):
            place = draw.randrange(300)
            while place < 2500:
                end = place + draw.randrange(20, 700)
                limits = (place, end) if draw.random() < 0.8 else (end, place)
                day = date(year, 5, draw.choice([1, 1, 20]))
                found[route, *limits, day] = (draw.randrange(50, 400) / 100, draw.choice("xyz"))
                place = max(end + draw.choice([0, 0, 0, -15, -300, 30, 250]), place + 1)
    return found


@pytest.mark.parametrize(
    ("seed", "sections"),
    [(1, '"latest survey"'), (2, '"latest survey"'), (3, '{ length = 400, unit = "m" }')],
)
def test_the_overlay_agrees_with_counting_every_metre(rows, seed, sections):
    given = random_surveys(seed)
    lines = [f"{r},{a / 1000},{b / 1000},{day},{iri},{kind}" for (r, a, b, day), (iri, kind) in given.items()]
    kinds = '[attribute]\nkind = "KIND"\n'
    load(
        f"sections = {sections}" + PLACE + SURVEY + kinds,
        surveys=" ".join(["ROUTE,FROM,TO,DATE,IRI,KIND", *lines]),
    )
    on_metre = defaultdict(list)
    for (route, a, b, day), values in given.items():
        for metre in range(min(a, b), max(a, b)):
            on_metre[route, metre, day.year].append((day, *values))
    network = {key[:2] for key in on_metre}

    found = rows("select section_id, route, begin_m::int, end_m::int, length_m from core.section")
    metres = {
        name: [(route, m) for m in range(a, b) if (route, m) in network] for name, route, a, b, _ in found
    }
    assert Counter(metre for held in metres.values() for metre in held) == Counter(network)
    assert {name: length for name, *_, length in found} == {name: len(held) for name, held in metres.items()}

    readings, categories = {}, {}
    for name, held in metres.items():
        for year in (2019, 2020, 2021):
            covered = [on_metre[*metre, year] for metre in held if (*metre, year) in on_metre]
            latest = [mean(iri for day, iri, _ in here if day == max(here)[0]) for here in covered]
            lengths = Counter()
            for here in covered:
                for *_, kind in here:
                    lengths[kind] += 1 / len(here)
            if covered:
                readings[name, year] = pytest.approx((mean(latest), len(covered) / len(held)), abs=1e-6)
                categories[name, year] = max(lengths, key=lambda kind: (round(lengths[kind], 6), kind))
    overlay = rows("select kind, section_id, year, number, covered_share, text from core.route_overlay")
    assert {row[1:3]: row[3:5] for row in overlay if row[0] == "survey"} == readings
    assert {row[1:3]: row[5] for row in overlay if row[0] == "attribute"} == categories


def test_road_that_the_latest_survey_skipped_keeps_its_own_readings(rows):
    load(
        PLACE + SURVEY,
        surveys="ROUTE,FROM,TO,DATE,IRI  A,0,1,2020,1  A,1,2,2020,2  A,3,4,2020,3  A,0,1.2,2021,1.5",
    )
    assert rows(LIMITS) == [("A_0_1.2", 1200), ("A_1.2_2", 800), ("A_3_4", 1000)]
    assert rows("select section_id from core.survey where year(survey_date) = 2021") == [("A_0_1.2",)]


def test_a_sample_stands_for_its_section_but_a_neighbours_edge_does_not(rows):
    load(
        PLACE + SURVEY,
        surveys="ROUTE,FROM,TO,DATE,IRI  A,0,1,2021,1  A,1,2,2021,1  A,0,1.01,2020,2  A,1.4,1.5,2019,3",
    )
    assert rows("select section_id, value from core.survey where value > 1 order by 1") == [
        ("A_0_1", 2),
        ("A_1_2", 3),
    ]


def test_the_choice_of_sections_changes_and_can_be_taken_back(rows):
    surveys = "ROUTE,FROM,TO,DATE,IRI  A,0,0.6,2021,1  A,0.6,1.4,2021,2"
    load(PLACE + SURVEY, surveys=surveys)
    by_survey = rows(LIMITS)
    load('sections = { length = 1, unit = "km" }' + PLACE + SURVEY, surveys=surveys)
    assert rows("select section_id, value from core.survey order by 1") == [("A_0_1", 1.4), ("A_1_1.4", 2)]
    load(PLACE + '[section]\nsection_id = "NAME"', own="NAME,ROUTE,FROM,TO  Hill,A,0.4,0.8  Vale,A,0.8,2")
    assert rows("""
        select section_id, length_m, value, left_out_reason
        from core.section join core.survey using (section_id) order by begin_m""") == [
        ("A_0_0.4", 400, 1, "outside the agency's own sections"),
        ("Hill", 400, 1.5, None),
        ("Vale", 1200, 2, None),
    ]
    pavecast.unload(3)
    pavecast.unload(2)
    assert rows(LIMITS) == by_survey


def test_an_own_section_in_two_pieces_takes_no_readings_from_between_them(rows):
    load(
        PLACE + SURVEY + '[section]\nsection_id = "NAME"',
        own="NAME,ROUTE,FROM,TO  Town,A,0,3  Bridge,A,1,2",
        surveys="ROUTE,FROM,TO,DATE,IRI  A,0,1,2021,1  A,1,2,2021,3  A,2,3,2021,1",
    )
    assert rows("select section_id, value from core.survey order by 1") == [
        ("Bridge", 3),
        ("Town_A_0_1", 1),
        ("Town_A_2_3", 1),
    ]


def test_own_sections_take_records_by_id_too(rows):
    load(
        PLACE + SURVEY + '[section]\nsection_id = "NAME"\nfiles = "own*"\n' + WORK + 'section_id = "JOB"',
        own="NAME,ROUTE,FROM,TO  Hill,A,0,0.5  Hill,A,0.5,1",
        surveys="ROUTE,FROM,TO,DATE,IRI  A,0,1,2021,1",
        work="JOB,DONE,WORK  hill,2020-05-01,Overlay",
    )
    assert rows("select section_id, last_work_date from core.survey") == [("Hill", date(2020, 5, 1))]
    assert rows(LIMITS) == [("Hill", 1000)]


MARKERS = """
route = "ROUTE"
begin = { marker = "M1", column = "D1", unit = "km" }
end = { marker = "M2", column = "D2", unit = "km" }
"""


def test_markers_are_as_far_apart_as_the_rows_show(rows):
    load(
        MARKERS + 'length = { column = "KM", unit = "km" }' + SURVEY,
        surveys="""ROUTE,M1,D1,M2,D2,KM,DATE,IRI
            A,10,0,10,1.9,1.9,2021,1  A,10,1.9,12,0.1,0.5,2021,2  A,012,0.1,300,0,0.4,2021,3
            A,300A,0,300,0,0.7,2021,4""",
    )
    assert rows("select section_id, begin_m, length_m from core.section order by 2") == [
        ("A_10+0_10+1.9", 10_000, 1900),
        ("A_10+1.9_12+0.1", 11_900, 500),
        ("A_12+0.1_12+0.5", 12_400, 400),
        ("A_300+0_300+0.7", 12_800, 700),
    ]


def test_distance_that_was_measured_again_is_not_counted_twice(rows):
    load(
        MARKERS + 'length = { column = "KM", unit = "km" }' + SURVEY,
        surveys="""ROUTE,M1,D1,M2,D2,KM,DATE,IRI
            A,1,0,2,0,1.1,2020,1  A,1,0,2,0,0.9,2021,1  A,2,0,2,1,1,2021,1""",
    )
    assert rows("select length_m, left_out_reason from core.section order by begin_m") == [
        (900, None),
        (200, "no longer within the surveyed limits"),
        (1000, None),
    ]


def test_a_route_is_measured_in_one_way(db):
    load(MARKERS + SURVEY, surveys="ROUTE,M1,D1,M2,D2,DATE,IRI  A,1,0.5,3,0,2021,1")
    with pytest.raises(PavecastError, match="Route A has rows placed by reference marker and"):
        load(PLACE + WORK, work="ROUTE,FROM,TO,DONE,WORK  A,0,1,2020,Overlay")


def test_markers_without_lengths_are_as_far_apart_as_their_numbers(rows):
    load(
        MARKERS + SURVEY,
        surveys="ROUTE,M1,D1,M2,D2,DATE,IRI  A,1,0.5,3,0,2021,1  A,3,0,3,1.2,2021,1  A,4,0,5,0,2021,1",
    )
    assert [length for _, length in rows(LIMITS)] == [1500, 1200, 1000]


def test_attributes_and_traffic_have_limits_and_years_of_their_own(rows):
    load(
        PLACE
        + SURVEY
        + '[section]\nyear = "YEAR"\nlanes = "LANES"\nsurface = "TYPE"\narea_m2 = { column = "AREA", unit = "m2" }\n'
        + '[traffic]\nyear = "COUNTED"\ntrucks_per_day = "TRUCKS"',
        surveys="ROUTE,FROM,TO,DATE,IRI  A,0,1,2019,2  A,0,1,2021,2  B,0,1,2021,1",
        inventory="""ROUTE,FROM,TO,YEAR,LANES,TYPE,AREA
            A,0,1,2019,1,jointed,4000  A,0,0.75,2021,2,asphalt,6000  A,0.75,2,2021,4,jointed,20000""",
        counts="ROUTE,FROM,TO,COUNTED,TRUCKS  A,0,0.5,2020,100  A,0.5,1,2020,300",
    )
    assert rows("select section_id, lanes, area_m2, left_out_reason from core.section order by 1") == [
        ("A_0_1", 2.5, 10_000, None),
        ("A_1_2", 4, 16_000, None),
        ("B_0_1", None, None, "lanes not given"),
    ]
    assert rows(
        "select surface_type from core.period where section_id = 'A_0_1' order by construction_no"
    ) == [
        ("jointed",),
        ("asphalt",),
    ]
    assert rows("select section_id, year, trucks_per_day from core.traffic_year") == [("A_0_1", 2020, 200)]


def test_seven_routes_give_enough_sites_with_both_directions_together(rows):
    lines = [
        f"I-{route},{way},{km},{km + 1},2021,1"
        for route in range(7)
        for way in ("NB", "SB")
        for km in range(20)
    ]
    load(
        PLACE.replace('"ROUTE"', '["ROUTE", "WAY"]') + SURVEY,
        surveys=" ".join(["ROUTE,WAY,FROM,TO,DATE,IRI", *lines]),
    )
    sites = rows("select count(distinct route), max(end_m) - min(begin_m) from core.section group by site_id")
    assert len(sites) >= 30
    assert all(routes == 2 and length >= 2000 for routes, length in sites)


def test_a_forecast_stays_readable_when_the_sections_change(rows):
    noise = random.Random(0)
    lines = [
        f"I-{route},{km},{km + 1},{2018 + age},{1 + 0.05 * age + 0.1 * noise.random():.3f}"
        for route in range(7)
        for km in range(12)
        for age in range(4)
    ]
    surveys = " ".join(["ROUTE,FROM,TO,DATE,IRI", *lines])
    load(PLACE + SURVEY, surveys=surveys)
    pavecast.train("iri")
    [run] = pavecast.forecast("iri", years=1)["run_id"].unique()
    stored = (
        f"select section_id, date, value from results.stored_forecast where run_id = '{run}' order by all"
    )
    before = rows(stored)
    assert (len(before), before[0][0]) == (7 * 12, "I-0_0_1")

    load('sections = { length = 2, unit = "km" }' + PLACE + SURVEY, surveys=surveys)
    later = pavecast.forecast("iri", years=1)
    assert (len(later), later["section_id"][0]) == (7 * 6, "I-0_0_2")
    assert rows(stored) == before


def test_a_route_line_is_shared_out_from_its_begin(rows):
    load(
        PLACE + SURVEY + '[line]\ngeometry = "geometry"',
        surveys="ROUTE,FROM,TO,DATE,IRI  A,0,1,2021,1  A,1,4,2021,1",
        lines='ROUTE,FROM,TO,geometry  A,4,0,"LINESTRING~(0~0,~1~1)"',
    )
    assert rows("select section_id, from_share, to_share from core.section_line order by 1") == [
        ("A_0_1", 0.75, 1),
        ("A_1_4", 0, 0.75),
    ]


def test_a_batch_of_sections_gives_the_same_rows_as_the_whole(db):
    lines = [
        f"{r},{a / 1000},{b / 1000},{day},{iri},2" for (r, a, b, day), (iri, _) in random_surveys(4).items()
    ]
    load(
        PLACE + SURVEY + WORK + '[section]\nlanes = "LANES"',
        surveys=" ".join(["ROUTE,FROM,TO,DATE,IRI,LANES", *lines]),
        work="ROUTE,FROM,TO,DONE,WORK  A,0,1.6,2020,Overlay",
    )
    with pavecast.connect(db) as con:
        batch = Snapshot(con, "from core.section where begin_m < 1000")
        for view in ("core.section", "core.survey", "core.period"):
            whole = con.sql(
                f"from {view} semi join chosen_section using (section_id) order by all"
            ).fetchall()
            assert con.sql(batch.sql(f"from {view} order by all")).fetchall() == whole


def test_rows_put_in_by_sql_are_never_passed_over(db, insert, rows):
    columns = "route, begin_m, end_m, survey_date, measure, value"
    insert("agency.route_survey", columns, ("A", 0, 1609.344, "2021-07-01", "iri", 1))
    with duckdb.connect(db) as client, pytest.raises(duckdb.Error, match="Run any pavecast command"):
        client.sql("select count(*) from core.survey").fetchall()
    assert rows("select section_id, value from core.survey") == [("A_0_1", 1)]


def test_check_lists_overlaps_and_rows_that_reach_no_section(db):
    load(
        PLACE + SURVEY + WORK,
        surveys="ROUTE,FROM,TO,DATE,IRI  A,0,1.1,2021,1  A,1,2,2021,1  A,2,2,2021,1",
        work="ROUTE,FROM,TO,DONE,WORK  Z,0,1,2020,Overlay",
    )
    findings = pavecast.check()
    assert findings.rows("overlapping_limits")[["begin_m", "end_m"]].to_numpy().tolist() == [[1000, 1100]]
    assert findings.rows("unplaced_rows").reason.tolist() == ["has no length", "lies on no section"]


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ('end = { column = "TO", unit = "km" }', "", r"\[survey\] needs end to place its rows"),
        ('column = "TO", unit = "km"', 'column = "TO"', r"\[survey\] end needs a unit"),
        ('unit = "km"', 'unit = "m"', "Correct the unit of begin and end"),
        ('column = "TO"', 'marker = "FROM", column = "TO"', "marker on both"),
        ("route =", 'sections = "own"\nroute =', "needs your sections"),
        ("route =", "sections = { length = 1 }\nroute =", "sections must be"),
        ("A,0,1,", "A,,1,", "column FROM: it is empty"),
    ],
)
def test_mistakes_are_named(db, right, wrong, message):
    with pytest.raises(PavecastError, match=message):
        load(
            (PLACE + SURVEY).replace(right, wrong),
            surveys="ROUTE,FROM,TO,DATE,IRI A,0,1,2021,1".replace(right, wrong),
        )
