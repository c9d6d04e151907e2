"""The S-curve as a scikit-learn regressor."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin

from modeling.curves import design
from modeling.curves.design import FAMILY, ORDERED
from modeling.curves.solver import Problem, remaining
from warehouse.errors import PavecastError

UNKNOWN = "unknown"
COLUMNS = ["age_years", *FAMILY]
MOST_LEVELS = {"functional_class": 30, "pavement_type": 4, "climate_zone": 30}


class SCurve(RegressorMixin, BaseEstimator):
    """start + (end - start) * (1 - exp(-beta1 * age ** beta2)), by constrained least squares.

    beta1 follows the treatment; log beta2 adds the effects of the group (class, type and traffic) and the
    climate zone. A curve never improves with age, and is no better after a lighter treatment or, from age 1,
    under heavier traffic.

    X has `age_years` and any of the FAMILY columns; an array has all of COLUMNS, in order. `end` is the worst
    reading unless given. `start` is fitted unless given, and is no better than `best`, the measure's bound,
    or else than the best reading. Where none of these tells which way is worse, the readings' trend does.

    A level with fewer than `min_rows` rows borrows a similar one's parameters. With `pooling` above 0, all
    levels keep their own and are drawn together with that strength instead.
    """

    def __init__(
        self,
        start: float | None = None,
        end: float | None = None,
        min_rows: int = 30,
        pooling: float = 0.0,
        best: float | None = None,
    ) -> None:
        self.start = start
        self.end = end
        self.min_rows = min_rows
        self.pooling = pooling
        self.best = best

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        age, labels = _read(X)
        y = np.asarray(y, dtype=float)
        weight = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight, dtype=float)
        used = np.isfinite(age + y) & (weight > 0)
        if not used.any():
            raise PavecastError("No row has both an age and a reading, so there is no curve to fit.")
        age, y, weight, labels = age[used], y[used], weight[used], [column[used] for column in labels]
        self.typical_age_ = float(np.median(age))
        self._learn_levels(labels)
        shape = tuple(map(len, self.levels_))
        places = np.ravel_multi_index(self._codes(labels), shape)
        counts = np.bincount(places, minlength=np.prod(shape)).reshape(shape)
        best, self.end_ = self._extremes(age, y)
        span = self.end_ - best or 1.0
        rows = (age, (self.end_ - y) / span, weight / weight.mean())
        starts = (0.0 if self.start is None else 1.0, 1.0)

        # One curve through all the rows is where the families start from, and what pooling draws them to.
        whole = Problem(*rows, np.zeros(len(y), dtype=int), np.eye(3)[:, None], np.zeros((3, 3)))
        (beta1, log_beta2, start), loss = whole.solve(
            np.array([0.01, 0, 1]), np.array([0, -np.inf, starts[0]]), np.array([np.inf, np.inf, starts[1]])
        )
        plan = design.build(counts, 0 if self.pooling else self.min_rows)
        present, family = np.unique(places, return_inverse=True)
        group, zone, treatment = np.unravel_index(present, (np.prod(shape[:3]), *shape[3:]))
        size = len(plan.is_step)
        maps = np.zeros((3, len(present), size + 1))
        maps[:2, :, :size] = plan.treatment[treatment], plan.group[group] + plan.zone[zone]
        maps[2, :, size] = 1
        shrunk = design.departures(plan, shape, max(beta1, 1e-9))
        penalty = np.pad(self.pooling * loss / len(y) * shrunk.T @ shrunk, (0, 1))
        first = np.where(plan.group.any(axis=0) & ~plan.is_step, log_beta2, 0.0)
        first[0] = beta1
        found, _ = Problem(*rows, family, maps, penalty).solve(
            np.append(first, start),
            np.append(np.where(plan.is_step, 0, -np.inf), starts[0]),
            np.append(np.full(size, np.inf), starts[1]),
        )
        self.start_ = float(self.end_ - span * found[size])
        self.beta1_ = plan.treatment @ found[:size]
        self.group_effect_ = (plan.group @ found[:size]).reshape(shape[:3])
        self.zone_effect_ = plan.zone @ found[:size]
        return self

    def predict(self, X: Any) -> np.ndarray:
        """A missing age counts as the median one, and a label new to the model as the commonest."""
        age, labels = _read(X)
        left, _ = remaining(*self._betas(labels), np.nan_to_num(age, nan=self.typical_age_))
        return self.end_ - (self.end_ - self.start_) * left

    def curves(self, families: pd.DataFrame) -> pd.DataFrame:
        """The families, each with its `start_value`, `end_value`, `beta1` and `beta2`."""
        beta1, log_beta2 = self._betas(_read(families.assign(age_years=0))[1])
        beta2 = np.exp(np.minimum(log_beta2, 3))
        return families.assign(start_value=self.start_, end_value=self.end_, beta1=beta1, beta2=beta2)

    def _learn_levels(self, labels: list[pd.Categorical]) -> None:
        self.levels_, self.commonest_ = [], []
        for name, column in zip(FAMILY, labels, strict=True):
            seen = column.value_counts().loc[lambda rows: rows > 0]
            levels = ORDERED.get(name) or sorted(seen.index)
            if len(levels) > MOST_LEVELS.get(name, len(levels)):
                raise PavecastError(f"{name} has over {MOST_LEVELS[name]} values. Merge them into classes.")
            self.levels_.append(list(levels))
            self.commonest_.append(int(seen.reindex(levels, fill_value=0).argmax()))

    def _codes(self, labels: list[pd.Categorical]) -> list[np.ndarray]:
        codes = []
        for column, levels, commonest in zip(labels, self.levels_, self.commonest_, strict=True):
            places = pd.Index(levels).get_indexer(column.categories)
            codes.append(np.where(places < 0, commonest, places)[column.codes])
        return codes

    def _betas(self, labels: list[pd.Categorical]) -> tuple[np.ndarray, np.ndarray]:
        *group, zone, treatment = self._codes(labels)
        return self.beta1_[treatment], self.group_effect_[tuple(group)] + self.zone_effect_[zone]

    def _extremes(self, age: np.ndarray, y: np.ndarray) -> tuple[float, float]:
        """The best possible start, and the end."""
        best = self.best if self.start is None else self.start
        if best is not None:
            trend = y.mean() - best
        else:
            trend = (age - age.mean()) @ y if self.end is None else self.end - y.mean()
        first, last = (y.min(), y.max()) if trend >= 0 else (y.max(), y.min())
        return float(first if best is None else best), float(last if self.end is None else self.end)


def _read(X: Any) -> tuple[np.ndarray, list[pd.Categorical]]:
    rows = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X, columns=COLUMNS)
    if "age_years" not in rows:
        raise PavecastError("The S-curve needs a feature named age_years. See mart.family_survey.")
    if unread := [name for name in rows if name not in COLUMNS]:
        raise PavecastError(f"The S-curve cannot use {unread}. Its features are {', '.join(COLUMNS)}.")
    age = rows.age_years.to_numpy(dtype=float, na_value=np.nan)
    if (age < 0).any():
        raise PavecastError("age_years cannot be negative. Count it from the latest treatment.")
    labels = []
    for name in FAMILY:
        codes, found = pd.factorize(rows[name]) if name in rows else (np.full(len(rows), -1), [])
        words = [*map(str, found), UNKNOWN]
        if name in ORDERED and (strays := set(words) - {*ORDERED[name], UNKNOWN}):
            raise PavecastError(f"{name} cannot be {min(strays)!r}. Use {', '.join(ORDERED[name])}.")
        labels.append(pd.Categorical(words)[codes])
    return age, labels
