"""A fitted model: an estimator with the encoding, imputing and scaling learned from its training rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from modeling.workbench.learners import Inputs, Learner
from warehouse.errors import PavecastError

# Rarer values of a text column share the all-zero code, so that an id cannot blow up the matrix.
MAX_CATEGORIES = 50
# A column of this name weighs the training rows.
WEIGHT = "sample_weight"


@dataclass(frozen=True)
class Encoder:
    """Turns named columns into a matrix. It holds only lists and numbers, so it is stored as JSON."""

    features: list[str]
    categories: dict[str, list[str]]
    fill: list[float] | None = None
    centre: list[float] | None = None
    spread: list[float] | None = None

    @classmethod
    def learn(cls, rows: pd.DataFrame, features: Sequence[str], inputs: Inputs) -> "Encoder":
        names = list(features)
        categories = {
            name: sorted(rows[name].astype("str").value_counts().index[:MAX_CATEGORIES])
            for name in names
            if not pd.api.types.is_numeric_dtype(rows[name])
        }
        if inputs in ("frame", "encoded"):
            return cls(names, categories)
        matrix = cls(names, categories).apply(rows)
        fill = np.nanmedian(np.where(np.isnan(matrix).all(axis=0), 0, matrix), axis=0)
        if inputs == "imputed":
            return cls(names, categories, fill.tolist())
        matrix = np.where(np.isnan(matrix), fill, matrix)
        # A rare category divided by its tiny spread would dominate every distance.
        measured = np.array([owner not in categories for owner in cls(names, categories).owners])
        spread = np.where(measured & (np.ptp(matrix, axis=0) > 0), matrix.std(axis=0), 1)
        return cls(names, categories, fill.tolist(), matrix.mean(axis=0).tolist(), spread.tolist())

    @property
    def owners(self) -> list[str]:
        """The feature behind each column of the matrix."""
        return [name for name in self.features for _ in self.categories.get(name, [name])]

    def apply(self, rows: pd.DataFrame) -> np.ndarray:
        blocks = []
        for name in self.features:
            if name in self.categories:
                known = self.categories[name]
                blocks.append(
                    pd.Index(known).get_indexer(rows[name].astype("str"))[:, None] == np.arange(len(known))
                )
            else:
                blocks.append(rows[name].to_numpy(dtype=float, na_value=np.nan)[:, None])
        matrix = np.hstack(blocks, dtype=float)
        matrix = np.where(np.isfinite(matrix), matrix, np.nan if self.fill is None else self.fill)
        return matrix if self.spread is None else (matrix - np.asarray(self.centre)) / self.spread


@dataclass(frozen=True)
class Model:
    learner: Learner
    encoder: Encoder
    estimator: Any
    target_centre: float = 0.0
    target_spread: float = 1.0

    def predict(self, rows: pd.DataFrame) -> np.ndarray:
        return self.predict_inputs(inputs_of(self.learner, self.encoder, rows))

    def predict_inputs(self, inputs: Any) -> np.ndarray:
        # LightGBM's wrapper invents column names and then warns that a matrix lacks them.
        predictor = getattr(self.estimator, "booster_", self.estimator)
        options = {"num_threads": 1} if self.learner.name == "lightgbm" else {}
        predicted = np.asarray(predictor.predict(inputs, **options), dtype=float).ravel()
        return predicted * self.target_spread + self.target_centre


def fit(learner: Learner, rows: pd.DataFrame, target: str, features: Sequence[str], seed: int = 0) -> Model:
    encoder = Encoder.learn(rows, features, learner.inputs)
    return fit_inputs(learner, encoder, inputs_of(learner, encoder, rows), rows, target, seed)


def fit_inputs(
    learner: Learner, encoder: Encoder, inputs: Any, rows: pd.DataFrame, target: str, seed: int
) -> Model:
    """`fit` for rows that are already encoded, as a search fits the same rows many times."""
    if learner.max_rows and len(rows) > learner.max_rows:
        raise PavecastError(
            f"{learner.name} takes at most {learner.max_rows:,} rows, and got {len(rows):,}. "
            "Use fewer rows, or a learner such as lightgbm."
        )
    y = rows[target].to_numpy(dtype=float)
    centre, spread = (float(y.mean()), float(y.std()) or 1.0) if learner.scale_target else (0.0, 1.0)
    weights = {WEIGHT: rows[WEIGHT].to_numpy(dtype=float)} if WEIGHT in rows else {}
    try:
        estimator = learner.build(seed)
        if learner.name == "knn":
            estimator.set_params(n_neighbors=min(estimator.n_neighbors, len(y)))
        if learner.name == "catboost":
            estimator.set_params(allow_const_label=True)
        estimator.fit(inputs, (y - centre) / spread, **weights)
    except PavecastError:
        raise
    except Exception as error:
        raise PavecastError(
            f"{learner.name} could not be fitted: {error}. Check its settings and rows."
        ) from error
    return Model(learner, encoder, estimator, centre, spread)


def inputs_of(learner: Learner, encoder: Encoder, rows: pd.DataFrame) -> Any:
    return rows[encoder.features] if learner.inputs == "frame" else encoder.apply(rows)
