"""The effects that a warehouse's chosen training runs learned, or the defaults where they learned none."""

import numpy as np

from modeling.effects import catalogue
from modeling.effects.catalogue import Effects, Entry
from modeling.effects.defaults import is_built_in
from modeling.effects.learning import entries_on
from modeling.effects.network import Network
from modeling.evaluation.models import read_models
from modeling.forecasting.measures import SURFACES, Measure, find_measure
from warehouse.attach import Connection
from warehouse.errors import PavecastError

# How results.model names the effects and their format.
MODEL, FORMAT = "effects", "effects-1"


def effects_of(con: Connection, measure: str) -> Effects:
    found = find_measure(con, measure)
    entries: list[Entry] = []
    for surface in SURFACES:
        entries += _learned(con, found, surface) or entries_on(surface, found, _network(con, found))
    return Effects(found, entries)


def _learned(con: Connection, measure: Measure, surface: str) -> list[Entry]:
    chosen = "select run_id from results.chosen_model where target = ? and surface = ?"
    models = read_models(con, f"model = ? and run_id in ({chosen})", MODEL, measure.name, surface)
    entries = [entry for model in models for entry in model.open({FORMAT: catalogue.from_bytes})]
    return [entry for entry in entries if entry.surface == surface]


def _network(con: Connection, measure: Measure) -> Network | None:
    """Only a measure of the network's own needs it."""
    if is_built_in(measure):
        return None
    query = "select quantile_cont(value, ?) from core.reading where measure = ?"
    [(percentiles,)] = con.execute(query, [np.linspace(0.005, 0.995, 100).tolist(), measure.name]).fetchall()
    if not percentiles:
        raise PavecastError(
            f"No section has a survey of {measure.name}, so nothing tells what work does to it."
        )
    return Network.of(measure, percentiles)
