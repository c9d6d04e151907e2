"""Work that is decided already. A plan pays for it first, whatever its rules say."""

import numpy as np
import pandas as pd

from modeling.programme.eligibility import sections_where
from modeling.programme.roads import Roads
from modeling.programme.rules import Rules
from modeling.programme.work import Work, placed
from warehouse.errors import PavecastError
from warehouse.loading import read_work

NOTHING = -1


def commitments(roads: Roads, rules: Rules, listed: Work | None) -> np.ndarray:
    """[year, section]: the place of the committed treatment, or NOTHING."""
    section_ids, years = roads.sections["section_id"], roads.years
    parts = [] if listed is None else [read_work(listed)]
    for number, one in enumerate(rules.committed, 1):
        named = one.section_id or section_ids[sections_where(roads, one.where, f"[[committed]] {number}")]
        parts.append(pd.DataFrame({"section_id": named, "year": one.year, "treatment": one.treatment}))
    committed = np.full((len(years), len(section_ids)), NOTHING, np.int16)
    if not parts:
        return committed
    work = placed(pd.concat(parts, ignore_index=True), section_ids, rules.treatment, "in the plan's network")
    if len(outside := work[~work["year"].isin(years)]):
        row, year = outside[["row", "year"]].iloc[0]
        raise PavecastError(
            f"Work on section {section_ids[row]} is committed for {year}, and the plan runs from {years[0]} to "
            f"{years[-1]}. Change --start-year or --years, or leave that work out."
        )
    committed[work["year"] - years.start, work["row"]] = work["action"]
    return committed
