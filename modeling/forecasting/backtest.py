"""Scoring forecasts of held-out pairs, on all of them and on each slice."""

import numpy as np
import pandas as pd

from modeling.evaluation.quantiles import LEVELS, bounds, quantile
from modeling.evaluation.scores import score, score_interval
from modeling.forecasting.measures import Measure
from modeling.forecasting.states import is_next_survey

SCORES = ["mae", "rmse", "r2", "bias"]


def scores(pairs: pd.DataFrame, predicted: np.ndarray, measure: Measure, seed: int) -> pd.DataFrame:
    """Rows for results.metric. A model that gives quantiles has its intervals scored too."""
    found = []
    for name, inside in _slices(pairs, measure).items():
        actual, sites, values = pairs["target_value"][inside], pairs["site_id"][inside], predicted[inside]
        errors = score(actual, values if values.ndim == 1 else quantile(values, 0.5), sites, seed=seed)
        size = pd.DataFrame({"metric": ["rows", "sites"], "value": [len(actual), sites.nunique()]})
        parts = [errors[errors["metric"].isin(SCORES)], size]
        for level in LEVELS if values.ndim == 2 else ():
            lower, upper = (quantile(values, end) for end in bounds(level))
            parts.append(score_interval(actual, lower, upper, level, sites, seed=seed))
        found.append(pd.concat(parts).assign(slice=name))
    return pd.concat(found, ignore_index=True)


def _slices(pairs: pd.DataFrame, measure: Measure) -> dict[str, np.ndarray]:
    groups = {
        "horizon": pd.cut(
            pairs["horizon_years"], [0, 1, 3, 5, 7, 10], labels=["0-1", "1-3", "3-5", "5-7", "7-10"]
        ),
        "surface": pairs["surface"],
        "survey": pd.Series("next", pairs.index).where(is_next_survey(pairs)),
        "readings": pd.cut(pairs["readings"], [0, 1, np.inf], labels=["1", "2+"]),
        "surface_age": pd.cut(pairs["surface_age_years"], [-1, 5, 15, np.inf], labels=["0-5", "5-15", "15+"]),
    }
    if measure.good is not None and measure.poor is not None:
        # One pair of limits for every surface, so that the slices are bands of the reading.
        start = measure.sign * pairs["origin_value"]
        classes = [start < measure.sign * measure.good, start > measure.sign * measure.poor]
        groups["condition"] = pd.Series(np.select(classes, ["good", "poor"], "fair"))
    slices = {"all": np.ones(len(pairs), dtype=bool)}
    for name, labels in groups.items():
        slices |= {f"{name}={label}": (labels == label).to_numpy() for label in labels.dropna().unique()}
    return slices
