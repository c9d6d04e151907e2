"""What an agency's files get wrong or leave unsaid, and what a load makes of it."""

from datetime import date, timedelta
from pathlib import Path

import pytest

import pavecast
from pavecast import PavecastError

BY_ID = 'section_id = "ID"\n'
SURVEY = BY_ID + '[survey]\nsurvey_date = "DATE"\niri = { column = "IRI", unit = "m/km" }\n'
WORK = SURVEY + '[treatment]\ntreatment_date = "DONE"\nwork = "WORK"\n'
PCI = "[measure.pci]\nminimum = 0\nmaximum = 100\nfalls_with_wear = true\n"
YEARS = "select section_id, year(survey_date), value from core.survey order by all"


def load(mapping, **tables):
    for name, text in tables.items():
        Path(f"{name}.csv").write_text("\n".join(text.split()).replace("~", " ") + "\n")
    Path("m.toml").write_text(mapping)
    return pavecast.load(*(f"{name}.csv" for name in tables), mapping="m.toml")


@pytest.mark.parametrize(
    ("row", "unit", "message"),
    [
        (f"A,{date.today() + timedelta(2)},1", "m/km", "column DATE: .* is in the future"),
        (f"A,{date.today().year + 1},1", "m/km", "is in the future"),
        ("A,2020,0", "m/km", "no road has an IRI of 0.*missing = 0"),
        ("A,2020,1.5", "in/mi", "Correct the unit of iri"),
        ("A,2020,95", "m/km", "Correct the unit of iri"),
    ],
)
def test_impossible_surveys_are_refused(db, row, unit, message):
    with pytest.raises(PavecastError, match=message):
        load(SURVEY.replace("m/km", unit), surveys=f"ID,DATE,IRI {row}")


def test_the_unit_of_an_expression_is_judged_too(db):
    mapping = SURVEY.replace('column = "IRI", unit = "m/km"', 'sql = "(L + R) / 2", unit = "in/mi"')
    with pytest.raises(PavecastError, match="Correct the unit of iri"):
        load(mapping, surveys="ID,DATE,L,R A,2020,1.2,1.4")


def test_this_year_and_this_month_are_not_the_future(rows):
    load(SURVEY, surveys=f"ID,DATE,IRI A,{date.today().year},1 B,{date.today():%m/%Y},1")
    assert rows("select count(*) from core.survey") == [(2,)]


def test_an_id_spelt_another_way_is_the_same_road(rows):
    load(
        SURVEY,
        first="ID,DATE,IRI 00123,2020,1 US-2,2020,1 7,2020,1 A_.5,2020,1 B_2.50,2020,1 70,2020,1 "
        "us-2,2019,1 7\u200b,2019,1",
    )
    load(SURVEY, second="ID,DATE,IRI 123,2021,1 us-2,2021,1 7.0,2021,1 A_0.5,2021,1 B_2.5,2021,1 700,2021,1")
    counts = {"00123": 2, "US-2": 3, "7": 3, "A_.5": 2, "B_2.50": 2, "70": 1, "700": 1}
    assert dict(rows("select section_id, count(*) from core.survey group by 1")) == counts


def test_ids_of_one_file_that_differ_by_zeros_are_asked_about(rows):
    surveys = "ID,DATE,IRI 12.1,2020,1 12.10,2021,2"
    with pytest.raises(PavecastError, match=r"12\.1 and 12\.10 may be one section or two"):
        load(SURVEY, surveys=surveys)
    load("exact_ids = true\n" + SURVEY, surveys=surveys)
    assert rows("select count(*) from core.section") == [(2,)]


def test_ids_made_of_limits_are_refused_once_the_limits_move(db):
    mapping = SURVEY.replace('"ID"', '["ROUTE", "FROM", "TO"]')
    load(mapping, first="ROUTE,FROM,TO,DATE,IRI A,0,1,2020,1 A,1,2,2020,1 B,0.5,1.5,2020,1")
    with pytest.raises(PavecastError, match=r"A_0_1 and A_0\.01_1 overlap"):
        load(mapping, second="ROUTE,FROM,TO,DATE,IRI A,0.01,1,2021,1")


