"""An agency's files through a mapping, and drafting one."""

from datetime import date
from pathlib import Path

import pandas as pd
import pytest

import pavecast
from pavecast import PavecastError

JULY = {year: date(year, 7, 1) for year in (2010, 2011)}
YEARLY = """\
Route,From,Year,Type,AADT,Pct,IRI,Rut (in),PCI,Work
I-35,0.50,2010,BIT,2000,10,126.72,0.2,80,
I-35,0.5,2011,PCC,2000,10,0,-,95,mill
007,12,2010,BIT,500,5,,,,
"""
MAPPING = """
section_id = ["Route", "From"]
[section]
site_id = { sql = "split_part(Route, '-', 1)" }
trucks_per_day = { sql = "AADT * Pct / 100" }
[survey]
survey_date = "Year"
surface = { column = "Type", values = { BIT = "asphalt", PCC = "concrete" } }
iri = { column = "IRI", unit = "in/mi", missing = 0 }
rutting = { column = "Rut (in)", unit = "inches", missing = ["-"] }
pci = "PCI"
[treatment]
treatment_date = "Year"
work = "Work"
work_class = { column = "Work", values = { mill = "overlay" } }
[traffic]
year = "Year"
esal = { sql = "AADT * Pct * 3" }
[measure.pci]
minimum = 0
maximum = 100
falls_with_wear = true
"""
SURVEYS = "select survey_date, measure, value, surface from agency.survey order by all"


def load(table=YEARLY, mapping=MAPPING, **options):
    Path("yearly.csv").write_text(table)
    Path("m.toml").write_text(mapping)
    return pavecast.load("yearly.csv", mapping="m.toml", **options)


def test_one_file_fills_sections_surveys_treatments_and_traffic(rows):
    load()
    assert rows("select section_id, site_id, trucks_per_day from agency.section order by 1") == [
        ("007_12", "007", 25),
        ("I-35_0.5", "I", 200),
    ]
    assert rows(SURVEYS) == [
        (JULY[2010], "iri", 2, "asphalt"),
        (JULY[2010], "pci", 80, "asphalt"),
        (JULY[2010], "rutting", 5.08, "asphalt"),
        (JULY[2011], "pci", 95, "concrete"),
    ]
    assert rows("from agency.treatment") == [("I-35_0.5", JULY[2011], "mill", "overlay", None)]
    assert rows("select year, esal from agency.traffic order by all") == [
        (2010, 7500),
        (2010, 60000),
        (2011, 60000),
    ]
    assert rows("select maximum, falls_with_wear from core.measure where measure = 'pci'") == [(100, True)]


def test_a_later_load_wins_reading_by_reading(rows):
    load()
    assert load().rows_stored.sum() == 0
    revision = """
        section_id = "id"
        survey = { survey_date = "on", pci = "pci", cracking = "c", surface = { value = "asphalt" } }"""
    counts = load("id,on,pci,c\nI-35_0.5,2010-07-01,70,\nI-35_0.5,2011,,3\n", revision)
    assert counts.iloc[0].tolist() == ["agency.survey", 2, 2, 0, 0, 2]
    assert [row[1:] for row in rows(SURVEYS)] == [
        ("iri", 2, "asphalt"),
        ("pci", 70, "asphalt"),
        ("rutting", 5.08, "asphalt"),
        ("cracking", 3, "asphalt"),
        ("pci", 95, "asphalt"),
    ]


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("0.2,80", "0.2,180", "row 2, column PCI: '180' is above the most possible, 100"),
        (
            "PCC,",
            "DIRT,",
            "row 3, column Type: 'DIRT' is none of asphalt, concrete, jointed, continuous, bit, pcc",
        ),
        ("500,5", "500,five", "row 4, column Pct: 'five' is not a number"),
        ("0.5,2011", ",2011", r"row 3, column Route \+ From: it is empty"),
        ("2011,PCC,2000", "2010,PCC,3000", "I-35_0.5, year 2010 disagree on trucks_per_day"),
        ("Pct,IRI", "Pct,ROUGH", r"no column IRI, which \[survey\]"),
        ('unit = "inches"', 'unit = "mm"', "Correct the unit of rutting"),
        ('unit = "in/mi", ', "", r"\[survey\] iri needs a unit"),
        ('unit = "in/mi"', 'unit = "ft"', "cannot be in 'ft'"),
        ("rutting =", "ruting =", "Did you mean rutting"),
        ('mill = "overlay"', 'mill = "paving"', "cannot have 'paving'"),
        ("falls_with_wear = true", "", "needs falls_with_wear"),
        ("[measure.pci]", "[measure.iri]", "iri is built in"),
        ("AADT * Pct / 100", "1; drop table agency.survey", "not one SQL expression"),
        ("AADT * Pct / 100", "avg(AADT)", "does not work on yearly.csv"),
    ],
)
def test_mistakes_are_named(rows, right, wrong, message):
    with pytest.raises(PavecastError, match=message):
        load(YEARLY.replace(right, wrong), MAPPING.replace(right, wrong))
    assert rows("select count(*) from agency.measure") == [(0,)]


