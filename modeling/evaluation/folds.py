"""Dividing rows into training and test parts."""

import heapq
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from warehouse.errors import PavecastError

VALIDATIONS = ("sites", "future", "sections", "rows")
# The share of rows that start before the day on which `future` turns from training to testing.
PAST_SHARE = 2 / 3


class Split(NamedTuple):
    """Positions of one fold's rows."""

    train: np.ndarray
    test: np.ndarray


def group_folds(groups: ArrayLike, folds: int, seed: int) -> np.ndarray:
    """A fold number for each row. Groups stay whole, folds get similar row counts, row order is irrelevant.

    With fewer groups than folds, each group is a fold.
    """
    codes, _ = pd.factorize(pd.Series(groups), sort=True, use_na_sentinel=False)
    sizes = np.bincount(codes)
    # Placing large groups first balances the folds; the jitter lets the seed matter.
    order = np.argsort(-sizes * np.random.default_rng(seed).uniform(0.25, 1, len(sizes)))
    loads = [(0, fold) for fold in range(folds)]
    fold_of = np.empty(len(sizes), dtype=np.int32)
    for group, size in zip(order.tolist(), sizes[order].tolist(), strict=True):
        load, fold_of[group] = loads[0]
        heapq.heapreplace(loads, (load + size, loads[0][1]))
    return fold_of[codes]


def groups_of(rows: pd.DataFrame, validation: str) -> ArrayLike:
    """What a validation keeps whole."""
    if validation not in VALIDATIONS:
        raise PavecastError(f"There is no validation {validation!r}. Choose from {', '.join(VALIDATIONS)}.")
    if validation == "rows":
        return np.arange(len(rows))
    return rows["section_id" if validation == "sections" else "site_id"]


def splits(rows: pd.DataFrame, validation: str = "sites", folds: int = 5, seed: int = 0) -> list[Split]:
    """Folds in which no row is tested twice. `rows` has `site_id`, `section_id` and, for `future`, dates.

    `future` trains on outcomes known by a cut-off day (`target_date`), and tests other sites' rows that
    start after it (`origin_date` where there is one, else `target_date`).
    """
    fold_of = group_folds(groups_of(rows, validation), folds, seed)
    past = later = np.ones(len(rows), dtype=bool)
    if validation == "future":
        if "target_date" not in rows:
            raise PavecastError("Validation `future` needs a date for each row, in a column target_date.")
        starts = pd.to_datetime(rows.get("origin_date", rows["target_date"]))
        cutoff = starts.quantile(PAST_SHARE, interpolation="lower")
        past, later = (pd.to_datetime(rows["target_date"]) < cutoff).to_numpy(), (starts >= cutoff).to_numpy()
    found = [
        Split(np.flatnonzero((fold_of != fold) & past), np.flatnonzero((fold_of == fold) & later))
        for fold in range(folds)
    ]
    found = [split for split in found if len(split.train) and len(split.test)]
    if not found:
        needs = {"future": "sites, with earlier and later surveys"}.get(validation, validation)
        raise PavecastError(f"Validation `{validation}` needs at least two {needs}. Load more data.")
    return found
