"""Fitting a forecaster to pairs of surveys, and calibrating it on sites that its trees have not seen."""

from typing import Any

import lightgbm as lgb
import numpy as np
import pandas as pd

from modeling.forecasting.features import FEATURES, FINGERPRINTS, OPTIONAL
from modeling.forecasting.forecaster import GRID, Forecaster, lacking, spreads, with_horizon
from modeling.forecasting.measures import Measure
from modeling.workbench.validation import group_folds

MIN_SITES = 10
MIN_PAIRS = 100
FOLDS = 3
KNOTS = (0.25, 1, 2, 3.5, 5, 7.5, 10)
# A section's pairs count for no more than this many, however often it was surveyed.
SECTION_PAIRS = 60
BLUR = 0.15
HIDE = 0.05

TREES = {"verbose": -1, "num_threads": 1, "deterministic": True, "force_col_wise": True, "max_bin": 63}
CENTRE = TREES | {
    "objective": "huber",
    "alpha": 0.27,
    "num_leaves": 16,
    "min_data_in_leaf": 60,
    "feature_fraction": 0.3,
}
SPREAD = TREES | {"objective": "quantile", "learning_rate": 0.12, "num_leaves": 8, "feature_fraction": 0.5}
ROUNDS = 400
SPREAD_ROUNDS = 60
ALPHA = 0.95


def can_calibrate(pairs: pd.DataFrame) -> bool:
    return len(pairs) >= MIN_PAIRS and pairs["site_id"].nunique() >= MIN_SITES


def fit(pairs: pd.DataFrame, measure: Measure, surface: str, seed: int) -> Forecaster:
    """`pairs` has the columns of mart.asphalt_pair."""
    random = np.random.default_rng(seed)
    features = [name for name in FEATURES if name == "origin_value" or pairs[name].nunique() > 1]
    years = pairs["horizon_years"].to_numpy()
    start = measure.wear(pairs["origin_value"])
    change = measure.wear(pairs["target_value"]) - start
    step = float(np.abs(change).mean()) or 1.0
    change /= step

    inputs = with_horizon(pairs[features].to_numpy(np.float32, na_value=np.nan), years)
    disguised = _disguised(inputs, features, random)
    weight = _weights(pairs)
    # An error in wear costs more, in the measure's own unit, where the scale is compressed.
    stretch = np.abs(measure.value(start + 2 * step) - measure.value(start - step)) + 1e-9
    cost = weight * (stretch / stretch.mean()) ** 0.7
    rounds = int(np.clip(pairs["section_id"].nunique() * ROUNDS / 1100, 80, ROUNDS))
    fold = group_folds(pairs["site_id"], FOLDS, seed)
    parts = [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(FOLDS)]

    rows = lgb.Dataset(
        disguised, change, weight=cost / cost.mean(), params=CENTRE, free_raw_data=False
    ).construct()
    held_out = np.empty(len(pairs))
    bare = np.empty((len(pairs), len(OPTIONAL)))
    for train, test in parts:
        trees = lgb.train(
            CENTRE | {"learning_rate": 0.3, "seed": seed}, rows.subset(train.tolist()), rounds // 2
        )
        held_out[test] = trees.predict(inputs[test], num_threads=1)
        for place, group in enumerate(OPTIONAL):
            bare[test, place] = trees.predict(_without(inputs[test], features, group), num_threads=1)
    error = change - held_out

    errors = lgb.Dataset(
        with_horizon(disguised, held_out),
        error,
        weight=weight / weight.mean(),
        params=SPREAD,
        free_raw_data=False,
    ).construct()
    score = np.empty(len(pairs))
    for train, test in parts:
        below, above = spreads(*_sides(errors.subset(train.tolist()), seed), inputs[test], held_out[test])
        score[test] = error[test] / np.where(error[test] < 0, below, above)

    edges = np.unique(np.quantile(start, [0.5, 0.8]))
    band = np.searchsorted(edges, start)
    bands = [band == k if can_calibrate(pairs[band == k]) else band >= 0 for k in range(len(edges) + 1)]
    worsening = measure.sign * (pairs["target_value"] - pairs["origin_value"]).sum() / years.sum()
    below_trees, above_trees = _sides(errors, seed)
    return Forecaster(
        measure=measure,
        surface=surface,
        features=features,
        knots=_knots(pairs),
        step=step,
        least_rate=max(float(worsening), 0) / 4,
        centre=lgb.train(CENTRE | {"learning_rate": 0.15, "seed": seed}, rows, rounds),
        below=below_trees,
        above=above_trees,
        edges=edges.tolist(),
        errors=[_quantiles(score[inside], pairs["section_id"][inside].nunique()) for inside in bands],
        widening=_widening(change, held_out, bare, lacking(pairs, features)),
    )


def _weights(pairs: pd.DataFrame) -> np.ndarray:
    """Pairs of one section, and sections of one site, repeat each other's evidence."""
    weight = np.minimum(SECTION_PAIRS / pairs.groupby("section_id")["section_id"].transform("size"), 1)
    return (weight / np.sqrt(weight.groupby(pairs["site_id"]).transform("sum"))).to_numpy()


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
    settings: dict[str, Any] = SPREAD | {
        "seed": seed,
        "min_data_in_leaf": max(errors.construct().num_data() // 100, 30),
    }
    below, above = (
        lgb.train(settings | {"alpha": alpha}, errors, SPREAD_ROUNDS) for alpha in (1 - ALPHA, ALPHA)
    )
    return below, above


def _quantiles(scores: np.ndarray, sites: int) -> list[float]:
    """Conformal quantiles. Sites, not pairs, are the independent draws, so they set the finite-sample margin."""
    found = np.quantile(scores, np.clip(0.5 + (GRID - 0.5) * (1 + 1 / sites), 0, 1))
    return np.where(GRID < 0.5, np.minimum(found, 0), np.maximum(found, 0) * (GRID > 0.5)).tolist()


def _widening(change: np.ndarray, full: np.ndarray, bare: np.ndarray, lacks: np.ndarray) -> list[float]:
    """How much held-out errors grow when each kind of record is hidden from the rows that have it."""
    found = []
    for place in range(bare.shape[1]):
        has = ~lacks[:, place]
        with_it, without = (np.abs(change - guess)[has].sum() for guess in (full, bare[:, place]))
        found.append(max(float(without / with_it), 1.0) if with_it else 1.0)
    return found


def _knots(pairs: pd.DataFrame) -> list[float]:
    """Knots up to the calibrated horizon: the longest that MIN_SITES sites reach, to the nearest year."""
    reach = pairs.groupby("site_id")["horizon_years"].max().nlargest(MIN_SITES).min()
    horizon = max(round(reach), 1)
    return [*(float(knot) for knot in KNOTS if knot < horizon - 0.5), float(horizon)]
