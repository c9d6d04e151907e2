import json
import shutil
from datetime import date

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import pavecast
from modeling.curves.design import FAMILY
from modeling.curves.scurve import COLUMNS
from pavecast import PavecastError
from pavecast.commands import runs

SECTION = "STATE_CODE, SHRP_ID"


@pytest.fixture(scope="module")
def studied(simulated_db, tmp_path_factory):
    db = shutil.copy(simulated_db, tmp_path_factory.mktemp("imbalance") / "studied.duckdb")
    return db, pavecast.study("imbalance", db, limits={"thick_asphalt_mm": 120})


def test_families_and_ages_by_hand(insert, rows):
    key = (48, "1001")
    insert("ltpp.PROJECT_HIST_AGE_EXP", f"{SECTION}, CONSTRUCTION_DATE", (*key, "1988-01-01"))
    insert("ltpp.SHRP_INFO", f"{SECTION}, START_DATE, FUNC_CLASS", (*key, "1990-01-01", 12))
    insert(
        "ltpp.TRF_TREND",
        f"{SECTION}, CONSTRUCTION_NO, YEAR, ANNUAL_ESAL_TREND",
        (*key, 1, 1990, 30e3),
        (*key, 1, 1991, 50e3),
    )
    insert("ltpp.CLM_VWS_TEMP_ANNUAL", f"{SECTION}, YEAR, MEAN_ANN_TEMP_AVG", (*key, 1990, 22))
    insert("ltpp.CLM_VWS_PRECIP_ANNUAL", f"{SECTION}, YEAR, TOTAL_ANN_PRECIP", (*key, 1990, 600))
    insert(
        "ltpp.TST_L05B",
        f"{SECTION}, CONSTRUCTION_NO, LAYER_NO, DESCRIPTION, LAYER_TYPE, REPR_THICKNESS",
        *[(*key, number, 2, 3, "AC", 50 if number < 4 else 140) for number in range(1, 7)],
    )
    insert(
        "ltpp.CONSTRUCTION_EVENTS_EXP",
        f"{SECTION}, CONSTRUCTION_NO, IMP_DATE, IMP_TYPE, IMP_THICKNESS",
        (*key, 2, "1993-01-01", 1, None),
        (*key, 3, "2000-01-01", 31, None),
        (*key, 4, "2007-12-01", 19, 50),
        (*key, 4, "2007-12-02", 19, 40),
        (*key, 4, "2008-01-01", 34, None),
        (*key, 5, "2016-01-01", 51, 40),
        (*key, 6, "2020-01-01", 18, None),
    )
    surveys = [(2, 1996), (2, 2000), (3, 2004), (4, 2012), (5, 2016), (6, 2024)]
    insert(
        "ltpp.MON_DIS_AC_REV",
        f"{SECTION}, CONSTRUCTION_NO, SURVEY_DATE, LONG_CRACK_WP_L_L, LONG_CRACK_NWP_L_H, "
        "LONG_CRACK_NWP_SEAL_L_H",
        *[(*key, number, date(year, 1, 1), 15.24, 30.48, 10) for number, year in surveys],
    )
    found = rows(
        f"select round(longitudinal_cracking, 6), {', '.join(COLUMNS)} "
        "from mart.longitudinal_cracking order by survey_date"
    )
    assert found == [
        (30, age, "principal arterial", kind, "high", "south", treatment)
        for age, kind, treatment in [
            (8, "thin", "do nothing"),
            (4, "thin", "preventive"),
            (4, "thick", "medium"),
            (0, "thick", "light"),
            (4, "thick", "heavy"),
        ]
    ]


