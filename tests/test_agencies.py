"""Real agencies' files, as they are, against values worked out separately."""

from pathlib import Path

import pandas as pd
import pytest

import pavecast

EXAMPLES = Path(__file__).parents[1] / "examples"
MILE_M = 1609.344


def test_west_virginias_hpms_files_give_the_federal_statement(real_data, rows):
    pavecast.load(real_data / "hpms")
    [(lane_m, sites)] = rows(
        "select sum(length_m * lanes), count(distinct site_id) from core.section where left_out_reason is null"
    )
    assert lane_m / MILE_M == pytest.approx(2374.6)
    assert sites >= 30
    stated = pavecast.shares(measure="overall").iloc[0]
    assert (stated.year, round(100 * stated.good, 2), round(100 * stated.poor, 2)) == (2023, 60.64, 0.21)


def test_texas_keeps_the_length_and_roughness_of_its_latest_survey(real_data, rows):
    pavecast.load(real_data / "texas", mapping=EXAMPLES / "texas.toml")
    given = pd.read_csv(real_data / "texas/concrete_condition.csv", low_memory=False).query(
        "EFF_YEAR == 2022"
    )
    given = given[given[["TX_IRI_AVERAGE_SCORE", "TX_DISTRESS_SCORE"]].max(axis=1) > 0]
    lane_miles = given.TX_LENGTH * given.TX_NUMBER_THRU_LANES
    [(sections, lane_m, total)] = rows("""
        select count(*), sum(length_m * lanes), sum(length_m * lanes * iri)
        from core.section join (
            select section_id, max(value) filter (measure = 'iri') as iri
            from core.reading where year(survey_date) = 2022 group by section_id
        ) using (section_id)""")
    assert (sections, round(lane_m / MILE_M, 1)) == (len(given), 1022.7)
    assert total * 63.36 / MILE_M == pytest.approx((lane_miles * given.TX_IRI_AVERAGE_SCORE).sum())


def test_syracuse_has_one_survey_for_a_rating_that_many_files_carry(real_data, rows):
    pytest.importorskip("pyogrio")
    pavecast.load(real_data / "syracuse", mapping=EXAMPLES / "syracuse.toml")
    [(surveys, sections, last)] = rows(
        "select count(*), count(distinct section_id), year(max(survey_date)) from core.survey"
    )
    # Sixteen files, and each street is rated about every other year.
    assert 7 < surveys / sections < 10
    assert last <= 2016
    [(drawn,)] = rows("select count(*) from core.section semi join core.section_line using (section_id)")
    assert drawn > 0.95 * sections
