"""What each kind of work did, with the evidence."""

import logging
from typing import TYPE_CHECKING

from modeling.forecasting.measures import find_measure
from warehouse.database import Db, connect
from warehouse.errors import PavecastError
from warehouse.query import sql
from warehouse.quoting import literal
from warehouse.units import System

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger("pavecast")


def effects(db: Db = None, *, measure: str | None = None, units: System = "metric") -> "pd.DataFrame":
    """For each trained measure, surface and kind of work: the typical road before and after it, and the years gained.

    Ranges are 90% ones for that typical road. `source` says where each effect comes from.
    """
    return sql(effects_query(db, measure), db, units=units)


def effects_query(db: Db, measure: str | None) -> str:
    """As `effects`, but return a query for the rows."""
    with connect(db) as con:
        name = measure and find_measure(con, measure).name
        query = """select distinct target, target in (select measure from results.effect)
            from results.chosen_run semi join core.measure on target = measure
            where target = coalesce(?, target) order by target"""
        trained = con.execute(query, [name or None]).fetchall()
    if not trained:
        raise PavecastError(f"No effects have been learned yet. Run `pavecast train {name or 'iri'}` first.")
    if older := [target for target, has_effects in trained if not has_effects]:
        advice = f"The model of {', '.join(older)} was trained without effects. Train it again to learn them."
        if len(older) == len(trained):
            raise PavecastError(advice)
        log.warning(advice)
    return f"select * exclude (run_id) from results.effect where {f'measure = {literal(name)}' if name else 'true'}"
