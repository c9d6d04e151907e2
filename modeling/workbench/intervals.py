"""Conformal intervals through MAPIE, and grey relational analysis to choose among them.

The jackknife leaves out one row at a time. Here K folds of whole sites stand in for that: a row left out
alone has twins in training, and its residual would promise too much for a new site.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from mapie.regression import CrossConformalRegressor, SplitConformalRegressor
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.model_selection import PredefinedSplit

from modeling.evaluation.folds import group_folds, groups_of
from modeling.parallel import each
from modeling.workbench.candidates import Job
from modeling.workbench.models import fit
from warehouse.errors import PavecastError

METHODS = {"naive": None, "jackknife": "base", "jackknife+": "plus", "minmax": "minmax"}
FOLDS = 10
STAND_IN = f"In the jackknife, jackknife+ and minmax intervals, {FOLDS} folds stand in for leave-one-out."
# More residuals than this would not move a quantile, and would make the cost quadratic.
MAX_RESIDUALS = 4000
# MAPIE builds matrices of training rows by test rows. Batches keep each to this many cells.
MAX_CELLS = 2_000_000


def check_intervals(methods: Sequence[str], levels: Sequence[float]) -> None:
    if unknown := [method for method in methods if method not in METHODS]:
        raise PavecastError(f"There is no interval method {unknown[0]!r}. Choose from {', '.join(METHODS)}.")
    if not levels or not all(0 < level < 1 for level in levels):
        raise PavecastError("A level is a share between 0 and 1. Give one such as 0.9.")


def intervals(job: Job, methods: Sequence[str], levels: Sequence[float], folds: int = FOLDS) -> pd.DataFrame:
    """`method`, `level`, `lower` and `upper` for each of the job's test rows, indexed by its position."""
    train = job.rows.iloc[job.train]
    if len(train) <= max(max(1 / level, 1 / (1 - level)) for level in levels):
        raise PavecastError(f"{len(train)} training rows are too few for these levels. Load more data.")
    fold_of = group_folds(groups_of(train, job.validation), folds, job.seed)
    if not fold_of.any():
        raise PavecastError("Intervals need at least two sites to train on. Load more data.")
    left_out = [-1] if set(methods) == {"naive"} else [*range(fold_of.max() + 1), -1]
    known = _Known(np.array(each(partial(_predict_without, job, fold_of), left_out)), fold_of)

    sample = np.random.default_rng(job.seed).permutation(len(train))[:MAX_RESIDUALS]
    sample = np.union1d(sample, np.unique(fold_of, return_index=True)[1])
    x, y = sample[:, None], train[job.target].to_numpy(dtype=float)[sample]
    later = np.arange(len(train), len(train) + len(job.test))[:, None]
    batches = np.array_split(later, min(len(job.test), 1 + len(x) * len(job.test) // MAX_CELLS))
    found, levels = [], list(dict.fromkeys(levels))
    for method in dict.fromkeys(methods):
        if variant := METHODS[method]:
            mapie = CrossConformalRegressor(
                known, levels, method=variant, cv=PredefinedSplit(fold_of[sample])
            )
            mapie.fit_conformalize(x, y)
            bounds = [mapie.predict_interval(batch, aggregate_point_predictions=None)[1] for batch in batches]
        else:
            naive = SplitConformalRegressor(known.fit(x, y), levels).conformalize(x, y)
            bounds = [naive.predict_interval(later)[1]]
        for level, (lower, upper) in zip(levels, np.concatenate(bounds).T, strict=True):
            found.append(
                pd.DataFrame({"method": method, "level": level, "lower": lower, "upper": upper}, job.test)
            )
    return pd.concat(found)


def choose_intervals(job: Job, methods: Sequence[str], levels: Sequence[float]) -> pd.Series:
    """Grey grades by method and level, from coverage and width on a fifth of the job's training rows."""
    held = group_folds(groups_of(job.rows.iloc[job.train], job.validation), 5, job.seed) == 0
    bounds = intervals(job._replace(train=job.train[~held], test=job.train[held]), methods, levels)
    actual = job.rows[job.target].to_numpy(dtype=float)[bounds.index]
    bounds["coverage"] = (bounds["lower"] <= actual) & (actual <= bounds["upper"])
    bounds["width"] = bounds["upper"] - bounds["lower"]
    return grey_grades(bounds.groupby(["method", "level"])[["coverage", "width"]].mean(), ["coverage"])


def grey_grades(
    options: pd.DataFrame, larger_is_better: Sequence[str], distinguishing: float = 0.5
) -> pd.Series:
    """The grey relational grade of each row over its columns: 1 if best on all, 1/3 if worst on all."""
    costs = options * [-1 if name in larger_is_better else 1 for name in options]
    shortfall = ((costs - costs.min()) / (costs.max() - costs.min())).fillna(0)
    return (distinguishing / (shortfall + distinguishing)).mean(axis=1)


def _predict_without(job: Job, fold_of: np.ndarray, fold: int) -> np.ndarray:
    model = fit(
        job.candidate.learner, job.rows.iloc[job.train[fold_of != fold]], job.target, job.features, job.seed
    )
    return model.predict(job.rows.iloc[np.r_[job.train, job.test]])


class _Known(RegressorMixin, BaseEstimator):
    """Answers MAPIE from predictions already made, so that all methods share one set of fits.

    Its one input is a row's position. `predictions` has a line for each fold left out, then one for none.
    """

    def __init__(self, predictions: np.ndarray, fold_of: np.ndarray) -> None:
        self.predictions, self.fold_of = predictions, fold_of

    def fit(self, x: np.ndarray, y: Any) -> "_Known":
        absent = np.setdiff1d(self.fold_of, self.fold_of[x[:, 0]])
        self.line_ = self.predictions[absent[0] if len(absent) else -1]
        self.fitted_, self.n_features_in_ = True, 1
        return self

    def predict(self, x: np.ndarray) -> np.ndarray:
        return self.line_[x[:, 0].astype(int)]
