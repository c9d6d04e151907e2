"""A draft, loaded as it stands, gives what the file means."""

import tomllib
from pathlib import Path

import pandas as pd
import pytest

import pavecast
from pavecast import PavecastError

MILE = 1609.344
READINGS = "select year(survey_date), measure, round(value, 3) from core.survey order by all"
LENGTHS = "select section_id, round(length_m, 1) from core.section order by all"


def drafted(**files):
    """Write each file, with a space between its lines, and return the draft of them all."""
    Path("in").mkdir()
    for name, text in files.items():
        Path(f"in/{name}.csv").write_text("\n".join(text.split()).replace("~", " "))
    Path("m.toml").write_text(pavecast.draft_mapping("in"))
    return Path("m.toml").read_text()


def load(**files):
    drafted(**files)
    pavecast.load("in", mapping="m.toml")


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("IRI_LEFT,IRI_RIGHT,IRI_AVG", "1,9,2"),
        ("Left~IRI,Right~IRI,Mean~IRI", "1,9,2"),
        ("LWP_IRI,IRI,IRI_SD", "1,2,0.4"),
        ("iriL,iriR,MRI", "1,9,2"),
        ("IRI_L,IRI_R", "1,3"),
        ("IRI_LWP,IRI_RWP", "2,0"),
    ],
)
def test_roughness_is_that_of_both_wheel_paths(rows, header, cells):
    load(ride=f"SEG_ID,YEAR,{header} A,2020,{cells}")
    assert rows(READINGS) == [(2020, "iri", 2)]


@pytest.mark.parametrize(
    ("header", "size"),
    [
        ("END_MP,BEG_MP", MILE),
        ("EMP,BMP", MILE),
        ("ToMeasure,FromMeasure", MILE),
        ("MP_TO,MP_FROM", MILE),
        ("End~Milepost,Start~Milepost", MILE),
        ("SEG_END_KM,SEG_BEGIN_KM", 1000),
    ],
)
def test_rows_are_placed_by_their_milepoints(rows, header, size):
    load(ride=f"OBJECTID,HWY,DIR,{header},YEAR,IRI 1,R,N,1,0,2020,90 2,R,N,3,1,2020,80 3,R,S,3,0,2020,70")
    found = rows("select route, begin_m, end_m from core.section order by all")
    assert found == [
        ("R_N", 0, size),
        ("R_N", size, pytest.approx(3 * size)),
        ("R_S", 0, pytest.approx(3 * size)),
    ]


def test_a_section_is_known_with_its_branch(rows):
    load(
        paver="""BranchID,SectionID,From,To,Length,Width,Last~Inspection~Date,PCI,Surface
        ELM,01,1st,2nd,500,30,2020-05-01,70,AC OAK,02,1st,2nd,1000,28,2020-05-01,60,PCC"""
    )
    assert rows(LENGTHS) == [("ELM_01", 152.4), ("OAK_02", 304.8)]
    assert rows("select surface from agency.survey order by section_id") == [("asphalt",), ("concrete",)]


def test_ids_that_stay_put_are_kept_and_get_a_length(rows):
    load(pms="SEGMENT_ID,ROUTE,BEGIN_MP,END_MP,YEAR,IRI 7,R,1,1.5,2020,90 7,R,1,1.5,2021,95")
    assert rows(LENGTHS) == [("7", 804.7)]


def test_ids_whose_limits_move_give_way_to_milepoints():
    draft = drafted(pms="SEGMENT_ID,ROUTE,BEGIN_MP,END_MP,YEAR,IRI 7,R,1,1.5,2020,90 7,R,1,1.6,2021,95")
    assert tomllib.loads(draft)["begin"] == {"column": "BEGIN_MP", "unit": "mi"}


