"""Learning the effects on one surface: each class from its default, and each name of work from its class."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from modeling.effects import defaults
from modeling.effects.catalogue import CLASSES, Entry, plain
from modeling.effects.fitting import fit, usual_thickness
from modeling.effects.network import Network
from modeling.forecasting.measures import Measure

# With fewer pieces of work than this, the class or the default stands as it is.
FEWEST_RECORDS = 10
# Names can be free text. Only the commonest of a class are fitted.
MOST_NAMES = 20
# A name is likely to differ from its class by this share of what a class differs from its default.
NAME_LEEWAY = 0.4


def entries_on(
    surface: str, measure: Measure, network: Network | None, rows: pd.DataFrame | None = None
) -> Iterator[Entry]:
    """`rows` are the evidence on that surface. Without any, these are the defaults."""
    overlay = None
    for work_class in CLASSES:
        if overlay and work_class == "rebuild":
            prior = defaults.rebuild(measure, overlay, network)
        else:
            prior = defaults.default(measure, surface, work_class, network)
        prior = replace(prior, response=replace(prior.response, in_logs=measure.scale == "log"))
        entries = [prior]
        if network and rows is not None and prior.source != defaults.JOINTS_COVERED:
            entries = learned(prior, rows[rows["work_class"] == work_class], network)
        overlay = entries[0] if work_class == "overlay" else overlay
        yield from entries


def learned(prior: Entry, rows: pd.DataFrame, network: Network) -> list[Entry]:
    """The entry of a class, then those of its names. `rows` are the evidence on that class."""
    if rows["piece"].nunique() < FEWEST_RECORDS:
        return [prior]
    whole = _fitted(prior, rows, network, "records of its class")
    entries = [whole]
    names = rows["work"].map(plain, na_action="ignore")
    for name in rows.groupby(names)["piece"].nunique().nlargest(MOST_NAMES).index:
        own = rows[names == name]
        if len(own) == len(rows):
            entries.append(replace(whole, source="records of this work", name=own["work"].iloc[0].strip()))
        elif own["piece"].nunique() >= FEWEST_RECORDS:
            entry = _fitted(whole, own, network, "records of this work", NAME_LEEWAY)
            entries.append(replace(entry, name=own["work"].iloc[0].strip()))
    return entries


def _fitted(prior: Entry, rows: pd.DataFrame, network: Network, source: str, leeway: float = 1.0) -> Entry:
    response = fit(rows, prior.response, network, prior.work_class, leeway)
    return Entry(
        prior.surface,
        prior.work_class,
        response,
        source,
        rows["piece"].nunique(),
        None,
        usual_thickness(rows),
    )
