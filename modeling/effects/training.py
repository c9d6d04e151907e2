"""The part of `train` that learns what work does, and keeps it in the run."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from modeling.effects import catalogue, gains
from modeling.effects.evidence import evidence
from modeling.effects.learning import entries_on
from modeling.effects.network import Network
from modeling.effects.stored import FORMAT, MODEL
from modeling.evaluation.models import Stored
from modeling.forecasting.forecaster import Forecaster
from modeling.forecasting.marts import work_records
from modeling.store import Recorder
from warehouse.database import Db

# So many surveys stand for the network.
SAMPLE = 500
# Work with no records is shown on a road that is worse than this share of the network's.
WORN_SHARE = 0.8
# The usual rate of wear is that over these first years of a forecast.
RATE_YEARS = 10


class Roads(NamedTuple):
    """A surface's roads at large, and wear[gains.YEARS] of one that is worn enough for work."""

    network: Network
    worn_road: np.ndarray


def add_effects(run: Recorder, db: Db, forecasters: Mapping[str, Forecaster], seed: int) -> None:
    measure = next(iter(forecasters.values())).measure
    pairs, origins = work_records(db, measure.name, seed)
    found, entries = evidence(pairs, origins, forecasters, seed), []
    for surface, forecaster in forecasters.items():
        if (roads := roads_of(origins, forecaster)) is None:
            continue
        rows = None if found is None else found[found["surface"] == surface]
        for entry in entries_on(surface, measure, roads.network, rows):
            run.add("finding", gains.findings(entry, measure, rows, roads.worn_road), target=measure.name)
            entries.append(entry)
    run.add_model(Stored(measure.name, MODEL, FORMAT, catalogue.to_bytes(entries)))


def roads_of(origins: pd.DataFrame, forecaster: Forecaster) -> Roads | None:
    """From the `origins` of work_records. There are none if no section has the forecaster's surface."""
    measure, own = forecaster.measure, origins[origins["surface"] == forecaster.surface]
    if own.empty:
        return None
    # Sections that were drawn for their work are not typical.
    drawn = own[own["at_random"]] if own["at_random"].any() else own
    sample = drawn.iloc[:: len(drawn) // SAMPLE + 1]
    curves = forecaster.curves(sample, np.array([0.5]))
    wear = measure.wear(curves.values[:, :, 0])
    rise = (
        measure.wear(curves.at(np.arange(len(sample)), np.full(len(sample), RATE_YEARS)))[:, 0] - wear[:, 0]
    )
    network = Network.of(measure, own["origin_value"], float(rise.mean()) / RATE_YEARS)
    return Roads(network, np.interp(gains.YEARS, curves.knots, np.quantile(wear, WORN_SHARE, axis=0)))
