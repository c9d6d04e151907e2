import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.model_selection import cross_val_score

import pavecast
from modeling.evaluation.folds import splits
from modeling.workbench.learners import LEARNERS, Learner
from modeling.workbench.samplers import grid
from modeling.workbench.tuning import SEARCHES, Search, Tuner
from pavecast import PavecastError


class Bowl(RegressorMixin, BaseEstimator):
    """Its error is the distance of its settings from (0.3, 0.8)."""

    def __init__(self, a=0.0, b=0.0):
        self.a, self.b = a, b

    def fit(self, x, y):
        return self

    def predict(self, x):
        return np.full(len(x), np.hypot(self.a - 0.3, self.b - 0.8))


BOWL = Learner("bowl", Bowl(), space=dict.fromkeys("ab", FloatDistribution(0, 1)))
FLAT = pd.DataFrame({"site_id": range(30), "x": 1.0, "y": 0.0})


def tune(method, trials, seed=0):
    return Tuner(BOWL, FLAT, "y", ["x"], seed=seed).tune(Search(method, trials))


@pytest.mark.parametrize("method", SEARCHES)
def test_each_search_nears_the_optimum_and_repeats_itself(method):
    tuned = tune(method, 25)
    assert tuned.learner.params == pytest.approx({"a": 0.3, "b": 0.8}, abs=0.16)
    assert tuned.score == pytest.approx(
        np.hypot(tuned.learner.params["a"] - 0.3, tuned.learner.params["b"] - 0.8) ** 2
    )
    assert set(tuned.trials["state"]) == {"complete", "pruned"}
    assert list(tune(method, 25).trials["params"]) == list(tuned.trials["params"])


def test_the_gaussian_process_beats_random_draws():
    guided, blind = (
        np.mean([tune(method, 16, seed).score for seed in range(4)]) for method in ("bayesian", "random")
    )
    assert guided < blind / 3


def test_a_narrow_grid_stays_near_the_random_best_and_never_loses_to_it():
    random, narrow = tune("random", 9), tune("narrow_grid", 9)
    tried = pd.DataFrame(map(json.loads, narrow.trials["params"]))
    assert (tried - pd.Series(random.learner.params)).abs().max().max() == pytest.approx(0.15)
    assert narrow.score < random.score


def test_a_grid_is_factorial_and_within_its_budget():
    space = {"depth": IntDistribution(1, 3), "kind": CategoricalDistribution(["a", "b"])}
    assert grid(space, 100) == [{"depth": depth, "kind": kind} for depth in (1, 2, 3) for kind in "ab"]
    assert len(grid(space, 5)) == 4


def noise(rows=300):
    random = np.random.default_rng(3)
    return pd.DataFrame(random.normal(size=(rows, 5)), columns=[*"abcdy"]).assign(
        site_id=np.arange(rows) // 5
    )


def test_a_draft_forest_estimates_the_error_of_the_whole_one():
    rows, features = noise(600), [*"abcd"]
    whole = ExtraTreesRegressor(100, random_state=1)
    expected = -cross_val_score(
        whole, rows[features], rows["y"], cv=splits(rows, folds=3), scoring="neg_mean_squared_error"
    )
    forest = replace(LEARNERS["extra_trees"], params={"n_estimators": 100}, space={})
    # Ten trees alone would err about 10% more. Each estimate is noisy, so several are averaged.
    drafts = [Tuner(forest, rows, "y", features, seed=seed).tune(Search()).score for seed in range(6)]
    assert np.mean(drafts) == pytest.approx(expected.mean(), rel=0.03)


def test_pure_noise_scores_no_better_than_chance_under_every_search(db, rows):
    found = pavecast.experiment(
        noise(), "y", [*"abcd"], learners=["knn", "lightgbm"], search=SEARCHES, trials=4, folds=3, screen=True
    )
    scores = found.tables["results.score"].set_index("model").drop("mean")
    assert len(scores) == 2 * len(SEARCHES)
    assert scores["r2"].max() < 0.02
    assert scores["train_r2"].max() > 0.2
    assert rows("select count(distinct (model, fold)) from results.trial") == [(10 * 4,)]


class Brittle(Bowl):
    """It cannot be fitted near its best setting."""

    def fit(self, x, y):
        if self.a < 0.5:
            raise ValueError("diverged")
        return self


def test_a_setting_that_fails_is_recorded_and_never_chosen():
    brittle = replace(BOWL, estimator=Brittle(b=0.8), space={"a": CategoricalDistribution([0.3, 0.6, 0.9])})
    rows = FLAT.assign(y=np.tile([-5.0, 5.0], 15))
    tuned = Tuner(brittle, rows, "y", ["x"]).tune(Search("grid"))
    assert tuned.learner.params["a"] > 0.5
    assert tuned.trials["state"][0] == "fail" and np.isnan(tuned.trials["score"][0])
    with pytest.raises(PavecastError, match="diverged"):
        Tuner(replace(brittle, space={}), rows, "y", ["x"]).tune(Search("grid"))
