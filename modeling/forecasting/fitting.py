"""Fitting a forecaster to pairs of surveys, and calibrating it on sites that its trees have not seen."""

from typing import Any

import lightgbm as lgb
import numpy as np
import pandas as pd

from modeling.evaluation.folds import splits
from modeling.forecasting import calibration
from modeling.forecasting.features import BY_SURFACE, CALENDAR, FINGERPRINTS, OPTIONAL
from modeling.forecasting.forecaster import Forecaster, lacking, spreads, with_horizon
from modeling.forecasting.measures import Measure

FOLDS = 4
# A section's pairs count for no more than this many, however often it was surveyed.
SECTION_PAIRS = 200
# The noise added to a fingerprint's rank, as a share of all ranks.
BLUR = 0.15
# The share of training rows from which each kind of optional record is hidden.
HIDE = 0.05

TREES: dict[str, Any] = {
    "verbose": -1,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "max_bin": 63,
}
# With so small an alpha, the Huber loss aims at the median and converges faster than the absolute loss.
CENTRE = TREES | {"objective": "huber", "alpha": 0.27, "num_leaves": 16, "learning_rate": 0.1}
SPREAD = TREES | {"objective": "quantile", "num_leaves": 6, "learning_rate": 0.15, "feature_fraction": 0.5}
SPREAD_ROUNDS = 40


def fit(pairs: pd.DataFrame, measure: Measure, surface: str, seed: int) -> Forecaster:
    """`pairs` has the columns of mart.survey_pair."""
    twins = (measure.name, f"{measure.name}_trend")
    features = [name for name in BY_SURFACE[surface] if name not in twins and pairs[name].nunique() > 1] or [
        "origin_value"
    ]
    inputs = with_horizon(
        pairs[features].to_numpy(np.float32, na_value=np.nan), pairs["horizon_years"].to_numpy()
    )
    random = np.random.default_rng(seed)
    disguised = _disguised(inputs, features, random)
    # Trees learn which years were hard on all roads. No forecast can know that, so the intervals must not.
    dated = np.isin([*features, ""], CALENDAR)
    undated = np.where(dated, inputs[random.permutation(len(inputs))], inputs)
    start = measure.wear(pairs["origin_value"])
    change = measure.wear(pairs["target_value"]) - start
    step = float(np.abs(change).mean()) or 1.0
    change /= step

    weight = _weights(pairs)
    # An error in wear costs more, in the measure's own unit, where the scale is compressed.
    cost = weight * (np.abs(measure.value(start + 2 * step) - measure.value(start - step)) + 1e-9) ** 0.7
    settings, rounds = _centre_settings(pairs, features, seed)
    changes = lgb.Dataset(disguised, change, weight=cost / cost.mean(), params=settings).construct()
    folds = splits(pairs, "sites", FOLDS, seed)

    guess = np.empty(len(pairs))
    # For some of the rows, the guess again without each kind of optional record.
    bare, probed = np.empty((len(pairs), len(OPTIONAL))), np.arange(len(pairs)) % 5 == 0
    for train, test in folds:
        quick = settings | {"learning_rate": 2 * settings["learning_rate"]}
        trees = lgb.train(quick, changes.subset(train.tolist()), rounds // 2)
        guess[test], some = trees.predict(undated[test], num_threads=1), test[probed[test]]
        for place, group in enumerate(OPTIONAL if len(some) else []):
            bare[some, place] = trees.predict(_without(undated[some], features, group), num_threads=1)
    error = change - guess

    errors = lgb.Dataset(
        with_horizon(_without(disguised, features, CALENDAR), guess),
        error,
        weight=weight / weight.mean(),
        params=SPREAD,
    ).construct()
    scores = np.empty(len(pairs))
    for train, test in folds:
        below, above = spreads(*_sides(errors.subset(train.tolist()), seed), inputs[test], guess[test])
        scores[test] = error[test] / np.where(error[test] < 0, below, above)

    knots, edges = calibration.knots_of(pairs), np.unique(np.quantile(start, [0.5, 0.8]))
    rate = measure.sign * (pairs["target_value"] - pairs["origin_value"]).sum() / pairs["horizon_years"].sum()
    below_trees, above_trees = _sides(errors, seed)
    forecaster = Forecaster(
        measure=measure,
        surface=surface,
        features=features,
        knots=knots,
        step=step,
        least_rate=max(float(rate), 0) / 4,
        centre=lgb.train(settings, changes, rounds),
        below=below_trees,
        above=above_trees,
        edges=edges.tolist(),
        errors=calibration.error_quantiles(
            pairs, scores, np.searchsorted(edges, start), len(edges) + 1, knots
        ),
        widening=calibration.widening(
            error[probed], change[probed, None] - bare[probed], lacking(pairs[probed], features)
        ),
    )
    forecaster.sparse_spreads = calibration.sparse_spreads(forecaster, pairs.iloc[:: len(pairs) // 600 + 1])
    return forecaster


def _centre_settings(pairs: pd.DataFrame, features: list[str], seed: int) -> tuple[dict[str, Any], int]:
    """A small network gets fewer trees and smaller leaves. Each tree sees about 22 inputs."""
    own = {
        "seed": seed,
        "min_data_in_leaf": int(np.clip(len(pairs) / 100, 10, 60)),
        "feature_fraction": min(22 / len(features), 1),
    }
    return CENTRE | own, int(np.clip(pairs["section_id"].nunique() / 2.2, 120, 500))


def _weights(pairs: pd.DataFrame) -> np.ndarray:
    """Pairs of one section, and sections of one site, repeat each other's evidence."""
    weight = np.minimum(SECTION_PAIRS / pairs.groupby("section_id")["section_id"].transform("size"), 1)
    return (weight / weight.groupby(pairs["site_id"]).transform("sum") ** 0.35).to_numpy()


def _disguised(inputs: np.ndarray, features: list[str], random: np.random.Generator) -> np.ndarray:
    """Training rows with their site's fingerprints blurred, and now and then a kind of record hidden.

    Hiding teaches the trees what to do for a section that lacks it.
    """
    inputs = inputs.copy()
    for place in (place for place, name in enumerate(features) if name in FINGERPRINTS):
        known = ~np.isnan(inputs[:, place])
        values = inputs[known, place]
        ordered = np.sort(values)
        rank = (np.searchsorted(ordered, values) + np.searchsorted(ordered, values, side="right")) / 2
        rank += random.normal(0, BLUR * len(values), len(values))
        inputs[known, place] = ordered[np.clip(rank, 0, len(values) - 1).astype(int)]
    for group in OPTIONAL:
        hidden = random.random(len(inputs)) < HIDE
        inputs[hidden] = _without(inputs[hidden], features, group)
    return inputs


def _without(inputs: np.ndarray, features: list[str], group: list[str]) -> np.ndarray:
    return np.where(np.isin([*features, ""], group), np.float32("nan"), inputs)


def _sides(errors: lgb.Dataset, seed: int) -> tuple[lgb.Booster, lgb.Booster]:
    settings = SPREAD | {"seed": seed, "min_data_in_leaf": max(errors.construct().num_data() // 50, 30)}
    below, above = (lgb.train(settings | {"alpha": alpha}, errors, SPREAD_ROUNDS) for alpha in (0.05, 0.95))
    return below, above
