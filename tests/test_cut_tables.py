"""A table that loads is used, or the load says why not: cut columns, odd sheets and the Standard Data Release."""

from datetime import date
from pathlib import Path

import openpyxl
import pytest

import pavecast
from pavecast import PavecastError

SECTION = "STATE_CODE,SHRP_ID"
SURVEYS = "select measure, round(value, 1), basis from core.survey order by measure, survey_date"
INCH_LAYERS = (f"{SECTION},CONSTRUCTION_NO,LAYER_NO,REPR_THICKNESS", "2,0203,1,2,9", "2,0203,1,3,5")
pytestmark = pytest.mark.usefixtures("db")


def write(name, *lines):
    Path(name).write_text("\n".join(lines) + "\n")
    return name


def survey(name, columns, values):
    return write(
        f"{name}.csv", f"{SECTION},CONSTRUCTION_NO,SURVEY_DATE,{columns}", f"2,0203,1,2001-06-15,{values}"
    )


@pytest.mark.parametrize(
    ("name", "columns", "values", "expected", "told"),
    [
        # 304.8 * (1 - exp(-30 / 0.3 / 304.8)) + 20 = 105.3 m, on 609.6 m2.
        ("MON_DIS_AC_REV", "SURVEY_WIDTH,GATOR_CRACK_A,LONG_CRACK_WP_L", "4,30,20",
         [("cracking", 17.3, "estimated from fatigue and longitudinal cracking")], "no WP_LENGTH_CRACKED"),
        ("MON_DIS_AC_REV", "SURVEY_WIDTH,GATOR_CRACK_A_L,LONG_CRACK_WP_L", "4,600,200",
         [("cracking", 50, "estimated from fatigue and longitudinal cracking")], "no GATOR_CRACK_A_M"),
        ("MON_DIS_AC_REV", "WP_LENGTH_CRACKED", "56.4", [("cracking", 10, "standard lane width")], "no SURVEY_WIDTH"),
        ("MON_DIS_AC_REV", "PATCH_A_L", "5", [], "give no cracking"),
        ("ANALYSIS_RUTTING", "MAX_MEAN_DEPTH_1_8", "7", [("rutting", 7, "deeper wheel path")], "deeper wheel path"),
        ("ANALYSIS_RUTTING", "LLH_DEPTH_WIRE_REF_MEAN,RLH_DEPTH_WIRE_REF_MEAN", "4,6", [("rutting", 5, "wire")], "wire"),
        ("ANALYSIS_IRI", "IRI_RIGHT_WHEEL_PATH", "1.3", [("iri", 1.3, "one wheel path")], "no MRI"),
        ("ANALYSIS_DIS_JPCC", "AVG_WHEELPATH_FAULT", "2", [("faulting", 2, None)], "no HPMS16_CRACKING_PERCENT_JPCC"),
        ("MON_PROFILE_MASTER", "IRI_LEFT_WHEEL_PATH", "1.3", [], "name it MON_HSS_PROFILE_SECTION"),
    ],
)  # fmt: skip
def test_a_cut_survey_gives_what_it_can_and_names_what_it_lacks(
    rows, caplog, name, columns, values, expected, told
):
    pavecast.load(survey(name, columns, values), units="metric")
    assert rows(SURVEYS) == expected
    assert told in caplog.text


def test_profiles_without_a_date_wait_for_their_visits(rows, caplog):
    pavecast.load(write("ANALYSIS_IRI.csv", f"{SECTION},VISIT_NO,RUN_NUMBER,MRI", "2,0203,02020301,1,1.4"))
    assert "no VISIT_DATE for 1 of its rows, so they give no survey" in caplog.text
    pavecast.load(write("visits.csv", f"{SECTION},VISIT_NO,VISIT_DATE", "2,0203,02020301,2001-06-15"))
    assert rows(SURVEYS) == [("iri", 1.4, None)]
    assert pavecast.check().rows("missing_column").empty


