"""Screening features by mutual information with the target and correlation with each other."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.feature_selection import mutual_info_regression

REDUNDANT = 0.8
# Fewer readings than this say nothing about information or correlation.
MIN_READINGS = 10
MAX_ROWS = 10_000


class Screening(NamedTuple):
    """`correlation` is Pearson's, among the numeric features and the target. `dropped` gives the reasons."""

    information: pd.Series
    correlation: pd.DataFrame
    dropped: dict[str, str]

    def findings(self) -> pd.DataFrame:
        """As rows of results.finding."""
        information = self.information.rename_axis("item").reset_index(name="value")
        correlation = self.correlation.stack().rename_axis(["item", "detail"]).reset_index(name="value")
        parts = [
            information.assign(topic="mutual information", quantity="nats"),
            correlation.assign(topic="correlation", quantity="pearson"),
            pd.DataFrame(self.dropped.items(), columns=["item", "note"]).assign(topic="screened out"),
        ]
        return pd.concat([part for part in parts if len(part)])


def screen(rows: pd.DataFrame, target: str, features: Sequence[str], seed: int = 0) -> Screening:
    """Drop constants, and any feature of below-median information that mirrors a more informative one."""
    dropped = {name: "does not vary" for name in features if rows[name].nunique() < 2}
    varying = [name for name in features if name not in dropped]
    rows = rows.sample(MAX_ROWS, random_state=seed) if len(rows) > MAX_ROWS else rows
    information = pd.Series(
        {name: _information(rows[name], rows[target], seed) for name in varying}, dtype=float
    )
    information = information.sort_values(ascending=False, kind="stable")
    correlation = rows[[*varying, target]].corr(numeric_only=True, min_periods=MIN_READINGS)
    kept: list[str] = []
    for name in information.index.intersection(correlation.index, sort=False):
        twins = [other for other in kept if abs(correlation[name][other]) >= REDUNDANT]
        if twins and information[name] < information.median():
            dropped[name] = f"mirrors {twins[0]}"
        else:
            kept.append(name)
    return Screening(information, correlation, dropped)


def _information(feature: pd.Series, target: pd.Series, seed: int) -> float:
    """In nats, from the rows that have the feature, discounted by the share that lack it."""
    numeric = pd.api.types.is_numeric_dtype(feature)
    values = feature.to_numpy(dtype=float, na_value=np.nan) if numeric else pd.factorize(feature)[0]
    known = np.isfinite(values) & feature.notna().to_numpy()
    if known.sum() < MIN_READINGS or not (numeric or feature[known].duplicated().any()):
        return 0.0
    [nats] = mutual_info_regression(
        values[known, None], target[known], discrete_features=not numeric, random_state=seed
    )
    return float(nats * known.mean())
