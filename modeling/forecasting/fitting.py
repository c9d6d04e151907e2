"""Fitting a forecaster to pairs of surveys, and calibrating it on sites that its trees have not seen."""

from itertools import product
from typing import Any

import lightgbm as lgb
import numpy as np
import pandas as pd

from modeling.evaluation.folds import PAST_SHARE, splits
from modeling.forecasting import baselines, calibration
from modeling.forecasting.features import CALENDAR, OPTIONAL
from modeling.forecasting.forecaster import counts_wheel_paths
from modeling.forecasting.lessons import Lessons, prepare
from modeling.forecasting.measures import Measure
from modeling.forecasting.trees import Blend, TreeForecaster, lacking, spreads, with_horizon
from modeling.forecasting.years import is_in_service

FOLDS = 3
# The spreads' trees are too small to overfit much, so two folds do.
SPREAD_FOLDS = 2
TREES: dict[str, Any] = {
    "verbose": -1,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "max_bin": 63,
}
# With so small an alpha, the Huber loss aims at the median and converges faster than the absolute loss.
CENTRE = TREES | {"objective": "huber", "alpha": 0.4, "num_leaves": 20, "learning_rate": 0.14}
SPREAD = TREES | {"objective": "quantile", "num_leaves": 6, "learning_rate": 0.18, "feature_fraction": 0.5}
SPREAD_ROUNDS = 70
# Each of those trees sees this many rows at most, drawn anew every few trees.
SPREAD_ROWS = 12_000
# The median's trees grow in number with the sections, within these limits, and each sees about this many inputs.
SECTIONS_PER_TREE, FEWEST_TREES, MOST_TREES = 3.2, 90, 340
INPUTS_PER_TREE = 22
# An error in wear costs more, in the measure's own unit, where the scale is compressed. Weighting by that cost in
# full would leave too few rows that count, so it is raised to this power.
COST_POWER = 0.7
# The weights that a baseline can get in the blend.
BLEND_WEIGHTS = np.arange(6) / 5
# What the trials on unseen sites and in unseen years count for. A network in service forecasts unseen years.
TRIAL_WEIGHTS = [1, 3]
# So many origins stand for the network when the fitted trees are read.
SAMPLE = 600


