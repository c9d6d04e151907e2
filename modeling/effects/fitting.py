"""Fitting a response to the evidence on one kind of work, drawn towards a prior as far as the evidence is thin."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import least_squares

from modeling.effects.catalogue import NEW_SURFACES
from modeling.effects.evidence import QUANTILES
from modeling.effects.network import BEST_SHARE, Network
from modeling.effects.response import DOUBT_YEARS, STAGES, USUAL_MM, Response
from modeling.evaluation.quantiles import PROBABILITIES


class Freedom(NamedTuple):
    """How far a network's figure is likely to be from the prior's, and its limits."""

    deviation: float
    least: float | tuple[float, ...] = 0.0
    most: float = np.inf
    # Whether the deviation is in standard deviations of the network's wear.
    in_wear: bool = False


FREEDOMS = {
    "fresh": Freedom(0.7, -np.inf, in_wear=True),
    "removed": Freedom(0.3, most=1),
    "returning": Freedom(0.1),
    "carried": Freedom(0.3, most=1),
    "ageing": Freedom(0.08, in_wear=True),
    "drift": Freedom(0.03, -np.inf, in_wear=True),
}
OF_THICKNESS = {"thick_smooths": Freedom(0.2, most=1), "thick_lasts": Freedom(0.2, most=1)}
# The usual error just after work, in standard deviations of the network's wear, and the years in which it doubles.
USUAL_ERROR, ERROR_DOUBLES_YEARS = 0.4, 8
# The surveys of one piece of work miss together. They count as so many independent ones.
SURVEYS_PER_PIECE = 3
# The absolute error aims at the median. It is rounded within this share of the usual error, so that it has a slope.
ROUNDING = 0.1
# The search starts this many deviations clear of the limits, where work that does nothing would give it no slope.
START_CLEAR = 0.1
# More rows than this slow the fit and no longer change it.
MOST_ROWS = 6_000
# Work on roads worse than this share of those treated is beyond the records.
TREATED_SHARE = 0.95
# A kind's own errors have half the say in its doubt with this many sites.
HALF_TRUSTED_SITES = 8
# Work that removes less than this is weak whatever its class.
WEAK_REMOVAL = 0.25
# Weak work gets no credit for a gain of under so many standard errors, and full credit from so many.
UNPROVEN, PROVEN = 1.5, 3.0
# A gain is measured against a forecast, which may itself be off by this share of the wear that it expects.
FORECAST_ERROR = 0.15
# It is off by this share of the network's standard deviation even where it expects no wear.
LEAST_FORECAST_ERROR = 0.02
RESAMPLES = 200
# With fewer sites than this, pieces of work are resampled instead, and what they show is doubled.
FEWEST_SITES = 5


def fit(
    rows: pd.DataFrame, prior: Response, network: Network, work_class: str, leeway: float = 1.0
) -> Response:
    """`rows` are from `evidence`. `leeway` multiplies how far the figures may be from the prior's."""
    rows = _thinned(rows)
    prior = replace(
        prior,
        # Nothing of the old road outlives a rebuild.
        worst=np.inf if work_class == "rebuild" else float(rows["start"].quantile(TREATED_SHARE)),
        best=min(network.best, float(rows.loc[rows["years"] < STAGES[1], "wear"].quantile(BEST_SHARE))),
    )
    response = _likeliest(rows, replace(prior, trust=1.0), network, _freedoms(work_class, network), leeway)
    response = replace(response, doubt=_doubt(rows, response))
    if work_class not in NEW_SURFACES or response.removed < WEAK_REMOVAL:
        return replace(response, trust=_trust(rows, response, network))
    return response


def expected(rows: pd.DataFrame, response: Response) -> np.ndarray:
    """The median wear with the work, for each row of evidence."""
    return response.median(*_inputs(rows))


def resampled_errors(rows: pd.DataFrame, response: Response, parts: list[np.ndarray]) -> np.ndarray:
    """[part, RESAMPLES]: how the median error of each part of the rows moves when whole sites are drawn anew."""
    enough = rows["site_id"].nunique() >= FEWEST_SITES
    group, groups = pd.factorize(rows["site_id" if enough else "piece"])
    draws = np.random.default_rng(0).exponential(size=(RESAMPLES, len(groups)))
    error, weight = rows["wear"].to_numpy() - expected(rows, response), _weights(rows)
    moves = np.zeros((len(parts), RESAMPLES))
    for move, part in zip(moves, parts, strict=True):
        if part.any():
            move[:] = _quantile(error[part], weight[part] * draws[:, group[part]], 0.5)
            move -= np.median(move)
    return moves if enough else 2 * moves


def usual_thickness(rows: pd.DataFrame) -> float | None:
    known = rows.drop_duplicates("piece")["thickness_mm"].dropna()
    return float(known.median()) if len(known) else None


def _thinned(rows: pd.DataFrame) -> pd.DataFrame:
    """Every piece of work stays, with a random share of its surveys."""
    return rows if len(rows) <= MOST_ROWS else rows.sample(MOST_ROWS, random_state=0)


def _inputs(rows: pd.DataFrame) -> list[np.ndarray]:
    rows = rows.fillna({"thickness_mm": usual_thickness(rows) or USUAL_MM})
    return [rows[name].to_numpy(float) for name in ("without", "start", "years", "thickness_mm", "years_ago")]


