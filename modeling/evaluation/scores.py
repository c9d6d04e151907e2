"""Scores of predictions and intervals, each with a bootstrap range over sites.

Every score is a function of a few row means, so a bootstrap draw reweights site totals and never
touches the rows.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

DRAWS = 400
RANGE = (0.025, 0.975)

Terms = dict[str, Any]


def score(
    actual: ArrayLike,
    predicted: ArrayLike,
    sites: ArrayLike | None = None,
    *,
    parameters: int | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Columns `metric`, `value`, `lower`, `upper`. The range needs `sites`, and `aic` needs `parameters`.

    `mape` leaves out rows whose actual value is zero. `wape` is total absolute error over total actual value.
    """
    y, p = np.asarray(actual, dtype=float), np.asarray(predicted, dtype=float)
    error, size = p - y, np.abs(y)
    # Centred, so that variances keep their digits when the values are large.
    y, p = y - y.mean(), p - p.mean()
    terms = {
        "error": error,
        "absolute": np.abs(error),
        "squared": error**2,
        "relative": np.divide(np.abs(error), size, out=np.zeros_like(y), where=size > 0),
        "nonzero": size > 0,
        "size": size,
    } | {"y": y, "yy": y * y, "p": p, "pp": p * p, "yp": y * p}

    def formulas(mean: Terms) -> Terms:
        spread = _variance(mean["y"], mean["yy"])
        found = {
            "r2": 1 - mean["squared"] / spread,
            "mae": mean["absolute"],
            "mse": mean["squared"],
            "rmse": np.sqrt(mean["squared"]),
            "mape": mean["relative"] / mean["nonzero"],
            "wape": mean["absolute"] / mean["size"],
            "bias": mean["error"],
            "explained_variance": 1 - (mean["squared"] - mean["error"] ** 2) / spread,
            "squared_correlation": (mean["yp"] - mean["y"] * mean["p"]) ** 2
            / (spread * _variance(mean["p"], mean["pp"])),
        }
        if parameters is not None:
            found["aic"] = len(error) * np.log(mean["squared"]) + 2 * parameters
        return found

    return _summarise(terms, formulas, sites, seed)


def score_interval(
    actual: ArrayLike,
    lower: ArrayLike,
    upper: ArrayLike,
    level: float,
    sites: ArrayLike | None = None,
    *,
    seed: int = 0,
) -> pd.DataFrame:
    """As `score`, with `coverage_90`, `width_90` and `winkler_90` for a level of 0.9."""
    y, low, high = (np.asarray(values, dtype=float) for values in (actual, lower, upper))
    miss = np.maximum(low - y, 0) + np.maximum(y - high, 0)
    terms = {"coverage": miss == 0, "width": high - low, "winkler": high - low + 2 * miss / (1 - level)}
    return _summarise({f"{name}_{100 * level:g}": term for name, term in terms.items()}, dict, sites, seed)


def score_change(before: ArrayLike, after: ArrayLike) -> pd.DataFrame:
    """As `score`, with `rmse_change_pct` from two models' total squared errors at each of the same sites."""
    terms = {"before": np.asarray(before, dtype=float), "after": np.asarray(after, dtype=float)}

    def formulas(mean: Terms) -> Terms:
        return {"rmse_change_pct": np.round(100 * (np.sqrt(mean["after"] / mean["before"]) - 1), 9)}

    return _summarise(terms, formulas, np.arange(len(terms["before"])), 0)


def _variance(mean: Any, mean_square: Any) -> Any:
    """NaN for a constant, whose variance is only rounding error."""
    variance = mean_square - mean**2
    return np.where(variance > 1e-12 * mean_square, variance, np.nan)


def _summarise(
    terms: Terms, formulas: Callable[[Terms], Terms], sites: ArrayLike | None, seed: int
) -> pd.DataFrame:
    codes = np.zeros(len(next(iter(terms.values()))), dtype=int)
    if sites is not None:
        codes, _ = pd.factorize(pd.Series(sites), sort=True, use_na_sentinel=False)
    counts = np.bincount(codes)
    totals = np.stack([counts, *(np.bincount(codes, term) for term in terms.values())])
    n, random = len(counts), np.random.default_rng(seed)
    with np.errstate(all="ignore"):
        draws = [
            totals @ np.bincount(random.integers(n, size=n), minlength=n) for _ in range(DRAWS * (n > 1))
        ]
        sums = np.stack([totals.sum(axis=1), *draws], axis=1)
        found = pd.DataFrame(formulas(dict(zip(terms, sums[1:] / sums[0], strict=True))))
    found = found.where(np.isfinite(found))
    lower, upper = found.iloc[1:].quantile(list(RANGE)).to_numpy()
    return pd.DataFrame(
        {"metric": found.columns, "value": found.iloc[0].to_numpy(), "lower": lower, "upper": upper}
    )