def test_readings_without_run_numbers_are_surveys_and_overwrite_no_run(rows):
    columns = f"{SECTION},VISIT_NO,VISIT_DATE"
    pavecast.load(write("full.csv", f"{columns},RUN_NUMBER,MRI", "2,0203,02020301,2001-06-15,1,1.0"))
    cut = write(
        "ride.csv", f"{columns},MRI,NOTE", *(f"2,0203,02020301,2001-06-15,{iri},a" for iri in (1.2, 1.4))
    )
    pavecast.load(cut)
    assert pavecast.load(cut).rows_stored.sum() == 0
    assert rows("select value, runs from core.survey") == [(1.2, 3)]
    pavecast.unload(2)
    assert rows("select value, runs from core.survey") == [(1.0, 1)]


def test_a_merged_sheet_fills_the_tables_of_its_readings_and_no_climate_table(rows):
    columns = "YEAR,TOTAL_ANN_PRECIP,TOTAL_SNOWFALL_YR,VWS_ID,HPMS16_CRACKING_PERCENT_JPCC,MRI"
    pavecast.load(survey("merged", columns, "2001,900,10,020203,8,1.5"))
    assert rows(SURVEYS) == [("cracking", 8, None), ("iri", 1.5, None)]
    assert rows("select surface_type from core.period") == [("jointed",)]


def test_readings_without_a_date_are_not_taken_for_climate(rows, caplog):
    columns = f"{SECTION},YEAR,TOTAL_ANN_PRECIP,AVG_WHEELPATH_FAULT"
    assert pavecast.load(write("merged.csv", columns, "2,0203,2001,900,2")).table_name.tolist() == [
        "extra.MERGED"
    ]
    assert "holds readings of AVG_WHEELPATH_FAULT, but has no SURVEY_DATE" in caplog.text


def test_drops_without_their_device_give_d0_and_name_the_tables(rows, caplog):
    columns = f"{SECTION},TEST_DATE,TEST_TIME,DEFL_UNIT_ID,POINT_LOC,LANE_NO,DROP_NO,DROP_LOAD,PEAK_DEFL_1,PEAK_DEFL_2"
    pavecast.load(write("MON_DEFL_DROP_DATA.csv", columns, "2,0203,2001-06-15,1000,a,0,F1,1,283,100,80"))
    assert rows("select round(d0_micron), d20_micron from core.deflection_survey") == [(200, None)]
    assert rows("select measure from core.survey") == [("d0",)]
    assert "MON_DEFL_LOC_INFO, MON_DEFL_DEV_CONFIG and MON_DEFL_DEV_SENSORS" in caplog.text


def test_other_tables_name_the_column_that_they_lack(caplog):
    trucks = write(
        "TRF_TREND_1.csv", f"{SECTION},CONSTRUCTION_NO,YEAR,AADTT_ALL_TRUCKS_TREND", "2,0203,1,2001,90"
    )
    pavecast.load(trucks, write("MERRA_PRECIP_YEAR.csv", "MERRA_ID,YEAR,PRECIPITATION", "7,2001,900"))
    assert "no ANNUAL_ESAL_TREND for 1 of its rows, so they give no axle loads" in caplog.text
    assert "MERRA_PRECIP_YEAR has no section in MERRA_GRID_SECTION" in caplog.text


def test_flags_reach_the_surveys(rows):
    pavecast.load(
        survey("ANALYSIS_IRI", "MRI,MRI_FLAG", "1.5,A"),
        survey("ANALYSIS_RUTTING", "LLH_DEPTH_1_8_MEAN,RLH_DEPTH_1_8_MEAN,RLH_DEPTH_1_8_MEAN_FLAG", "4,6,C"),
        survey("ANALYSIS_DIS_AC", "HPMS16_CRACKING_PERCENT_AC,HPMS16_CRACKING_PERCENT_AC_FLAG", "4,B"),
        survey("ANALYSIS_DIS_JPCC", "AVG_WHEELPATH_FAULT,AVG_WHEELPATH_FAULT_FLAG", "2,"),
    )
    assert dict(rows("select measure, flag from core.survey")) == {
        "iri": "A", "rutting": "C", "cracking": "B", "faulting": None,
    }  # fmt: skip


