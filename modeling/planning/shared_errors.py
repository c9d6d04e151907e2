"""How far the chosen models' errors go together, by site and over the whole network.

Each held-out reading becomes a normal score within its predicted quantiles. The mean product of two sections' scores
between the same two years is then the share of variance that they have in common. It is taken about zero, so that a
bias counts as an error of the whole network. results.shared_error turns the estimates into what shares use.
"""

from statistics import NormalDist

import numpy as np
import pandas as pd

from modeling.evaluation.quantiles import PROBABILITIES
from warehouse.database import Db, connect

# Longer pairs are of the roads that lasted, so their bias is not the model's.
MAX_YEARS_APART = 5
# A year with fewer sites cannot tell the network's error from theirs.
MIN_SITES = 5
# Validation `future` is the truer test, and is used if it has this many years.
MIN_FUTURE_YEARS = 3

_SPAN = ["year", "origin_year"]
_HELD_OUT = """
    select
        validation, coalesce(site_id, section_id) as site_id, section_id,
        year(origin_date) as origin_year, year(target_date) as year,
        target_date = min(target_date) over (partition by validation, section_id, origin_date) as is_next_survey,
        len(list_filter(quantiles, lambda q: q < actual::float)) as below,
        len(list_filter(quantiles, lambda q: q <= actual::float)) as not_above
    from results.prediction
    semi join results.chosen_run using (run_id, target)
    anti join (from results.candidate where baseline) using (run_id, target, model)
    where target = ? and validation in ('sites', 'future') and quantiles is not null and actual is not null
        and year(target_date) - year(origin_date) <= ?
    order by all"""


def shared_errors(db: Db, measure: str) -> pd.DataFrame:
    """Rows for results.finding. There are none if the measure's models have too few held-out pairs."""
    with connect(db) as con:
        pairs = con.execute(_HELD_OUT, [measure, MAX_YEARS_APART]).df()
    pairs["score"] = _normal_scores(pairs["below"].to_numpy(), pairs["not_above"].to_numpy())
    for validation, enough in (("future", MIN_FUTURE_YEARS), ("sites", 1)):
        tested = pairs[pairs["validation"] == validation]
        # The network's error grows with the years ahead. The view adds that growth, so it is left out here.
        years = _by_year(tested[tested["is_next_survey"]])
        if len(years) >= enough:
            found = {
                "years": len(years),
                "years_learned": pairs["year"].max() - pairs["origin_year"].min(),
                "network_share": max(years["network"].mean(), 0),
                # With one section to a site there is no estimate, and sites share nothing.
                "site_share": np.clip(np.nan_to_num(_by_year(tested)["site"].mean()), 0, 1),
            }
            rows = pd.DataFrame({"quantity": list(found), "value": list(found.values())})
            return rows.assign(topic="shared error", item=validation)
    return pd.DataFrame()


def _normal_scores(below: np.ndarray, not_above: np.ndarray) -> np.ndarray:
    """The mean of a standard normal between the quantiles on either side of each reading."""
    normal = NormalDist()
    edges = np.r_[0, PROBABILITIES, 1]
    density = np.r_[0, [normal.pdf(normal.inv_cdf(p)) for p in PROBABILITIES], 0]
    return (density[below] - density[not_above + 1]) / (edges[not_above + 1] - edges[below])


def _by_year(pairs: pd.DataFrame) -> pd.DataFrame:
    """For each survey year, the variance that the whole network shares, and that which a site shares besides."""
    scores = pairs.groupby([*_SPAN, "site_id", "section_id"])["score"].mean()
    # Tied readings, such as no cracking at all, give scores that vary less than a normal does.
    scores /= np.sqrt(np.clip((scores**2).mean(), 0.25, 1))
    across_sites, _ = _mean_products(scores)
    across_centred, within_centred = _mean_products(scores - scores.groupby(_SPAN).transform("mean"))
    years = pd.DataFrame({"network": across_sites, "site": within_centred - across_centred})
    return years[pairs.groupby("year")["site_id"].nunique() >= MIN_SITES].dropna(subset="network")


def _mean_products(scores: pd.Series) -> tuple[pd.Series, pd.Series]:
    """For each survey year, the mean product of two sections' scores: at different sites, and at one site."""
    sections = pd.DataFrame({"products": scores, "pairs": 1.0})
    # A squared sum holds the product of every pair within it.
    own, site, everyone = (
        (sections.groupby(keys).sum() ** 2).groupby("year").sum()
        for keys in ([*_SPAN, "site_id", "section_id"], [*_SPAN, "site_id"], _SPAN)
    )
    across, within = (
        sums["products"] / sums["pairs"].where(sums["pairs"] > 0) for sums in (everyone - site, site - own)
    )
    return across, within
