"""What each kind of work does for the typical road that gets it, in an engineer's terms."""

import numpy as np
import pandas as pd

from modeling.effects.catalogue import Entry, plain
from modeling.effects.fitting import resampled_errors
from modeling.effects.response import DOUBT_YEARS, STAGES, USUAL_MM
from modeling.evaluation.quantiles import bounds
from modeling.forecasting.forecaster import MAX_YEARS
from modeling.forecasting.measures import Measure

# How results.finding names the work of a row that stands for a whole class.
WHOLE_CLASS = "(any)"
LEVEL = 0.9
# Years gained are read this far along the curve without work, so that a seal that only slows wear shows them too.
MARK_YEARS = 5
YEARS = np.arange(0, MAX_YEARS + 0.05, 0.1)


def findings(
    entry: Entry, measure: Measure, rows: pd.DataFrame | None, worn_road: np.ndarray
) -> pd.DataFrame:
    """Rows for results.finding. `rows` are the evidence on the surface, and `worn_road` is wear[YEARS] without work."""
    own = None if rows is None else _evidence_of(entry, rows)
    without = worn_road if own is None else _typical_road(own, entry.response.usual_rate)
    wear = entry.response.median(without, without[0], YEARS, entry.thickness_mm or USUAL_MM)
    before, after = measure.value(np.array([without[0], wear[0]]))
    figures = {
        "before": before,
        "after": after,
        "years_gained": _years_gained(wear, without),
        "records": entry.count,
    }
    if own is not None:
        early = own["years"].to_numpy() < STAGES[1]
        moves = resampled_errors(own, entry.response, [early, ~early])
        lateness = np.interp(YEARS, DOUBT_YEARS[[0, -1]], [0, 1])
        resampled = wear + np.outer(moves[0], 1 - lateness) + np.outer(moves[1], lateness)
        ranges = {
            "change": measure.value(resampled[:, 0]) - before,
            "years_gained": _years_gained(resampled, without),
        }
        for name, values in ranges.items():
            figures[f"{name}_lower"], figures[f"{name}_upper"] = np.quantile(values, bounds(LEVEL))
    return pd.DataFrame(
        {
            "topic": f"effect on {entry.surface}",
            "item": entry.name or WHOLE_CLASS,
            "detail": entry.work_class,
            "quantity": list(figures),
            "value": np.array(list(figures.values()), dtype=float),
            "note": entry.source,
        }
    )


def _evidence_of(entry: Entry, rows: pd.DataFrame) -> pd.DataFrame | None:
    if not entry.source.startswith("records"):
        return None
    rows = rows[rows["work_class"] == entry.work_class]
    return rows[rows["work"].map(plain, na_action="ignore") == plain(entry.name)] if entry.name else rows


def _typical_road(rows: pd.DataFrame, late_rate: float) -> np.ndarray:
    """wear[YEARS] without the work, of the median road that got it."""
    rise = (rows["without"] - rows["start"]).groupby(rows["years"].round().clip(lower=1)).median()
    years, total = np.append(0, rise.index), np.maximum.accumulate(np.append(0, rise))
    late = late_rate * np.maximum(YEARS - years[-1], 0)
    return rows.groupby("piece")["start"].first().median() + np.interp(YEARS, years, total) + late


def _years_gained(wear: np.ndarray, without: np.ndarray) -> np.ndarray:
    """How much later the road reaches the wear that it would have in MARK_YEARS, for curves along the last axis."""
    # Rounding must not make a flat curve count as better than itself.
    mark = np.interp(MARK_YEARS, YEARS, without) - 1e-6
    steps = np.logical_and.accumulate(wear < mark, axis=-1).sum(axis=-1) - np.sum(without < mark)
    return np.round(steps * YEARS[1], 1)