def test_an_agency_keeps_its_own_words_and_can_move_a_limit(db, insert):
    insert(
        "agency.section",
        "section_id, functional_class, climate_zone, construction_date, asphalt_thickness_mm, trucks_per_day",
        ("A", "FM", "coast", "2000-01-01", 80, 20),
    )
    query = f"select {', '.join(FAMILY)} from mart.family"
    with pavecast.connect(db) as con:
        assert con.sql(query).fetchall() == [("FM", "thick", "low", "coast", "do nothing")]
        con.execute("set variable thick_asphalt_mm = 100; set variable original_is_heavy = true")
        assert con.sql(query).fetchall() == [("FM", "thin", "low", "coast", "heavy")]


def test_the_study_scores_every_remedy_on_unseen_sites(studied):
    db, outcome = studied
    remedies = outcome.tables["results.imbalance_remedy"].set_index("model")
    stored = pavecast.sql("from results.prediction", db)
    assert set(remedies.index) == {
        *("scurve", "reweighting", "oversampling", "undersampling"),
        *("hybrid_sampling", "adaboost", "partial_pooling"),
    }
    assert stored.groupby("site_id")["fold"].nunique().max() == 1
    rmse = ((stored["value"] - stored["actual"]) ** 2).groupby(stored["model"]).mean() ** 0.5
    assert remedies["rmse"].to_dict() == pytest.approx(rmse.drop("mean").to_dict())
    assert remedies["rmse"].nunique() == 7
    assert remedies["rmse"].max() < rmse["mean"] / 2


def test_exported_curves_and_coefficients_are_the_stored_models(studied):
    db, outcome = studied
    pavecast.export("results.family_age", "ages.csv", db=db)
    ages, curves = pd.read_csv("ages.csv"), pavecast.sql("from results.family_curve", db)
    assert len(ages) == 31 * len(curves) == 31 * np.prod(curves[FAMILY].nunique())
    assert curves["row_count"].sum() == len(
        pavecast.sql("from mart.longitudinal_cracking where is_flexible", db)
    )
    again = pavecast.predict(outcome.run_id, ages, model=curves["model"][0], db=db)
    assert np.allclose(again["predicted"], ages["value"])

    terms = pavecast.sql("from results.imbalance_coefficient", db).fillna("")
    c = terms.set_index(["term", "applies_to"])["estimate"]
    beta1 = c["eta0", ""] + c["eta", "light"]
    beta2 = np.exp(c["a0", ""] + c["a", "interstate, thick, heavy"] + c["gamma", "west"])
    road = pd.DataFrame([(9, "interstate", "thick", "heavy", "west", "light")], columns=COLUMNS)
    predicted = pavecast.predict(outcome.run_id, road, model="scurve", db=db)["predicted"][0]
    worst = pavecast.sql("select max(actual) from results.prediction", db).iloc[0, 0]
    assert predicted == pytest.approx(worst * (1 - np.exp(-beta1 * 9**beta2)))


def test_the_audit_of_the_study_agrees_with_what_it_stored(studied):
    db, _ = studied
    audited = pavecast.audit("imbalance", model="scurve", db=db).tables
    for grouping, keys in {
        "family": ["family"],
        "age": ["age_years"],
        "both": ["family", "age_years"],
    }.items():
        stored = pavecast.sql(f"from results.family_error where grouped_by = '{grouping}'", db)
        both = audited[grouping].merge(stored, on=keys)
        assert len(both) == len(stored) == len(audited[grouping])
        assert np.allclose(both[["rows", "rmse_x"]], both[["row_count", "rmse_y"]])
    ages = pavecast.sql("select age_years from mart.longitudinal_cracking where is_flexible", db)["age_years"]
    assert audited["age"]["rows"].sum() == (ages >= 0.5).sum() < len(ages)


