"""Completing the records that repairs cut short.

Agencies repair the roads that wear fastest, so the long records are those of the roads that lasted. Here every record
that ends early is carried on with the later surveys of a stand-in: a road that was in the same state and was left
alone. Where the stand-in's record ends too, another takes over. What repairs hid is then in the training data,
whatever the agency's habits, as long as it chose its repairs by what its surveys showed.
"""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from modeling.forecasting.measures import Measure
from modeling.forecasting.states import Origins, is_next_survey, states

# Records are completed up to this many years from each origin, as far as mart.pair reaches.
YEARS = 10
# A stand-in is drawn from this many nearest roads.
NEIGHBOURS = 20
# How much a gap in condition, in rate of wear and in length of history counts against a stand-in.
IMPORTANCE = np.array([0.5, 1, 0.3])
# A road that wears faster than its stand-in keeps that lead, less this share each year. Where real pairs reach
# fewer years than SURE_YEARS, more of a lead is noise, and it fades faster.
FADING = 0.05
SURE_YEARS = 6
# For each year of so short a reach, completed records may wear this share faster or slower than from one survey to
# the next. A short history cannot show that wear speeds up, and its few stand-ins repeat their errors many times.
LEEWAY = 0.07


def completed(pairs: pd.DataFrame, measure: Measure, random: np.random.Generator) -> pd.DataFrame:
    """The pairs, and after them those that complete each origin's record.

    The columns are `pair` (the position in `pairs` of a pair with that origin), horizon_years, target_value,
    `drawn` and `is_next_survey`. `pairs` are those of marts.training_pairs, in order of section, origin and target.
    """
    origins = Origins.of(pairs)
    real = pairs[["horizon_years", "target_value"]].assign(
        pair=np.arange(len(pairs)), drawn=False, is_next_survey=is_next_survey(pairs)
    )
    pair, years, wear = _drawn_readings(pairs, origins, measure, random)
    if _reach(pairs) < SURE_YEARS:
        # A road with no cracks at all has not drifted, and stays as it is.
        is_sound = measure.value(wear) == measure.minimum
        wear = np.where(is_sound, wear, wear + _drift_correction(pairs, origins, measure, pair, years, wear))
    drawn = pd.DataFrame({"horizon_years": years, "target_value": measure.value(wear), "pair": pair})
    # Where surveys are years apart, the one nearest to YEARS may come after it.
    usual_gap = np.median(pairs["horizon_years"].iloc[origins.first])
    drawn = drawn[years < YEARS + usual_gap / 2 + 0.1].assign(drawn=True, is_next_survey=False)
    return pd.concat([real, drawn], ignore_index=True)


def _drawn_readings(
    pairs: pd.DataFrame, origins: Origins, measure: Measure, random: np.random.Generator
) -> list[np.ndarray]:
    """For each drawn reading: its origin's first pair, the years since that origin, and the wear."""
    years, wear = pairs["horizon_years"].to_numpy(), measure.wear(pairs["target_value"])
    at_origin, at_target = states(pairs, origins, measure)
    candidates = at_origin[origins.first]
    scale = IMPORTANCE / np.maximum(candidates.std(axis=0), 1e-9)
    # The jitter spreads the draws over roads whose states are equal, as whole-number ratings often are.
    nearby = KDTree(candidates * scale + random.normal(0, 0.01, candidates.shape))

    fading = FADING * max(SURE_YEARS / _reach(pairs), 1) ** 2
    found = []
    pair, reached, state = origins.first, years[origins.last], at_target[origins.last]
    while len(pair):
        pair, reached, state = (values[reached < YEARS - 0.5] for values in (pair, reached, state))
        nearest = nearby.query(state * scale, k=range(1, min(NEIGHBOURS, len(candidates)) + 1), eps=0.5)[1]
        stand_in = nearest[np.arange(len(pair)), random.integers(nearest.shape[1], size=len(pair))]
        gap = state - candidates[stand_in]

        road, copied = origins.pairs_of(stand_in)
        lead = _gap_after(gap[road], years[copied], fading)[:, 0]
        found.append((pair[road], reached[road] + years[copied], wear[copied] + lead))

        end = origins.last[stand_in]
        reached, state = reached + years[end], at_target[end] + _gap_after(gap, years[end], fading)
    return [np.concatenate(column) for column in zip(*found, strict=True)]


def _drift_correction(
    pairs: pd.DataFrame,
    origins: Origins,
    measure: Measure,
    pair: np.ndarray,
    years: np.ndarray,
    wear: np.ndarray,
) -> np.ndarray:
    """What to add to each drawn reading, so that at every horizon the mean rate of wear is within its LEEWAY."""
    start, real_years = measure.wear(pairs["origin_value"]), pairs["horizon_years"].to_numpy()
    real_change = measure.wear(pairs["target_value"]) - start
    usual = real_change[origins.first].sum() / real_years[origins.first].sum()
    leeway = abs(usual) * LEEWAY * _reach(pairs)

    rows = pd.DataFrame({"years": np.r_[real_years, years], "change": np.r_[real_change, wear - start[pair]]})
    rows["drawn"] = np.arange(len(rows)) >= len(pairs)
    means = rows.groupby(rows["years"].round()).transform("mean")[rows["drawn"]]
    allowed = means["change"].clip((usual - leeway) * means["years"], (usual + leeway) * means["years"])
    # Where real pairs are many they stand, and the drawn ones are not bent to make up for them.
    return ((allowed - means["change"]) * means["drawn"]).to_numpy()


def _reach(pairs: pd.DataFrame) -> float:
    """How many years the real pairs span, but for a few."""
    return float(pairs["horizon_years"].quantile(0.99))


def _gap_after(gap: np.ndarray, years: np.ndarray, fading: float) -> np.ndarray:
    """What becomes of the gap between the states of a road and its stand-in."""
    condition, rate, history = gap.T
    left = np.exp(-fading * years)
    return np.column_stack([condition + rate * (1 - left) / fading, rate * left, history])