def fit(pairs: pd.DataFrame, measure: Measure, surface: str, seed: int) -> TreeForecaster:
    """`pairs` has the columns of marts.training_pairs."""
    pairs = pairs.sort_values(["section_id", "origin_date", "target_date"], ignore_index=True)
    lessons = prepare(pairs, measure, surface, np.random.default_rng(seed))
    centre = _Centre(lessons, seed)

    guess, widening = _guess_unseen_sites(lessons, centre, seed)
    blend = _blend(lessons, centre, guess, baselines.Baselines.fit(pairs, measure), is_in_service(pairs))
    if blend:
        guess += blend.shift(lessons.pairs, lessons.years, guess * lessons.step, measure) / lessons.step
    below, above, scores = _fit_spreads(lessons, guess, seed)

    knots, edges = calibration.knots_of(lessons.pairs), np.unique(np.quantile(lessons.start, [0.5, 0.8]))
    band = np.searchsorted(edges, lessons.start)
    forecaster = TreeForecaster(
        measure=measure,
        surface=surface,
        knots=knots,
        horizon=calibration.horizon_of(pairs),
        in_wheel_paths=counts_wheel_paths(pairs, measure, surface),
        features=lessons.features,
        step=lessons.first_step,
        step_growth=lessons.step_growth,
        centre=centre.fit(),
        below=below,
        above=above,
        blend=blend,
        edges=edges.tolist(),
        errors=calibration.error_quantiles(lessons.pairs, scores, band, len(edges) + 1, knots),
        widening=widening,
    )
    sample = pairs.iloc[:: len(pairs) // SAMPLE + 1]
    forecaster.sparse_spreads = calibration.sparse_spreads(forecaster, sample)
    forecaster.least_rate = _usual_late_rate(forecaster, sample)
    return forecaster


class _Centre:
    """Trees for the median change. A small network gets fewer trees and smaller leaves."""

    def __init__(self, lessons: Lessons, seed: int) -> None:
        sections = lessons.pairs["section_id"].nunique()
        self._rounds = int(np.clip(sections / SECTIONS_PER_TREE, FEWEST_TREES, MOST_TREES))
        self._settings: dict[str, Any] = CENTRE | {
            "seed": seed,
            "min_data_in_leaf": int(np.clip(len(lessons.pairs) / 100, 10, 60)),
            "feature_fraction": min(INPUTS_PER_TREE / len(lessons.features), 1),
        }
        value, step = lessons.measure.value, lessons.step.mean()
        cost = np.abs(value(lessons.start + 2 * step) - value(lessons.start - step)) + 1e-9
        weight = lessons.weight * cost**COST_POWER
        self._rows = lgb.Dataset(
            lessons.disguised, lessons.change, weight=weight / weight.mean(), params=self._settings
        ).construct()

    def fit(self) -> lgb.Booster:
        return lgb.train(self._settings, self._rows, self._rounds)

    def fit_quickly(self, rows: np.ndarray) -> lgb.Booster:
        """Half as many trees, learning twice as fast, from these rows alone."""
        settings = self._settings | {"learning_rate": 2 * self._settings["learning_rate"]}
        return lgb.train(settings, self._rows.subset(rows.tolist()), self._rounds // 2)


def _guess_unseen_sites(lessons: Lessons, centre: _Centre, seed: int) -> tuple[np.ndarray, list[float]]:
    """Each row's change by trees that never saw its site, and how much lacking each kind of record costs them."""
    inputs = lessons.inputs
    guess, bare = np.empty(len(inputs)), np.empty((len(inputs), len(OPTIONAL)))
    probed = np.arange(len(inputs)) % 5 == 0
    for train, test in splits(lessons.pairs, "sites", FOLDS, seed):
        trees, some = centre.fit_quickly(train), test[probed[test]]
        guess[test] = trees.predict(inputs[test], num_threads=1)
        for place, group in enumerate(OPTIONAL if len(some) else []):
            bare[some, place] = trees.predict(lessons.without(inputs[some], group), num_threads=1)
    change, lacks = lessons.change[probed], lacking(lessons.pairs[probed], lessons.features)
    return guess, calibration.widening(change - guess[probed], change[:, None] - bare[probed], lacks)


def _blend(
    lessons: Lessons, centre: _Centre, guess: np.ndarray, simple: baselines.Baselines, in_service: bool
) -> Blend | None:
    """Two trials at the next survey: unseen sites, and unseen years. If a baseline wins either, the best blend."""
    pairs = lessons.pairs
    real = ~pairs["drawn"].to_numpy()
    next_survey = np.flatnonzero(pairs["is_next_survey"])
    trials = [(next_survey, guess[next_survey])]
    cutoff = pairs["origin_date"].iloc[next_survey].quantile(PAST_SHARE, interpolation="lower")
    past = np.flatnonzero(real & (pairs["target_date"] < cutoff))
    if in_service and len(past) >= calibration.MIN_PAIRS:
        later = next_survey[pairs["origin_date"].iloc[next_survey] >= cutoff]
        trees = centre.fit_quickly(past)
        trials.append((later, np.asarray(trees.predict(lessons.inputs[later], num_threads=1))))

    choices = np.array([w for w in product(BLEND_WEIGHTS, repeat=len(baselines.NAMES)) if sum(w) < 1.01])
    errors = np.array([_errors_of_blends(lessons, simple, choices, *trial) for trial in trials])
    if errors[:, choices.max(axis=1) == 1].min() > 1:
        return None
    # The weights were chosen on all of these, so they hold for all but the longest gaps.
    gap = float(np.quantile(lessons.years[next_survey], 0.9))
    best = np.average(errors, axis=0, weights=TRIAL_WEIGHTS[: len(trials)]).argmin()
    return Blend(choices[best].tolist(), gap, simple.yearly_change)


def _errors_of_blends(
    lessons: Lessons, simple: baselines.Baselines, choices: np.ndarray, rows: np.ndarray, guess: np.ndarray
) -> np.ndarray:
    """The mean absolute error on these rows with each choice of weights, over that with the first: the trees alone."""
    pairs, change = lessons.pairs.iloc[rows], (guess * lessons.step[rows])[:, None]
    blended = change + (simple.changes(pairs, lessons.years[rows]) - change) @ choices.T
    values = lessons.measure.value(lessons.start[rows, None] + blended)
    errors = np.abs(values - pairs[["reading"]].to_numpy()).mean(axis=0) + 1e-12
    return errors / errors[0]


def _fit_spreads(
    lessons: Lessons, guess: np.ndarray, seed: int
) -> tuple[lgb.Booster, lgb.Booster, np.ndarray]:
    """Trees for how far outcomes fall below and above the guess, and each error over its held-out spread."""
    error = lessons.change + lessons.luck - guess
    # Most long pairs are drawn. The real, short ones tell better which roads are hard to forecast.
    weight = lessons.weight / (1 + lessons.years)
    inputs = with_horizon(lessons.without(lessons.disguised, CALENDAR), guess)
    errors = lgb.Dataset(inputs, error, weight=weight / weight.mean(), params=SPREAD).construct()
    scores = np.empty(len(error))
    for train, test in splits(lessons.pairs, "sites", SPREAD_FOLDS, seed):
        below, above = spreads(
            *_sides(errors.subset(train.tolist()), seed), lessons.inputs[test], guess[test]
        )
        scores[test] = error[test] / np.where(error[test] < 0, below, above)
    return *_sides(errors, seed), scores


def _sides(errors: lgb.Dataset, seed: int) -> tuple[lgb.Booster, lgb.Booster]:
    rows = errors.construct().num_data()
    settings = SPREAD | {
        "seed": seed,
        "min_data_in_leaf": max(min(rows, SPREAD_ROWS) // 50, 30),
        "bagging_fraction": min(SPREAD_ROWS / rows, 1),
        "bagging_freq": 5,
    }
    below, above = (lgb.train(settings | {"alpha": alpha}, errors, SPREAD_ROUNDS) for alpha in (0.05, 0.95))
    return below, above


def _usual_late_rate(forecaster: TreeForecaster, origins: pd.DataFrame) -> float:
    """The typical road's yearly worsening in years 6 to 10. An old surface is not expected to do better."""
    curves, rows = forecaster.curves(origins, np.array([0.5])), np.arange(len(origins))
    fifth, tenth = (curves.at(rows, np.full(len(rows), years)) for years in (5, 10))
    return float(np.median(forecaster.measure.sign * (tenth - fifth))) / 5
