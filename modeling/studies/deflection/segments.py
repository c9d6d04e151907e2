"""The ten segments of the paper's Table 9, which differ in traffic, structure, roughness and age."""

from collections.abc import Mapping

import pandas as pd

SEGMENT = ["d0_micron", "last_iri", "five_year_esal", "sci_micron", "bdi_micron", "bci_micron", "area_cm",
           "surface_age_years"]  # fmt: skip
COUNT = 10
_KEY = ["section_id", "origin_date"]


def diverse_segments(samples: Mapping[str, pd.DataFrame]) -> dict[str, pd.Index]:
    """Ten of each target's rows: the same for every target, if their rows share ten sections."""
    keys = {target: pd.MultiIndex.from_frame(rows[_KEY]) for target, rows in samples.items()}
    first, *others = samples
    shared = samples[first]
    for other in others:
        shared = shared[pd.MultiIndex.from_frame(shared[_KEY]).isin(keys[other])]
    if shared["section_id"].nunique() < COUNT:
        return {target: _farthest_apart(rows) for target, rows in samples.items()}
    chosen = pd.MultiIndex.from_frame(shared.loc[_farthest_apart(shared), _KEY])
    return {target: rows.index[keys[target].isin(chosen)] for target, rows in samples.items()}


def _farthest_apart(rows: pd.DataFrame) -> pd.Index:
    """The most typical row, then each time the row least like any chosen, from a section not yet chosen.

    Rows are compared by their ranks in SEGMENT, so no unit or outlier decides. Outcomes play no part.
    """
    ranks = rows[SEGMENT].astype(float).rank(pct=True).fillna(0.5)
    chosen = [((ranks - 0.5) ** 2).sum(axis=1).idxmin()]
    nearest = pd.Series(float("inf"), rows.index)
    for _ in range(min(COUNT, rows["section_id"].nunique()) - 1):
        nearest = nearest.clip(upper=((ranks - ranks.loc[chosen[-1]]) ** 2).sum(axis=1))
        nearest[rows["section_id"] == rows["section_id"][chosen[-1]]] = -1
        chosen.append(nearest.idxmax())
    return pd.Index(chosen)
