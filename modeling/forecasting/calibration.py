"""Turning errors on held-out sites into the quantiles of a forecast."""

import numpy as np
import pandas as pd

from modeling.forecasting.trees import GRID, TreeForecaster

MIN_SITES = 10
MIN_PAIRS = 100
# A band of condition or horizon is calibrated by itself only with this many sites.
CELL_SITES = 30
# Up to this horizon, real pairs are many and repairs have hardly sifted them, so they alone calibrate.
REAL_PAIRS_YEARS = 3
KNOTS = (0.25, 1, 2, 3, 5, 7, 10)


def can_calibrate(pairs: pd.DataFrame) -> bool:
    return len(pairs) >= MIN_PAIRS and pairs["site_id"].nunique() >= MIN_SITES


def horizon_of(pairs: pd.DataFrame) -> float:
    """The calibrated horizon: the longest that MIN_SITES sites have."""
    return float(max(round(pairs.groupby("site_id")["horizon_years"].max().nlargest(MIN_SITES).min()), 1))


def knots_of(pairs: pd.DataFrame) -> list[float]:
    """KNOTS, each moved to the nearest horizon that is common. Between those the trees have learned nothing."""
    quarters = (pairs["horizon_years"] * 4).round() / 4
    sites = pairs["site_id"].groupby(quarters).nunique()
    # Longest first, so that it wins a tie.
    common = sites.index[(sites >= MIN_SITES) | sites.index.isin(sites.nlargest(2).index)].to_numpy()[::-1]
    nearest = {float(common[np.abs(common - knot).argmin()]) for knot in KNOTS}
    return sorted(nearest if len(nearest) > 1 else map(float, common))


def error_quantiles(
    pairs: pd.DataFrame, scores: np.ndarray, band: np.ndarray, bands: int, knots: list[float]
) -> list[list[list[float]]]:
    """[band, knot, GRID]: conformal quantiles of the scores of that band, from the knot before to the one after.

    Far ahead, changes are so skewed that the trees overshoot the median. There its own quantile corrects it too.
    """
    years = pairs["horizon_years"].to_numpy()
    site, section = (pd.factorize(pairs[name])[0] for name in ("site_id", "section_id"))
    longest_real = years[~pairs["drawn"]].max()
    limits = [0, *knots, np.inf]

    def cell(inside: np.ndarray, place: int) -> list[float]:
        near = (years >= limits[place]) & (years <= limits[place + 2])
        if knots[place] <= min(REAL_PAIRS_YEARS, longest_real):
            near &= ~pairs["drawn"].to_numpy()
        choices = (rows for rows in (inside & near, near) if len(np.unique(site[rows])) >= CELL_SITES)
        rows = next(choices, np.ones_like(near))
        # Pairs of one section are not independent draws, so sections set the finite-sample margin.
        margin = 1 + 1 / len(np.unique(section[rows]))
        found = np.quantile(scores[rows], np.clip(0.5 + (GRID - 0.5) * margin, 0, 1))
        if knots[place] <= REAL_PAIRS_YEARS:
            side = np.sign(GRID - 0.5)
            found = side * np.maximum(side * found, 0)
        return found.round(4).tolist()

    return [[cell(band == number, place) for place in range(len(knots))] for number in range(bands)]


def widening(full: np.ndarray, bare: np.ndarray, lacks: np.ndarray) -> list[float]:
    """How much errors grow, from `full` to each column of `bare`, when a kind of record that a row has is hidden."""
    with_it, without = ((np.abs(errors) * ~lacks).sum(axis=0) for errors in (full[:, None], bare))
    return np.maximum(without / np.maximum(with_it, 1e-9), 1).tolist()


def sparse_spreads(forecaster: TreeForecaster, origins: pd.DataFrame) -> list[list[list[float]]]:
    """The spreads that only a tenth of the sections in each band of condition exceed.

    Trees take a section with no history and no records for a new road, the easiest kind. It may be any kind.
    """
    spreads, band = forecaster.read(origins)[:, :, 1:], forecaster.bands(origins)
    bands = (spreads[band == number] for number in range(len(forecaster.edges) + 1))
    return [np.quantile(inside if len(inside) else spreads, 0.9, axis=0).tolist() for inside in bands]