def _weights(rows: pd.DataFrame) -> np.ndarray:
    """One contract paves a whole site, so a site counts as the square root of its pieces of work."""
    share = rows["weight"] / rows.groupby("piece")["weight"].transform("sum")
    return (
        SURVEYS_PER_PIECE * share / np.sqrt(rows.groupby("site_id")["piece"].transform("nunique"))
    ).to_numpy()


def _freedoms(work_class: str, network: Network) -> dict[str, Freedom]:
    """The figures that the evidence may move."""
    freedoms = FREEDOMS | (OF_THICKNESS if work_class == "overlay" else {})
    if work_class in (*NEW_SURFACES, "unknown"):
        return freedoms
    # Under a seal the old road wears on. If each one took a share off all later wear, a few would end it for good.
    slowing = FREEDOMS["ageing"]._replace(least=(-network.rate, -network.rate, 0))
    return {name: freedoms[name] for name in ("fresh", "removed", "returning")} | {"ageing": slowing}


def _likeliest(
    rows: pd.DataFrame, prior: Response, network: Network, freedoms: dict[str, Freedom], leeway: float
) -> Response:
    inputs, wear, weight = _inputs(rows), rows["wear"].to_numpy(), _weights(rows)
    usual_error = USUAL_ERROR * network.spread * (1 + rows["years"].to_numpy() / ERROR_DOUBLES_YEARS)
    columns = [np.broadcast_arrays(np.ravel(getattr(prior, name)), *free) for name, free in freedoms.items()]
    sizes = [len(column[0]) for column in columns]
    centre, deviation, least, most, in_wear = np.hstack(columns)
    deviation = leeway * deviation * np.where(in_wear, network.spread, 1)

    def response(figures: np.ndarray) -> Response:
        parts = np.split(figures, np.cumsum(sizes)[:-1])
        fields: dict[str, Any] = {
            name: part.tolist() if len(part) > 1 else part.item()
            for name, part in zip(freedoms, parts, strict=True)
        }
        return replace(prior, **fields)

    def misfit(figures: np.ndarray) -> np.ndarray:
        error = (wear - response(figures).median(*inputs)) / usual_error
        loss = weight * (np.hypot(error, ROUNDING) - ROUNDING)
        return np.concatenate([np.sign(error) * np.sqrt(2 * loss), (figures - centre) / deviation])

    start = np.clip(centre, least + START_CLEAR * deviation, most - START_CLEAR * deviation)
    found = least_squares(misfit, start, bounds=(least, most), x_scale=deviation, ftol=1e-4, max_nfev=30)
    return response(found.x)


def _doubt(rows: pd.DataFrame, response: Response) -> list[list[float]]:
    """What each quantile needs, beyond the old road's spread, to leave the right share of readings outside it."""
    years, thickness = _inputs(rows)[2:4]
    error, weight = rows["wear"].to_numpy() - expected(rows, response), _weights(rows)
    kept = (rows[QUANTILES].to_numpy() - rows[["without"]].to_numpy()) * response.kept(years, thickness)[
        :, None
    ]
    outward = np.maximum(error[:, None] * np.sign(PROBABILITIES - 0.5), 0)
    needed = np.sqrt(np.maximum(outward**2 - kept**2, 0))
    doubt = np.array(response.doubt)
    stage = np.abs(years[:, None] - DOUBT_YEARS).argmin(axis=1)
    for place in range(len(DOUBT_YEARS)):
        if not (inside := stage == place).any():
            continue
        own = [
            _quantile(needed[inside, column], weight[inside], max(probability, 1 - probability))
            for column, probability in enumerate(PROBABILITIES)
        ]
        sites = rows.loc[inside, "site_id"].nunique()
        doubt[:, place] += sites / (sites + HALF_TRUSTED_SITES) * (np.array(own) - doubt[:, place])
    # It grows with time, and away from the median.
    doubt, middle = np.maximum.accumulate(doubt, axis=1), len(PROBABILITIES) // 2
    for side in (doubt[middle::-1], doubt[middle:]):
        side[:] = np.maximum.accumulate(side)
    return doubt.tolist()


def _trust(rows: pd.DataFrame, response: Response, network: Network) -> float:
    """A plan would buy any gain that a cheap treatment shows by chance, so one that could be chance counts for none."""
    early = rows["years"].to_numpy() <= STAGES[2]
    if not early.any():
        return 0.0
    rows, weight = rows[early], _weights(rows)[early]
    gain = np.average(rows["without"] - expected(rows, response), weights=weight)
    chance = resampled_errors(rows, response, [np.ones(len(rows), dtype=bool)]).std()
    forecast = FORECAST_ERROR * network.rate * (1 + np.average(rows["years"], weights=weight))
    forecast = max(forecast, LEAST_FORECAST_ERROR * network.spread)
    return float(np.clip((gain / np.hypot(chance, forecast) - UNPROVEN) / (PROVEN - UNPROVEN), 0, 1))


def _quantile(values: np.ndarray, weights: np.ndarray, probability: float) -> np.ndarray:
    """The weighted quantile, for each set of weights along the last axis."""
    order = np.argsort(values)
    total = np.cumsum(weights[..., order], axis=-1)
    return values[order][(total < probability * total[..., -1:]).sum(axis=-1)]