USUAL_NAMES = {
    "rebuild": "Reconstruction, Full-depth reclamation",
    "overlay": "Mill and fill, THIN OVERLAY, Patch and overlay, Resurfacing, Repaving, Overlay and shoulders",
    "skin": "Chip seal, Microsurfacing, Slurry, Crack seal and seal coat, Diamond grinding",
    "sealing": "Crack sealing, crack_fill, Joint resealing",
    "patching": "Pothole repair, Skin patch, Mill and patch",
    "concrete repair": "Slab replacement, Dowel bar retrofit",
    "off lane": "Line striping, Pavement marking, Shoulder overlay, Sidewalk reconstruction",
}


def test_work_has_the_class_of_its_usual_name(rows):
    expected = {name: kind for kind, names in USUAL_NAMES.items() for name in names.split(", ")}
    load(WORK, work=" ".join(["ID,DONE,WORK", *(f"A,2020,{name.replace(' ', '~')}" for name in expected)]))
    assert dict(rows("select work, work_class from core.treatment")) == expected


def test_other_names_are_asked_about_all_at_once(rows):
    work = "ID,DONE,WORK A,2020,PM1 A,2021,RH2 A,2022,Chip~seal"
    with pytest.raises(PavecastError, match=r'"PM1" = "\?", "RH2" = "\?"'):
        load(WORK, work=work)
    load(WORK + 'work_class = { column = "WORK", values = { PM1 = "sealing", RH2 = "overlay" } }', work=work)
    assert rows("select list(work_class order by treatment_date) from core.treatment") == [
        (["sealing", "overlay", "skin"],)
    ]


@pytest.mark.parametrize(("header", "work_class"), [("DONE", "unknown"), ("LastOverlay", "overlay")])
def test_work_with_only_a_date_is_no_overlay_unless_its_header_says_so(rows, header, work_class):
    load(BY_ID + f'[treatment]\ntreatment_date = "{header}"', work=f"ID,{header} A,2020")
    assert rows("select work_class from core.treatment") == [(work_class,)]


def test_work_still_to_come_is_planned(rows):
    load(WORK, surveys="ID,DATE,IRI A,2020,2", work=f"ID,DONE,WORK A,{date.today().year + 1},Overlay")
    assert rows("select planned from core.agency_work") == [(True,)]
    assert rows("from core.treatment") == []
    assert rows("select count(*) from core.period") == [(1,)]


def test_the_readings_decide_whether_work_or_survey_came_first(rows):
    load(
        WORK,
        surveys="""ID,DATE,IRI
            before,2019,2.5 before,2020,1 before,2021,1.1  after,2019,2.4 after,2020,2.5 after,2021,1
            unseen,2019,2.4 unseen,2020,2.5  dated,2019-04-01,2.5 dated,2020-04-01,1""",
        work="ID,DONE,WORK before,2020,Overlay after,2020,Overlay unseen,2020,Overlay dated,2020,Overlay",
    )
    assert dict(
        rows("select section_id, construction_no from core.survey where year(survey_date) = 2020")
    ) == {
        "before": 2,
        "after": 1,
        "unseen": 1,
        "dated": 2,
    }
    assert rows("from core.treatment where inferred") == []


def test_a_change_in_lanes_loads_and_the_latest_counts(rows):
    mapping = SURVEY + '[section]\nlanes = "LANES"\ndistrict = "D"\n[attribute]\nowner = "OWNER"'
    load(mapping, both="ID,DATE,IRI,LANES,D,OWNER A,2021,1,4,,city A,2020,1,2,north,state")
    load(mapping, older="ID,DATE,IRI,LANES,D,OWNER A,2018,1,1,south,county")
    assert rows("select lanes, district from core.section") == [(4, "north")]
    assert rows("select value from core.attribute") == [("city",)]
    load(BY_ID + '[section]\nlanes = "LANES"', undated="ID,LANES A,3 B,2")
    assert rows("select section_id, lanes from core.section order by 1") == [("A", 3), ("B", 2)]


