"""Ratings, shares and remaining life, on curves whose answers can be worked out by hand."""

import numpy as np
import pytest

import pavecast
from modeling.forecasting.forecaster import PROBABILITIES
from pavecast import PavecastError


@pytest.fixture
def curve(insert):
    """Store a forecast that is uniform within `spread` of a straight line."""
    measures = set()

    def store(section, measure, start, rate, spread=0.0, origin="2020-01-01"):
        if measure not in measures:
            measures.add(measure)
            insert(
                "results.run",
                "run_id, kind, target, parent_run_id, settings, started_at",
                (f"t-{measure}", "train", measure, None, '{"horizon_years": 10.0}', "2021-01-01"),
                (f"f-{measure}", "forecast", measure, f"t-{measure}", "{}", "2021-01-02"),
            )
        knots = np.array([0, 10, 50])
        quantiles = start + rate * knots[:, None] + spread * (2 * PROBABILITIES - 1)
        insert(
            "results.curve",
            "run_id, section_id, target, origin_date, knots, quantiles",
            (f"f-{measure}", section, measure, origin, knots.tolist(), quantiles.ravel().tolist()),
        )

    return store


def test_sql_and_python_keep_quantiles_at_the_same_probabilities(rows):
    assert rows("from results.probability") == [(PROBABILITIES.tolist(),)]


def test_federal_ratings_round_first(curve):
    cases = {
        ("cracking", 4.4): "Good", ("cracking", 4.6): "Fair", ("cracking", 20.4): "Fair", ("cracking", 20.6): "Poor",
        ("rutting", 4.9): "Good", ("rutting", 5.0): "Fair", ("rutting", 10.2): "Fair", ("rutting", 10.3): "Poor",
        ("iri", 1.49): "Good", ("iri", 1.5): "Fair", ("iri", 2.68): "Fair", ("iri", 2.69): "Poor",
    }  # fmt: skip
    for measure, value in cases:
        curve(f"{measure} {value}", measure, value, 0)
    found = pavecast.ratings().query("year == 2025").set_index("section_id")["rating"]
    assert found.to_dict() == {f"{measure} {value}": rating for (measure, value), rating in cases.items()}


def test_overall_needs_three_good_or_two_poor(curve):
    sections = {
        "good": (1, 2, 0),
        "one fair": (2, 2, 0),
        "one poor": (3, 2, 0),
        "two poor": (3, 12, 0),
        "partial": (3, 12),
    }
    for section, values in sections.items():
        for measure, value in zip(("iri", "rutting", "cracking"), values, strict=False):
            curve(section, measure, value, 0)
    # Each of these is Poor with a probability of one half.
    for measure, edge in {"iri": 170 / 63.36, "rutting": 10.287, "cracking": 20.5}.items():
        curve("even odds", measure, edge + 0.001, 0, spread=1)
    found = pavecast.ratings(measure="overall").query("year == 2020").set_index("section_id")
    assert found["rating"].drop("even odds").to_dict() == {
        "good": "Good",
        "one fair": "Fair",
        "one poor": "Fair",
        "two poor": "Poor",
    }
    assert found["probability_poor"]["even odds"] == pytest.approx(0.5, abs=0.01)


def test_shares_weigh_lane_length_and_count_what_they_leave_out(curve, insert):
    insert(
        "agency.section", "section_id, length_m, lanes", ("a", 1000, 3), ("b", 1000, None), ("old", 9000, 1)
    )
    curve("a", "iri", 2.0, 0.1, spread=1)
    curve("b", "iri", 1.0, 0, origin="2018-01-01")
    curve("old", "iri", 5.0, 0, origin="2005-01-01")
    shares = pavecast.shares(base_year=2021, years=4, good={"iri": 2.0}, poor={"iri": 3.0})
    assert list(shares["year"]) == [2021, 2022, 2023, 2024, 2025]
    # In 2025, a is uniform from 1.5 to 3.5 and has three quarters of the lanes.
    last = shares.iloc[-1][["good", "fair", "poor", "lane_km", "sections", "sections_left_out"]]
    assert list(last) == pytest.approx([0.25 * 0.75 + 0.25, 0.5 * 0.75, 0.25 * 0.75, 4, 2, 1], abs=1e-3)


def test_remaining_life_counts_from_the_base_date_and_names_what_governs(curve):
    curve("a", "iri", 2.0, 0.1, spread=0.5)
    curve("a", "rutting", 4.287, 1)
    curve("failed", "iri", 4.0, 0.1)
    curve("lasting", "iri", 1.0, 0)
    life = pavecast.remaining_life(base_date="2022-01-01", poor={"iri": 3.0}).set_index("section_id")
    # Rutting gets there in 6 years; IRI in 10, or in 5.5 at its 95th percentile.
    assert list(life.loc["a", ["years", "years_lower", "years_upper"]]) == pytest.approx(
        [4, 3.5, 4], abs=0.01
    )
    assert life["governing_measure"]["a"] == "rutting"
    assert life["years"]["failed"] == 0
    assert np.isnan(life["years"]["lasting"])
    alone = pavecast.remaining_life(
        base_date="2022-01-01", measure="iri", units="us", poor={"iri": 3 * 63.36}
    )
    assert alone.set_index("section_id")["years"]["a"] == pytest.approx(8, abs=0.01)


def test_questions_without_an_answer_are_refused(curve):
    curve("a", "iri", 2.0, 0.1)
    with pytest.raises(PavecastError, match="worse than its Poor limit"):
        pavecast.shares(poor={"iri": 1.0})
    with pytest.raises(PavecastError, match="pavecast train rutting"):
        pavecast.shares(measure="rutting")
    with pytest.raises(PavecastError, match="5 years up to 2040"):
        pavecast.shares(base_year=2040)


def test_ratings_read_the_same_curve_as_the_forecast(trained_db):
    gaps = pavecast.sql(
        """select count(*) as n, max(abs(f.value - r.value)) as value, max(abs(f.upper - r.upper)) as upper
        from results.forecast as f join results.rating as r
            on (f.section_id, f.measure, year(f.date)) = (r.section_id, r.measure, r.year)""",
        trained_db,
    ).iloc[0]
    assert gaps["n"] == len(pavecast.sql("from results.forecast", trained_db))
    assert max(gaps["value"], gaps["upper"]) < 1e-3


def test_probabilities_of_poor_are_calibrated_on_unseen_sites(trained_db):
    bins = pavecast.sql("from results.poor_calibration where validation = 'sites'", trained_db)
    assert np.average((bins["predicted"] - bins["observed"]).abs(), weights=bins["pairs"]) < 0.03