def test_blocks_find_their_files(rows):
    Path("in").mkdir()
    Path("in/ride.csv").write_text("id,day,iri\nA,2010-05-20,1.5\n")
    Path("in/work.csv").write_text("id,day,depth\nA,2011-05-20,2\n,,\nB,,3\n")
    Path("m.toml").write_text("""
        section_id = "id"
        survey = { survey_date = "day", iri = { column = "iri", unit = "m/km" } }
        [treatment]
        files = "work*"
        treatment_date = "day"
        thickness_mm = { column = "depth", unit = "in" }""")
    pavecast.load("in", mapping="m.toml", skip_bad=True)
    assert rows("select value from agency.survey") == [(1.5,)]
    assert rows("select section_id, thickness_mm from agency.treatment") == [("A", 50.8)]
    assert rows("select row_no, column_name from meta.rejected_row") == [(4, "day")]


def test_undated_basins(rows):
    mapping = """
        section_id = "road"
        [deflection]
        point = "station"
        load_kn = { value = 9000, unit = "lbf" }
        unit = "mil"
        offset_unit = "in"
        offsets = { 0 = "D1", 12 = "D2" }"""
    for _ in range(2):
        load("road,station,D1,D2\nA,10,20,10\nA,20,30,\n", mapping)
    assert rows(
        "select test_date, point, offset_cm, round(load_kn), deflection_micron "
        "from agency.deflection order by all"
    ) == [
        (None, "10", 0, 40, 508),
        (None, "10", 30.48, 40, 254),
        (None, "20", 0, 40, 762),
    ]


def test_density_and_laydown_readings_are_numbered(rows):
    mapping = """
        density.DENSITY = { column = "PCF", unit = "lb/ft3" }
        laydown.LAYDOWN_TEMP = { column = "T", unit = "degF" }"""
    for _ in range(2):
        load(
            "STATE_CODE,SHRP_ID,CONSTRUCTION_NO,LAYER_NO,PCF,T,GAUGE\n1,101,1,3,150,302,x\n1,101,1,3,150,,y\n",
            mapping,
        )
    assert rows("""
        select SHRP_ID, READING_NO, round(DENSITY), LAYDOWN_TEMP, GAUGE
        from ltpp.AC_DENSITY_MEAS natural join ltpp.AC_CONSTRUCTION_TEMPS_EXP
        natural join extra.AC_DENSITY_MEAS
        order by all""") == [("0101", 1, 2403, 150, "x"), ("0101", 2, 2403, None, "y")]


def test_a_draft_loads_once_its_questions_are_answered(rows):
    table = (
        'Route,Begin MP,Length,Survey Year,IRI,RUT_IN,PCI,"odd ""name"""\nA,1.5,0.5,2010,126.72,0.2,80,x\n'
    )
    Path("yearly.csv").write_text(table)
    draft = pavecast.draft_mapping("yearly.csv")
    with pytest.raises(PavecastError, match=r"length_m cannot be in '\?'"):
        load(table, draft)
    load(table, draft.replace('"?"', '"km"'))
    assert rows("select section_id, site_id, length_m from agency.section") == [("A_1.5", "A", 500)]
    assert [row[1:3] for row in rows(SURVEYS)] == [("iri", 2), ("pci", 80), ("rutting", 5.08)]


def test_minnesota(real_data, rows):
    pavecast.load(real_data / "minnesota", mapping=Path(__file__).parents[1] / "examples/minnesota.toml")
    given = pd.concat(map(pd.read_csv, (real_data / "minnesota").glob("*.csv")))
    readings = given[["AVG_IRI", "PQI", "RQI", "SR"]] / [63.36, 1, 1, 1]
    stored = rows("select count(*), avg(value) from agency.survey group by measure order by measure")
    assert stored == [(values.count(), pytest.approx(values.mean())) for _, values in readings.items()]
    assert rows("select count(*), count(distinct site_id) from agency.section") == [
        (15_931, given.HWY_ID.str[:-2].nunique())
    ]


def test_real_basins_load_from_their_draft(real_data, rows):
    Path("m.toml").write_text(pavecast.draft_mapping(real_data / "fwd"))
    pavecast.load(real_data / "fwd", mapping="m.toml")
    given = pd.read_csv(real_data / "fwd/riohtrack_basins.csv")
    assert rows("select count(*), avg(deflection_micron) from agency.deflection where offset_cm = 53") == [
        (563, pytest.approx(1000 * given.D53_mm.mean()))
    ]


def test_an_id_that_an_ltpp_section_has_is_refused(insert, rows, tmp_path):
    insert("ltpp.experiment_section", "state_code, shrp_id, construction_no", (1, "1001", 1))
    (tmp_path / "roads.csv").write_text("ID,YEAR,IRI\n01-1001,2020,1.5\n")
    mapping = tmp_path / "roads.toml"
    mapping.write_text(
        'section_id = "ID"\n[survey]\nsurvey_date = "YEAR"\niri = { column = "IRI", unit = "m/km" }'
    )
    with pytest.raises(PavecastError, match="01-1001 names both"):
        pavecast.load("roads.csv", mapping=mapping)
    assert rows("from agency.survey") == []