def test_the_year_in_the_files_name(rows):
    mapping = SURVEY.replace('"DATE"', '{ from = "file name" }')
    load(mapping, pms_2020="ID,IRI A,1", pms2021_v12="ID,IRI A,2")
    assert rows(YEARS) == [("A", 2020, 1), ("A", 2021, 2)]
    with pytest.raises(PavecastError, match="has no year in its name"):
        load(mapping, latest="ID,IRI A,1")
    with pytest.raises(PavecastError, match="its name has 2019 and 2020"):
        load(mapping, pms_2019_2020="ID,IRI A,1")


def test_the_years_in_the_headers(rows):
    mapping = """[survey]
        iri = { sql = '(L_{year} + "R {year}") / 2', unit = "m/km" }
        pci = "PCI{year}"\n"""
    load(BY_ID + mapping + PCI, ride="ID,L_2020,R~2020,L_2021,R~2021,PCI21,PCI99 A,1,2,3,4,80,90")
    assert rows(YEARS) == [("A", 1999, 90), ("A", 2020, 1.5), ("A", 2021, 3.5), ("A", 2021, 80)]
    with pytest.raises(PavecastError, match="no column R 2022"):
        load(BY_ID + mapping, short="ID,L_2022,PCI22 A,1,80")


def test_a_rating_carried_forward_is_one_survey(rows):
    dated = BY_ID + '[survey]\nsurvey_date = "RATED"\npci = "PCI"\n' + PCI
    load(dated, a2020="ID,RATED,PCI A,3/2019,80", a2021="ID,RATED,PCI A,3/2019,80")
    undated = dated.replace('"RATED"', '{ from = "file name" }\ncarried_forward = true')
    load(undated, b2019="ID,PCI B,80", b2020="ID,PCI B,80", b2021="ID,PCI B,70")
    load(undated, b2022="ID,PCI B,70")
    assert rows(YEARS) == [("A", 2019, 80), ("B", 2019, 80), ("B", 2021, 70)]


def test_a_block_picks_its_rows_and_averages_repeats(rows):
    load(
        SURVEY + 'where = "LANE = 1"\nrepeats = "mean"',
        surveys="ID,DATE,LANE,IRI A,2020,1,1 A,2020,1,2 A,2020,2,shut B,never,2,5",
    )
    assert rows(YEARS) == [("A", 2020, 1.5)]


def test_an_agencys_measure_joins_an_ltpp_section(insert, rows):
    insert("ltpp.experiment_section", "state_code, shrp_id, construction_no", (1, "1001", 1))
    mapping = BY_ID + '[survey]\nsurvey_date = "DATE"\npci = "PCI"\n' + PCI
    load(mapping, scores="ID,DATE,PCI 01-1001,2010,40 01-1001,2012,95")
    assert rows("select section_id, source from core.section") == [("01-1001", "ltpp")]
    assert rows("select count(*) from core.period") == [(1,)]
    assert rows(YEARS) == [("01-1001", 2010, 40), ("01-1001", 2012, 95)]


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ("sectionid = 'ID'", "the top level cannot have 'sectionid'. Did you mean section_id"),
        (SURVEY.replace("unit =", "units ="), r"\[survey\] iri cannot have 'units'. Did you mean unit"),
        (SURVEY.replace('"m/km"', "3"), r"\[survey\] iri unit cannot be 3"),
        (SURVEY.replace('column = "IRI", ', ""), "needs just one of column, sql, value and from"),
        (BY_ID + "survey = 3", r"\[survey\] must be a table"),
        (SURVEY + PCI.replace("100", "'high'"), r"\[measure.pci\] maximum cannot be 'high'"),
        (SURVEY + 'where = "IRI + 1"', "where must be true or false"),
    ],
)
def test_faults_of_a_mapping_are_named(db, mapping, message):
    with pytest.raises(PavecastError, match=message):
        load(mapping, surveys="ID,DATE,IRI A,2020,1")
