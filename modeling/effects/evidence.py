"""What roads read after work, beside what the forecaster expected of them without it.

The forecaster starts from the last survey before the work. It knows all that the agency knew, and it discounts a
reading that was bad by chance, so the comparison is free of how roads were picked.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from modeling.effects.response import STAGES
from modeling.evaluation.quantiles import MEDIAN, PROBABILITIES
from modeling.forecasting.forecaster import Forecaster
from modeling.forecasting.measures import Measure

# The first yearly survey comes about this long after the work. An effect's years count from then.
FIRST_SURVEY_YEARS = 0.5
# Effects are stated for the year by which this share of the recorded work was done. No trend is carried further.
RECENT = 0.9
# Columns: the wear expected without the work, at each of PROBABILITIES.
QUANTILES = [f"without_{probability}" for probability in PROBABILITIES]

_PIECE = ["section_id", "origin_date"]


def evidence(
    pairs: pd.DataFrame, origins: pd.DataFrame, forecasters: Mapping[str, Forecaster], seed: int
) -> pd.DataFrame | None:
    """The `pairs` of marts.work_records, corrected and completed. There is none if no forecaster serves any.

    Each row gains `piece`, `years`, `years_ago`, `wear`, `weight`, whether it is `real`, and what was expected
    without the work: QUANTILES, their median `without`, and the median at the `start`.
    """
    measure = next(iter(forecasters.values())).measure
    outlook = _Outlook(origins, forecasters)
    rows = pairs.merge(origins[[*_PIECE, "site_id", "surface"]], on=_PIECE)
    rows = rows[rows["surface"].isin(list(forecasters))]
    if rows.empty:
        return None
    rows = rows.assign(
        piece=rows.groupby(_PIECE).ngroup(),
        years=np.maximum(rows["years_after"] - FIRST_SURVEY_YEARS, 0),
        wear=measure.wear(rows["target_value"]),
        real=True,
    )
    rows = _without_the_finding_survey(rows[rows["years"] <= STAGES[-1]], outlook, measure)
    if rows.empty:
        return None
    drawn = _completion(rows, outlook, np.random.default_rng(seed))
    rows = pd.concat([rows, drawn], ignore_index=True).dropna(subset="wear")

    lead = _years_between(rows["origin_date"], rows["work_date"]) + FIRST_SURVEY_YEARS
    without = outlook.wear(rows, "origin_date", lead + rows["years"].to_numpy())
    rows[QUANTILES] = without
    rows["without"], rows["start"] = _median(without), _median(outlook.wear(rows, "origin_date", lead))
    year = rows["work_date"].dt.year
    rows["years_ago"] = np.maximum(year[rows["years"] < STAGES[1]].quantile(RECENT) - year, 0).fillna(0)
    rows["weight"] = 1 / rows.groupby(["piece", rows["years"].round()])["wear"].transform("size")
    return rows.reset_index(drop=True)


class _Outlook:
    """The curves without work from any of the surveys."""

    def __init__(self, origins: pd.DataFrame, forecasters: Mapping[str, Forecaster]) -> None:
        self._origins, self._forecasters = origins, forecasters
        self._keys = pd.MultiIndex.from_frame(origins[_PIECE])

    def wear(self, rows: pd.DataFrame, date: str, years: np.ndarray) -> np.ndarray:
        """[row, PROBABILITIES], so many years after the survey in the column `date`. Null without a forecaster."""
        places = self._keys.get_indexer(pd.MultiIndex.from_frame(rows[["section_id", date]]))
        surfaces = self._origins["surface"].to_numpy()[places]
        wear = np.full((len(rows), len(PROBABILITIES)), np.nan)
        for surface, forecaster in self._forecasters.items():
            if (own := surfaces == surface).any():
                needed, origin = np.unique(places[own], return_inverse=True)
                curves = forecaster.curves(self._origins.iloc[needed], PROBABILITIES)
                wear[own] = np.sort(forecaster.measure.wear(curves.at(origin, years[own])))
        return wear


def _without_the_finding_survey(rows: pd.DataFrame, outlook: _Outlook, measure: Measure) -> pd.DataFrame:
    """Inferred work was found by a survey that read well, partly by chance.

    The next survey stands in for that one, less the wear expected between the two. Without a next, it is no evidence.
    """
    finding = rows["inferred"] & ~rows["piece"].duplicated()
    following = rows.groupby("piece")[["target_date", "wear"]].shift(-1)
    known = finding & following["wear"].notna()
    found, gap = rows[known], _years_between(rows["target_date"], following["target_date"])[known]
    then, later = (_median(outlook.wear(found, "target_date", years)) for years in (0 * gap, gap))
    stand_in = following.loc[known, "wear"] - (later - then)
    # Chance made the finding surveys too good, never too bad, so on the whole their stand-ins may be no better.
    stand_in += (found["wear"] - stand_in).groupby(found["work_class"]).transform("median").clip(lower=0)
    rows = rows.assign(real=~finding)
    rows.loc[known, "wear"] = measure.wear(measure.value(stand_in.to_numpy()))
    return rows[known | ~finding]


def _completion(rows: pd.DataFrame, outlook: _Outlook, random: np.random.Generator) -> pd.DataFrame:
    """Surveys that carry each record on from its last, along a quantile of the forecast drawn at random.

    The next repair ends the records of the roads that did worst, so the real surveys alone show too little wear.
    """
    last = rows.drop_duplicates("piece", keep="last")
    last = last.assign(
        place=np.interp(random.random(len(last)), PROBABILITIES, np.arange(len(PROBABILITIES)))
    )
    # As often as real surveys come, so that a repaired road counts as much as one that lasted.
    gaps = rows.groupby("piece")["years_after"].diff().dropna().clip(lower=1)
    gap = gaps.mean() if len(gaps) else 1.0
    ahead = pd.DataFrame({"ahead": np.arange(gap, STAGES[-1], gap)})
    drawn = last.merge(ahead, how="cross").assign(
        years=lambda both: both["years"] + both["ahead"], real=False
    )
    drawn = drawn[drawn["years"] <= STAGES[-1]]
    wear = outlook.wear(drawn, "target_date", drawn["ahead"].to_numpy())
    nearness = np.maximum(1 - np.abs(drawn[["place"]].to_numpy() - np.arange(len(PROBABILITIES))), 0)
    return drawn.assign(wear=(wear * nearness).sum(axis=1))[rows.columns]


def _median(wear: np.ndarray) -> np.ndarray:
    return wear[:, MEDIAN]


def _years_between(earlier: pd.Series, later: pd.Series) -> np.ndarray:
    return (later - earlier).dt.days.to_numpy() / 365.25
