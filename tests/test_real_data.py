"""Known answers from public data."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pavecast


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("select count(*) from core.section", 2119),
        ("select count(*) from core.survey where measure = 'iri'", 24046),
        (
            "select sum(esal) / 21525993991 between 0.994 and 0.999 from core.traffic_year where period_known",
            True,
        ),
        ("select sum(annual_esal_trend) from ltpp.trf_trend", 37_854_073_766),
        ("select esal from core.traffic_year where section_id = '01-0607' and year = 2004", 824_620),
        ("select (select count(*) from mart.origin) - (select count(*) from core.survey)", 0),
    ],
)
def test_known_values(real_db, query, expected):
    assert pavecast.sql(query, real_db).iloc[0, 0] == expected


def test_cracking_agrees_with_fhwa(real_db):
    found = pavecast.sql(
        """
        select abs(value - hpms16_cracking_percent_ac) <= 1 as close
        from core.survey join core.ltpp_section using (section_id)
        join ltpp.mon_dis_ac_crack_index using (state_code, shrp_id, survey_date)
        join ltpp.mon_dis_ac_rev using (state_code, shrp_id, survey_date)
        where measure = 'cracking' and hpms16_cracking_percent_ac is not null
            and wp_length_cracked is not null and survey_width is not null""",
        real_db,
    )
    assert len(found) > 10_000
    assert found["close"].mean() >= 0.985


def test_iri_beats_last_value_and_intervals_hold(real_db, copy_of):
    scores = pavecast.train("iri", copy_of(real_db)).set_index(["validation", "model"])
    assert 0.88 <= scores["coverage_90"]["sites", "lightgbm"] <= 0.93
    assert scores["coverage_90"]["future", "lightgbm"] >= 0.87
    surfaces = pavecast.sql("from results.surface_score where validation = 'sites'").set_index("surface")
    assert (surfaces["mae"] / surfaces["last_value_mae"] < [0.85, 0.95]).all()
    assert surfaces["coverage_90"].between(0.87, 0.94).all()

    pavecast.forecast("iri", years=1)
    pavecast.sql(
        """insert into agency.survey (section_id, survey_date, measure, value)
        select 'bare ' || section_id, origin_date, 'iri', origin_value from results.forecast""",
        write=True,
    )
    rows = pavecast.forecast("iri", years=10).eval("width = upper - lower")
    year, bare = rows.groupby("section_id").cumcount(), rows["section_id"].str.startswith("bare")
    assert (rows[bare].groupby(year)["width"].mean() > rows[~bare].groupby(year)["width"].mean()).all()


@pytest.mark.parametrize("measure", ["faulting", "cracking"])
def test_concrete_matches_last_value_and_intervals_hold(real_db, real_data, copy_of, measure):
    pavecast.load(real_data / "concrete", db=copy_of(real_db))
    pavecast.train(measure, surface="concrete")
    [scores] = pavecast.sql("from results.surface_score where validation = 'sites'").itertuples()
    # Cracking's error is within 2% of the last value's, on either side, as the folds fall.
    assert scores.mae <= 1.03 * scores.last_value_mae
    assert 0.87 <= scores.coverage_90 <= 0.94
    # Its cracking, 53%, was surveyed years before its roughness.
    life = pavecast.remaining_life(base_date="2021-12-31").set_index("section_id")
    assert life.loc["47-2008", ["years", "governing_measure"]].tolist() == [0, "cracking"]


def test_crack_onset_beats_a_curve_without_covariates(real_db, copy_of):
    scores = pavecast.train("crack-onset", copy_of(real_db)).set_index("model")
    assert scores["log_likelihood"]["xgboost"] > scores["log_likelihood"]["no_covariates"]
    assert scores["concordance"]["xgboost"] > 0.6


def test_minnesota_goes_from_files_to_forecasts_that_hold_in_later_years(real_data):
    pavecast.load(real_data / "minnesota", mapping=Path(__file__).parent.parent / "examples/minnesota.toml")
    scores = pavecast.train("iri").set_index(["validation", "model"])
    assert scores["mae"]["future", "lightgbm"] < scores["mae"]["future", "last_value"]
    assert scores["coverage_90"]["future", "lightgbm"] >= 0.87
    assert pavecast.forecast("iri", years=1)["section_id"].nunique() > 15_900

    survey = (
        pd.read_csv(real_data / "minnesota/condition_2014.csv").drop_duplicates("SECNUM").query("AVG_IRI > 0")
    )
    measured = pavecast.shares(measure="iri", max_gap_years=0, years=0, units="us").iloc[0]
    assert measured["poor"] == pytest.approx(np.average(survey["AVG_IRI"] >= 170.5, weights=survey["LENGTH"]))
    assert measured["lane_mi"] == pytest.approx(survey["LENGTH"].sum())
    rise = pavecast.shares(measure="iri")["poor"].diff()
    assert 0 < rise[1] < 1.5 * rise[2]