@pytest.mark.parametrize(
    "files",
    [
        {"pms_2019": "ID,PCI A,80", "pms_2020": "id,pci A,75"},
        {"pms": "ID,PCI_2019,PCI_2020 A,80,75"},
        {"pms": "ID,PCI19,PCI20 A,80,75"},
        {"pms": "ID,2019~PCI,2020~PCI A,80,75"},
        {"pci": "ID,2019,2020 A,80,75"},
        {"pms": "ID,DATE_2019,PCI_2019,DATE_2020,PCI_2020 A,2019-03-01,80,2020-04-01,75"},
        {"pms_2024": "ID,YEAR_BUILT,RATED,PCI A,1990,3/19,80 A,1990,11/20,75"},
    ],
    ids=lambda files: next(iter(files.values())).split()[0],
)
def test_the_year_is_found_wherever_it_is(rows, files):
    load(**files)
    assert rows(READINGS) == [(2019, "pci", 80), (2020, "pci", 75)]


def test_work_traffic_and_scores_in_files_of_their_own(rows):
    draft = drafted(
        ratings="SEC_NO,YEAR,MILES,RideScore A,2019,2,3.5 A,2021,2,4.5 B,2021,1,2",
        projects="Section,Date,Treatment,Length,Thickness_in A,2020-06-01,Mill~and~fill,9,2 B,2020-06-01,Type~Q,9,",
        counts="SEC_NO,YEAR,AADT,TRUCK_PCT A,2019,1000,10 A,2020,2000,10",
    )
    with pytest.raises(PavecastError, match=r"work_class values cannot have '\?'"):
        pavecast.load("in", mapping="m.toml")
    Path("m.toml").write_text(draft.replace('"Type Q" = "?"', '"Type Q" = "sealing"'))
    pavecast.load("in", mapping="m.toml")
    assert rows(LENGTHS) == [("A", 3218.7), ("B", 1609.3)]
    assert rows("select work_class, thickness_mm from agency.treatment order by 1") == [
        ("overlay", 50.8),
        ("sealing", None),
    ]
    assert rows("select year, trucks_per_day from agency.traffic order by 1") == [(2019, 100), (2020, 200)]
    assert rows("select measure, maximum from agency.measure") == [("ride_score", 5)]


def test_a_grade_or_a_length_of_cracking_is_not_taken_for_its_percentage():
    lines = " ".join(f"S{n},2020,{n % 5 + 1},{n * 7},60" for n in range(40))
    assert "cracking" not in tomllib.loads(drafted(pms=f"ID,YEAR,CRACK,TRANS_CRACK_FT,PCI {lines}"))["survey"]


def test_a_bad_milepoint_is_named_and_does_not_turn_the_rows_into_ids(db):
    with pytest.raises(PavecastError, match="row 2, column BMP: 'gate' is not a number"):
        load(ride="ROUTE,BMP,EMP,YEAR,IRI R,gate,1,2020,90 R,1,2,2020,90 R,2,3,2020,90")


def test_a_unit_that_nothing_tells_is_asked_for():
    draft = tomllib.loads(drafted(pms="ID,YEAR,LENGTH,PCI A,2020,300,70 B,2020,250,60"))
    assert draft["section"]["length_m"]["unit"] == "?"


@pytest.mark.parametrize("agency", ["texas", "syracuse", "minnesota"])
def test_real_drafts_load_unedited_and_agree_with_the_examples(real_data, agency, empty_db, copy_of):
    Path("m.toml").write_text(pavecast.draft_mapping(real_data / agency))
    query = """
        select (select sum(length_m * coalesce(lanes, 1)) from core.section) as lane_m, count(*), avg(value)
        from core.survey where measure in ('iri', 'overall', 'rating')"""
    found = []
    for mapping in ("m.toml", Path(__file__).parents[1] / f"examples/{agency}.toml"):
        pavecast.load(real_data / agency, mapping=mapping, db=copy_of(empty_db))
        found.append(pavecast.sql(query))
    pd.testing.assert_frame_equal(*found, rtol=0.005, check_exact=False)
