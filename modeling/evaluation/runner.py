"""The one place that records held-out predictions and their scores."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from modeling.evaluation.folds import Split
from modeling.evaluation.models import Model
from modeling.evaluation.quantiles import LEVELS, METHOD, as_lists, bounds, quantile
from modeling.parallel import each
from modeling.store import Recorder

Fitted = TypeVar("Fitted", bound=Model)
# From rows and what a model predicted for them to rows of results.metric. Without a `slice`, that is `all`.
Scorer = Callable[[pd.DataFrame, np.ndarray], pd.DataFrame]

_KEYS = ["section_id", "site_id", "origin_date", "target_date", "origin_value", "surface_type"]


class Fold(NamedTuple):
    """Positions of rows. `shown` are the training rows that this fold scores too, each in one fold only."""

    validation: str
    number: int
    train: np.ndarray
    test: np.ndarray
    shown: np.ndarray

    @property
    def predicted(self) -> np.ndarray:
        return np.r_[self.test, self.shown]


def numbered(splits: Mapping[str, Sequence[Split]], *, score_training: bool = False) -> list[Fold]:
    """The folds of each validation."""
    folds = []
    for validation, parts in splits.items():
        scored = np.arange(0)
        for number, (train, test) in enumerate(parts):
            shown = np.setdiff1d(train, scored) if score_training else np.arange(0)
            scored = np.r_[scored, shown]
            folds.append(Fold(validation, number, train, test, shown))
    return folds


class Runner:
    """Tests models on the same folds of `rows`, and stores the results under the target `label`.

    `outcome` is the column that they predict, where it is ever seen. A row's `row_id` is its position.
    """

    def __init__(
        self, recorder: Recorder, rows: pd.DataFrame, outcome: str | None, label: str, folds: list[Fold]
    ) -> None:
        self.recorder, self.rows, self.outcome, self.label, self.folds = recorder, rows, outcome, label, folds
        self.metrics: list[pd.DataFrame] = []

    def test(self, name: str, fit: Callable[[pd.DataFrame], Fitted], scorer: Scorer, **facts: Any) -> Fitted:
        """Fit and predict each fold, side by side, and record that. Returns the model fitted to all rows."""
        (model, _), *done = each(partial(_fit_and_predict, fit, self.rows), [None, *self.folds], "Fits")
        self.record(name, [predicted for _, predicted in done], scorer, **facts)
        return model

    def record(self, name: str, by_fold: Sequence[np.ndarray], scorer: Scorer, **facts: Any) -> pd.DataFrame:
        """Store and score what a model gave for each fold's `predicted` rows. Returns the test predictions.

        `facts` are columns of results.candidate.
        """
        self.add("candidate", pd.DataFrame({"model": [name]}), **{"baseline": False} | facts)
        stored = []
        for validation in dict.fromkeys(fold.validation for fold in self.folds):
            parts = [
                part for part in zip(self.folds, by_fold, strict=True) if part[0].validation == validation
            ]
            scope = {"model": name, "validation": validation}
            row_id = np.concatenate([fold.test for fold, _ in parts])
            number = np.concatenate([np.full(len(fold.test), fold.number) for fold, _ in parts])
            tested = self.rows.iloc[row_id].assign(row_id=row_id, fold=number).reset_index(drop=True)
            predicted = np.concatenate([values[: len(fold.test)] for fold, values in parts])
            stored.append(self._add_predictions(tested, predicted, scope))
            self._add_metrics(scorer(tested, predicted), scope, "all")
            if len(shown := np.concatenate([fold.shown for fold, _ in parts])):
                recalled = np.concatenate([values[len(fold.test) :] for fold, values in parts])
                self._add_metrics(scorer(self.rows.iloc[shown], recalled), scope, "train")
        return pd.concat(stored or [pd.DataFrame()], ignore_index=True)

    def add(self, table: str, rows: pd.DataFrame, **constants: Any) -> None:
        self.recorder.add(table, rows, target=self.label, **constants)

    def _add_predictions(
        self, tested: pd.DataFrame, predicted: np.ndarray, scope: dict[str, str]
    ) -> pd.DataFrame:
        rows = tested.filter([*_KEYS, "row_id", "fold"]).assign(**scope)
        if self.outcome:
            rows["actual"] = tested[self.outcome]
        if predicted.ndim == 1:
            rows["value"] = predicted
        else:
            rows["value"], rows["quantiles"] = quantile(predicted, 0.5), as_lists(predicted)
            for level in LEVELS:
                lower, upper = (quantile(predicted, end) for end in bounds(level))
                ends = rows[["row_id"]].assign(lower=lower, upper=upper)
                self.add("prediction_interval", ends, method=METHOD, level=level, **scope)
        self.add("prediction", rows)
        return rows

    def _add_metrics(self, metrics: pd.DataFrame, scope: dict[str, str], default_slice: str) -> None:
        self.metrics.append(metrics.assign(**scope, slice=metrics.get("slice", default_slice)))
        self.add("metric", self.metrics[-1])


def _fit_and_predict(
    fit: Callable[[pd.DataFrame], Model], rows: pd.DataFrame, fold: Fold | None
) -> tuple[Any, Any]:
    """Without a fold, the model of all rows. With one, only what its model predicts."""
    if fold is None:
        return fit(rows), None
    return None, fit(rows.iloc[fold.train]).predict(rows.iloc[fold.predicted])