def test_an_audit_by_hand(insert):
    insert(
        "agency.section",
        "section_id, functional_class, construction_date",
        ("A", "FM", "2000-01-01"),
        ("B", "IH", "2000-01-01"),
    )
    insert(
        "agency.treatment",
        "section_id, treatment_date, work, work_class",
        ("B", "2003-01-01", "seal", "skin"),
    )
    insert(
        "results.run",
        "run_id, name, kind, parent_run_id",
        ("r1", "iri", "train", None),
        ("r2", "iri", "forecast", "r1"),
    )
    insert("results.candidate", "run_id, target, model, baseline", ("r1", "iri", "last_value", True))
    cases = [("A", "2002-01-01", 8), ("A", "2005-01-01", -6), ("B", "2005-01-01", 1)]
    insert(
        "results.prediction",
        "run_id, target, model, validation, section_id, target_date, value, actual",
        *[("r1", "iri", "ours", "sites", *case, 0) for case in cases],
        *[("r1", "iri", "ours", "rows", *case[:2], 0, 0) for case in cases],
        *[("r1", "iri", "last_value", "sites", *case[:2], 0, 0) for case in cases],
    )
    tables = pavecast.audit("r2").tables
    assert tables["worst"].to_numpy().tolist() == [
        ["FM, unknown, unknown traffic, unknown, after do nothing", 2, 50**0.5, 1],
        ["IH, unknown, unknown traffic, unknown, after preventive", 1, 1, 1],
    ]
    assert tables["by size"]["mean_rmse"].tolist() == [1, 50**0.5]
    printed = CliRunner().invoke(runs.audit, ["iri", "--by", "age", "--format", "json"]).stdout
    assert [(row["age_years"], row["rows"], row["bias"]) for row in json.loads(printed)] == [
        (2, 2, 4.5),
        (5, 1, -6),
    ]
    young = ("r1", "iri", "ours", "sites", "B", "2003-03-01", 9, 0)
    insert(
        "results.prediction",
        "run_id, target, model, validation, section_id, target_date, value, actual",
        young,
    )
    assert pavecast.audit("iri", units="us").tables["worst"]["bias"].tolist() == pytest.approx([63.36, 63.36])
    assert pavecast.audit("iri", age_zero=True).tables["age"]["age_years"].tolist() == [0, 2, 5]
    with pytest.raises(PavecastError, match="Its models: last_value, ours"):
        pavecast.audit("iri", model="theirs")


def test_an_agencys_falling_measure_gets_falling_curves(insert):
    insert("agency.measure", "measure, minimum, maximum, falls_with_wear", ("pci", 0, 100, True))
    insert("agency.section", "section_id, construction_date", *[(f"S{n}", f"200{n}-01-01") for n in range(6)])
    readings = [
        (f"S{n}", date(year, 1, 1), "pci", 95 * np.exp(-0.01 * (year - 2000 - n) ** 1.5))
        for n in range(6)
        for year in range(2006, 2016)
    ]
    insert("agency.survey", "section_id, survey_date, measure, value", *readings)
    with pytest.raises(PavecastError, match="--measure from pci"):
        pavecast.study("imbalance")
    with pytest.raises(PavecastError, match="falls with wear"):
        pavecast.study("imbalance", measure="pci", end=100)
    pavecast.study("imbalance", measure="pci", end=0)
    curves = pavecast.sql("select start_value, beta1, beta2 from results.family_curve")
    assert np.allclose(curves, [95, 0.01, 1.5], rtol=0.01)


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        ({"thick": 1}, "no limit 'thick'"),
        ({"dry_mm": 5000}, "exceeds wet_mm"),
        ({"dry_mm": np.nan}, "a number"),
    ],
)
def test_bad_limits_are_refused(db, limits, message):
    with pytest.raises(PavecastError, match=message):
        pavecast.study("imbalance", limits=limits)


def test_the_curve_beats_the_mean_on_unseen_ltpp_sites(real_db, copy_of):
    copy_of(real_db)
    scores = pavecast.experiment(
        "mart.longitudinal_cracking", "longitudinal_cracking", COLUMNS, learners="scurve"
    )
    rmse = scores.tables["results.score"].set_index("model")["rmse"]
    assert rmse["scurve"] < 0.97 * rmse["mean"]