def test_station_climate_reaches_sections_through_the_link_in_any_order(rows, caplog):
    stations = write(
        "CLM_VWS_PRECIP_ANNUAL.csv", "VWS_ID,YEAR,TOTAL_ANN_PRECIP,WET_DAYS", "21004,2001,900,80"
    )
    pavecast.load(write("TST_L05B.csv", *INCH_LAYERS), stations)
    assert "CLM_SITE_VWS_LINK" in caplog.text
    pavecast.load(write("CLM_SITE_VWS_LINK.csv", f"{SECTION},VWS_ID", "2,0200,021004"))
    assert rows("select section_id, precipitation_mm from core.climate_year") == [("02-0203", 900)]


def test_the_releases_work_is_in_inches(rows):
    columns = f"{SECTION},CONSTRUCTION_NO,IMP_DATE,IMP_TYPE,IMP_THICKNESS"
    pavecast.load(
        write("RHB_IMP.csv", columns, "2,0203,2,2002-08-01,19,2.5"),
        write("MNT_IMP.csv", columns, "2,0203,3,2006-08-01,31,0.5"),
    )
    assert rows("select treatment_date, thickness_mm from core.treatment order by 1") == [
        (date(2002, 8, 1), 63.5),
        (date(2006, 8, 1), 12.7),
    ]


@pytest.mark.parametrize(
    ("label", "units", "area"), [("NOTE", None, 50), ("NOTE", "metric", 50), ("STATE_CODE_EXP", None, 4.65)]
)
def test_layers_in_inches_speak_for_surveys_only_in_an_export(rows, label, units, area):
    distress = survey("MON_DIS_AC_REV", f"GATOR_CRACK_A_L,{label}", "50,Alaska")
    pavecast.load(write("TST_L05B.csv", *INCH_LAYERS), distress, units=units)
    assert rows("select round(fatigue_cracking_m2, 2) from core.distress") == [(area,)]
    assert rows("select max(thickness_mm) from core.layer") == [(228.6,)]


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        ("MRI", [1.5, True]),
        ("MRI", ["1.5", "#DIV/0!"]),
        ("MRI", [None, "#VALUE!"]),
        ("VISIT_NO", ["a", "#REF!"]),
    ],
)
def test_a_boolean_or_an_error_in_a_workbook_is_a_bad_row(column, cells):
    book = openpyxl.Workbook()
    good = {"STATE_CODE": 2, "SHRP_ID": "0203", "VISIT_NO": "a", "VISIT_DATE": "2001-06-15", "MRI": 1.5}
    book.active.title = "ANALYSIS_IRI"
    book.active.append([*good, "RUN_NUMBER"])
    for run, value in enumerate(cells, 1):
        book.active.append([*(good | {column: value}).values(), run])
    book.save("runs.xlsx")
    with pytest.raises(PavecastError, match=f"row 3, column {column}"):
        pavecast.load("runs.xlsx", units="metric")


def test_a_row_with_no_reading_is_empty_and_not_repeated(rows):
    mapping = write(
        "m.toml",
        'section_id = "id"',
        'survey = { survey_date = "day", iri = { column = "iri", unit = "m/km" } }',
    )
    pavecast.load(
        write("s.csv", "id,day,iri", "a,2020-05-01,1.5", "a,2020-05-01,1.5", "b,2020-05-01,"), mapping=mapping
    )
    query = "select rows_read, rows_stored, rows_repeated, rows_empty from meta.file where table_name = 'agency.survey'"
    assert rows(query) == [(2, 1, 1, 1)]
