"""A state's HPMS files, with no mapping."""

from datetime import date
from pathlib import Path

import pytest

import pavecast
from pavecast import PavecastError

OLDER = (
    "Year_Record|State_Code|Route_ID|Begin_Point|End_Point|Data_Item|Section_Length|Value_Numeric|Value_Date"
)
NEWER = "BeginDate|StateID|RouteID|BeginPoint|EndPoint|DataItem|ValueNumeric|ValueText|ValueDate|Comments"
LANE_MILES = (
    "select left_out_reason, round(sum(length_m * coalesce(lanes, 1)) / 1609.344, 6) from core.section"
)


def load(name, header, *lines, state=9):
    """Each line is (begin, end, item, value, date)."""
    if header == OLDER:
        rows = [
            f"2019|{state}|R1|{a}|{b}|{item}|{b - a:.3f}|{value}|{day}" for a, b, item, value, day in lines
        ]
    else:
        rows = [f"01/01/2022|{state}|R1|{a}|{b}|{item}|{value}||{day}|" for a, b, item, value, day in lines]
    Path(name).write_text("\n".join([header, *rows]) + "\n")
    return pavecast.load(name)


def test_both_layouts_give_one_history(rows):
    load("old.csv", OLDER, (0, 0.1, "IRI", 63.36, "4/2019"), (0, 0.1, "Cracking_Percent", 3, ""))
    load(
        "new.csv",
        NEWER,
        (0, 0.1, "IRI", 126.72, "06/04/2022"),
        (0, 0.1, "RUTTING", 0.2, "06/04/2022"),
        (0, 0.1, "SURFACE_TYPE", 5, ""),
        (0, 0.1, "NHS", 1, ""),
        (0, 0.1, "F_SYSTEM", 1, ""),
        (0, 0.1, "TERRAIN_TYPE", 2, ""),
        (0, 9, "AADT_COMBINATION", 800, ""),
        (0, 9, "YEAR_LAST_IMPROVEMENT", "", "01/01/2011"),
    )
    assert rows("select survey_date, measure, value from core.survey order by all") == [
        (date(2019, 4, 15), "iri", 1),
        (date(2019, 7, 1), "cracking", 3),
        (date(2022, 6, 4), "iri", 2),
        (date(2022, 6, 4), "rutting", 5.08),
    ]
    assert rows("select section_id, functional_class from core.section") == [("R1_0_0.1", "Interstate")]
    assert rows("select distinct surface_type from core.period") == [("continuous",)]
    assert rows("select attribute, value from core.attribute order by 1") == [
        ("hpms_year", "2022"),
        ("nhs", "1"),
    ]
    assert rows("select year, trucks_per_day from core.traffic_year") == [(2022, 800)]
    assert rows("select treatment_date, work_class from core.treatment") == [(date(2011, 7, 1), "overlay")]


def test_bridges_and_length_without_lanes_are_left_out_to_the_foot(rows):
    load(
        "all.csv",
        NEWER,
        *((n / 10, (n + 1) / 10, "IRI", 80, "") for n in range(4)),
        (0.13, 0.16, "STRUCTURE_TYPE", 1, ""),
        (0.2, 0.3, "STRUCTURE_TYPE", 2, ""),
        (0, 0.37, "THROUGH_LANES", 4, ""),
        (0, 0.1, "DIR_THROUGH_LANES", 2, ""),
    )
    assert rows(f"{LANE_MILES} group by 1 order by 1") == [
        ("bridge", 0.12),
        ("lanes not given", 0.03),
        (None, 1.16),
    ]
    assert rows("select count(*), count(distinct value) from core.survey") == [(7, 1)]


def test_a_reading_carried_into_the_next_submission_is_one_survey(rows):
    load("old.csv", OLDER, (0, 0.1, "IRI", 90, "06/04/2019"))
    load("new.csv", NEWER, (0, 0.1, "IRI", 90, "06/04/2019"), (0.1, 0.2, "IRI", 0, ""))
    assert rows("select count(*) from core.survey") == [(1,)]


def test_road_that_the_latest_submission_lacks_is_left_out(rows):
    load("old.csv", OLDER, (0, 0.1, "IRI", 90, ""), (0.1, 0.3, "IRI", 90, ""))
    load("new.csv", NEWER.replace("BeginDate", "Begin date"), (0, 0.1, "IRI", 90, "06/04/2021"))
    assert rows(f"{LANE_MILES} group by 1 order by 1") == [
        ("not in the latest HPMS submission", 0.2),
        (None, 0.1),
    ]


def test_mistakes_are_named(db):
    with pytest.raises(PavecastError, match="in the unit that HPMS asks for"):
        load("metric.csv", NEWER, (0, 0.1, "IRI", 1.4, ""))
    with pytest.raises(PavecastError, match="SURFACE_TYPE: '12' is no such code"):
        load("surface.csv", NEWER, (0, 0.1, "SURFACE_TYPE", 12, ""))
    with pytest.raises(PavecastError, match="whose data item is ''"):
        load("blank.csv", NEWER, (0, 0.1, "", 90, ""))
    with pytest.raises(PavecastError, match="has no column Data_Item or DataItem"):
        load("short.csv", NEWER.replace("DataItem", "What"), (0, 0.1, "IRI", 90, ""))
    load("ours.csv", NEWER, (0, 0.1, "IRI", 90, ""))
    with pytest.raises(PavecastError, match="states 10 and 9"):
        load("theirs.csv", NEWER, (0, 0.1, "IRI", 90, ""), state=10)
