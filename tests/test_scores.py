"""Folds, scores, intervals and the statistics around them, against independent answers."""

import numpy as np
import pandas as pd
import pytest
from mapie.regression import CrossConformalRegressor
from scipy import stats
from sklearn import metrics
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import PredefinedSplit

from modeling.evaluation.folds import group_folds, splits
from modeling.evaluation.scores import score, score_interval
from modeling.workbench import intervals as conformal
from modeling.workbench.candidates import Candidate, Job
from modeling.workbench.learners import learner_of
from modeling.workbench.regression import regress
from modeling.workbench.screening import screen
from pavecast import PavecastError


@pytest.fixture
def roads():
    random = np.random.default_rng(0)
    section = random.integers(120, size=600)
    origin = pd.Timestamp("2000-01-01") + pd.to_timedelta(random.integers(6000, size=600), "D")
    rows = pd.DataFrame({"section_id": section, "site_id": section // 3, "origin_date": origin})
    x = random.normal(size=600)
    return rows.assign(target_date=origin + pd.Timedelta(days=700), x=x, y=8 + x + random.normal(size=600))


def values(scores):
    return scores.set_index("metric")["value"].to_dict()


def test_scores_match_scikit_learn(roads):
    y, predicted = roads["y"], 8.3 + 0.8 * roads["x"]
    mse = metrics.mean_squared_error(y, predicted)
    assert values(score(y, predicted, parameters=4)) == pytest.approx(
        {
            "r2": metrics.r2_score(y, predicted),
            "mae": metrics.mean_absolute_error(y, predicted),
            "mse": mse,
            "rmse": metrics.root_mean_squared_error(y, predicted),
            "mape": metrics.mean_absolute_percentage_error(y, predicted),
            "explained_variance": metrics.explained_variance_score(y, predicted),
            "squared_correlation": stats.pearsonr(y, predicted).statistic ** 2,
            "wape": (y - predicted).abs().sum() / y.sum(),
            "bias": (predicted - y).mean(),
            "aic": 600 * np.log(mse) + 8,
        }
    )


def test_scores_that_have_no_meaning_are_null():
    assert values(score([0, 2], [1, 3]))["mape"] == 0.5
    assert np.isnan(values(score([0.1] * 3, [0.1, 0.2, 0.3]))["r2"])


def test_the_range_resamples_sites_so_repeated_rows_do_not_narrow_it(roads):
    errors = (roads["y"] - 8).abs().to_numpy()
    expected = stats.bootstrap([errors], np.mean, method="percentile", rng=0).confidence_interval
    found = score(errors.repeat(10), np.zeros(6000), np.arange(600).repeat(10)).set_index("metric").loc["mae"]
    assert (found["lower"], found["upper"]) == pytest.approx(expected, abs=0.015)


def test_interval_scores_by_hand():
    found = score_interval([1, 5, 2, 2], [0, 0, 2, 3], [2, 4, 3, 4], 0.8)
    assert values(found) == pytest.approx({"coverage_80": 0.5, "width_80": 2, "winkler_80": 2 + 10 * 2 / 4})


def test_folds_are_balanced_seeded_and_blind_to_row_order(roads):
    folds = group_folds(roads["site_id"], 5, seed=1)
    assert np.ptp(np.bincount(folds)) < 25
    assert (group_folds(roads["site_id"][::-1], 5, seed=1)[::-1] == folds).all()
    assert (group_folds(roads["site_id"], 5, seed=2) != folds).any()


@pytest.mark.parametrize(("validation", "whole"), [("sites", "site_id"), ("sections", "section_id")])
def test_each_row_is_tested_once_by_a_model_that_never_saw_its_group(roads, validation, whole):
    found = splits(roads, validation)
    assert sorted(np.concatenate([test for _, test in found])) == list(range(600))
    assert not any(set(roads[whole][train]) & set(roads[whole][test]) for train, test in found)


def test_future_tests_other_sites_after_every_training_outcome(roads):
    for train, test in splits(roads, "future"):
        assert roads["target_date"][train].max() < roads["origin_date"][test].min()
        assert not set(roads["site_id"][train]) & set(roads["site_id"][test])


def test_one_site_cannot_be_validated(roads):
    with pytest.raises(PavecastError, match="two sites"):
        splits(roads.assign(site_id=1))


def linear_job(roads):
    return Job(
        Candidate("linear", learner_of(LinearRegression())), roads, *splits(roads)[0], "y", ["x"], "sites", 0
    )


@pytest.mark.parametrize(
    ("method", "variant"), [("jackknife", "base"), ("jackknife+", "plus"), ("minmax",) * 2]
)
def test_intervals_equal_those_of_mapie_fitting_by_site(roads, monkeypatch, method, variant):
    monkeypatch.setattr(conformal, "MAX_CELLS", 10_000)
    job = linear_job(roads)
    train, test = roads.iloc[job.train], roads.iloc[job.test]
    folds = PredefinedSplit(group_folds(train["site_id"], 10, 0))
    mapie = CrossConformalRegressor(LinearRegression(), [0.8, 0.925], method=variant, cv=folds)
    _, expected = mapie.fit_conformalize(train[["x"]], train["y"]).predict_interval(test[["x"]])
    found = conformal.intervals(job, [method], [0.8, 0.925])
    assert list(found.index) == [*job.test, *job.test]
    assert found[["lower", "upper"]].to_numpy() == pytest.approx(
        np.vstack([expected[..., 0], expected[..., 1]])
    )


def test_the_naive_interval_covers_its_own_training_rows(roads):
    job = linear_job(roads)
    found = conformal.intervals(job._replace(test=job.train), ["naive"], [0.9])
    assert roads["y"][job.train].between(found["lower"], found["upper"]).mean() == pytest.approx(
        0.9, abs=0.006
    )


def test_an_interval_is_chosen_without_the_test_rows(roads):
    job = linear_job(roads)
    spoiled = job._replace(rows=roads.assign(y=roads["y"].mask(roads.index.isin(job.test), 1e6)))
    grades = [conformal.choose_intervals(one, ["naive", "minmax"], [0.8, 0.9]) for one in (job, spoiled)]
    assert grades[0].equals(grades[1])


def test_grey_grades_of_a_worked_example():
    # The middle option falls short by 1/4 and 1/2 of the ranges: (0.5/0.75 + 0.5/1) / 2.
    options = pd.DataFrame({"coverage": [0.8, 0.95, 1.0, 0.8], "width": [0.2, 0.4, 0.6, 0.6]})
    assert list(conformal.grey_grades(options, ["coverage"])) == pytest.approx([2 / 3, 7 / 12, 2 / 3, 1 / 3])


def test_regression_matches_scipy_and_sets_aside_useless_inputs(roads):
    inputs = pd.DataFrame({"x": roads["x"] * 1e6, "twin": roads["x"], "constant": 1, "absent": np.nan})
    y = roads["y"] - 0.95 * roads["x"]
    expected = stats.linregress(inputs["x"], y)
    found = regress(inputs, y, pd.Series(0, roads.index), roads["site_id"])
    assert list(found.index) == ["x"]
    assert list(found.loc["x", ["coefficient", "standard_error", "p_value"]]) == pytest.approx(
        [expected.slope, expected.stderr, expected.pvalue], rel=1e-6
    )


def test_repeated_rows_shrink_the_plain_p_value_but_not_that_by_site(roads):
    rows = roads.assign(y=roads["y"] - roads["x"], site_id=roads.index, fold=0)
    once, often = (
        regress(r[["x"]], r["y"], r["fold"], r["site_id"]).iloc[0]
        for r in (rows, pd.concat([rows] * 30, ignore_index=True))
    )
    assert often["p_value"] < once["p_value"] / 5
    assert often["p_value_by_site"] == pytest.approx(once["p_value"], abs=0.05)


def test_screening_finds_curved_links_and_drops_weak_twins(roads):
    random = np.random.default_rng(1)
    rows = roads.assign(curved=random.normal(size=600), idle=random.normal(size=600), flat=1.0)
    rows = rows.assign(y=rows["x"] + rows["curved"] ** 2, twin=2 * rows["idle"])
    found = screen(rows, "y", ["x", "curved", "idle", "twin", "flat"])
    assert abs(found.correlation["curved"]["y"]) < 0.2 < found.information["curved"]
    assert set(found.dropped) in ({"flat", "twin"}, {"flat", "idle"})
