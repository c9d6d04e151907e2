"""Predicting pairs that a forecaster has not seen, and scoring it beside the last value."""

import numpy as np
import pandas as pd

from modeling.forecasting.forecaster import PROBABILITIES, Forecaster, bounds
from modeling.forecasting.measures import Measure
from modeling.workbench.metrics import score, score_interval

MODEL = "lightgbm"
BASELINE = "last_value"
LEVELS = (0.8, 0.9, 0.95)
SCORES = ["mae", "rmse", "r2", "bias"]


def predict_pairs(forecaster: Forecaster, pairs: pd.DataFrame) -> np.ndarray:
    """values[pair, PROBABILITIES], read off the same curves that forecasts use."""
    key = ["section_id", "origin_date"]
    origin = pairs.groupby(key, sort=False).ngroup().to_numpy()
    curves = forecaster.curves(pairs.drop_duplicates(key), PROBABILITIES)
    return curves.at(origin, pairs["horizon_years"].to_numpy())


def quantile(values: np.ndarray, probability: float) -> np.ndarray:
    return values[:, np.flatnonzero(np.isclose(PROBABILITIES, probability))[0]]


def scores(pairs: pd.DataFrame, values: np.ndarray, measure: Measure, seed: int) -> pd.DataFrame:
    """Rows for results.metric: both models, on all pairs and on each slice of them."""
    found = []
    for name, inside in _slices(pairs, measure).items():
        actual, sites = pairs["target_value"][inside], pairs["site_id"][inside]
        guesses = {MODEL: quantile(values[inside], 0.5), BASELINE: pairs["origin_value"][inside]}
        size = pd.DataFrame({"metric": ["rows", "sites"], "value": [len(actual), sites.nunique()]})
        for model, guess in guesses.items():
            errors = score(actual, guess, sites, seed=seed)
            found += [
                part.assign(model=model, slice=name) for part in (errors[errors["metric"].isin(SCORES)], size)
            ]
        for level in LEVELS:
            lower, upper = (quantile(values[inside], end) for end in bounds(level))
            found.append(
                score_interval(actual, lower, upper, level, sites, seed=seed).assign(model=MODEL, slice=name)
            )
    return pd.concat(found, ignore_index=True)


def _slices(pairs: pd.DataFrame, measure: Measure) -> dict[str, np.ndarray]:
    groups = {
        "horizon": pd.cut(
            pairs["horizon_years"], [0, 1, 3, 5, 7, 10], labels=["0-1", "1-3", "3-5", "5-7", "7-10"]
        ),
        "readings": pd.cut(pairs["readings"], [0, 1, np.inf], labels=["1", "2+"]),
        "surface_age": pd.cut(pairs["surface_age_years"], [-1, 5, 15, np.inf], labels=["0-5", "5-15", "15+"]),
    }
    if measure.good is not None and measure.poor is not None:
        start = measure.sign * pairs["origin_value"]
        classes = [start < measure.sign * measure.good, start > measure.sign * measure.poor]
        groups["condition"] = pd.Series(np.select(classes, ["good", "poor"], "fair"))
    slices = {"all": np.ones(len(pairs), dtype=bool)}
    for name, labels in groups.items():
        slices |= {f"{name}={label}": (labels == label).to_numpy() for label in labels.dropna().unique()}
    return slices
