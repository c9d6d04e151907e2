"""Working out the outlook: what is known of every section, and where that goes with the chosen models.

Each part is a run of its own, so training one measure leaves the others as they are.
"""

import logging
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from modeling import store
from modeling.evaluation.models import Stored
from modeling.evaluation.quantiles import PROBABILITIES, as_lists, quantile
from modeling.forecasting.marts import STATE, Batches
from modeling.forecasting.subjects import chosen_models
from modeling.planning.shared_errors import shared_errors
from warehouse.database import Db, connect

if TYPE_CHECKING:
    from modeling.forecasting.starts import Forecasters

log = logging.getLogger("pavecast")

# How many sections, those worst at the explained horizon, have their drivers stored.
EXPLAINED = 2_000
# The part that lists the network's sections, as results.outlook_run names it, and its columns.
SECTIONS = "(sections)"
_SECTION = "section_id, site_id, length_m, lanes, area_m2, left_out_reason"


def rebuild(db: Db, stale: list[str]) -> None:
    """Store these parts of the outlook anew, from one reading of the marts."""
    measures = [name for name in stale if name != SECTIONS]
    with connect(db) as con:
        # Taken first, so that a change during the work leaves the result out of date, and not wrongly current.
        [(record_hash,)] = con.execute("from core.record_hash").fetchall()
        runs = con.execute("select measure, model_hash, parent_run_id from results.outlook_run").fetchall()
        models = {measure: chosen_models(con, measure) for measure in measures}
    log.info("Bringing the outlook up to date.")
    with ExitStack() as stack:
        recorders = {}
        for name, model_hash, parent in (run for run in runs if run[0] in stale):
            facts = {"record_hash": record_hash, "model_hash": model_hash, "parent_run_id": parent}
            recording = store.record(db, "outlook", "outlook", target=name, commit=False, **facts)
            recorders[name] = stack.enter_context(recording)
        parts = [_Part(measure, models[measure], recorders[measure]) for measure in measures]
        batches = Batches(db, measures)
        for number, sections in enumerate(batches.parts, 1):
            _add_batch(batches, sections, parts, recorders.get(SECTIONS))
            if len(batches.parts) > 1:
                log.info("Outlook: %d of %d batches", number, len(batches.parts))
        for part in parts:
            part.explain_the_worst()
            if part.models:
                recorders[part.measure].add("finding", shared_errors(db, part.measure), target=part.measure)
    store.commit_outlook(db)


def _add_batch(
    batches: Batches, sections: pd.Series, parts: list["_Part"], network: store.Recorder | None
) -> None:
    """The models run after the warehouse is let go."""
    modelled = {part.measure: part for part in parts if part.models}
    with batches.open(sections, with_states=True) as batch:
        if network:
            network.add("section", batch.frame(f"select {_SECTION} from core.section order by section_id"))
        for part in parts:
            part.add_states(batch.states(part.measure, "not is_latest" if part.models else "true"))
        if not modelled:
            return
        starts = batch.starts(list(modelled))
    for measure, rows in starts.groupby("measure"):
        modelled[str(measure)].add_curves(rows)


class _Part:
    """One measure's part. The ML libraries are imported only for a measure that has a model."""

    def __init__(self, measure: str, models: list[Stored], recorder: store.Recorder) -> None:
        self.measure, self.models, self._recorder = measure, models, recorder
        self._worst: list[pd.DataFrame] = []

    def add_states(self, states: pa.Table) -> None:
        unmodelled = pc.if_else(states["is_latest"], f"{self.measure} has no model", None)
        reason = pc.coalesce(states["reason"], unmodelled)
        self._recorder.add(
            "curve", states.drop_columns("reason").append_column("reason", reason), target=self.measure
        )

    def add_curves(self, starts: pd.DataFrame) -> None:
        from modeling.forecasting.explanation import YEARS
        from modeling.forecasting.starts import forecast_starts, obstacles

        starts = starts.assign(reason=obstacles(starts, self._forecasters))
        columns, able = [*STATE, "monitored"], starts["reason"].isna()
        self._recorder.add("curve", starts.loc[~able, columns], target=self.measure)
        for own, curves, horizon in forecast_starts(starts[able], self._forecasters, PROBABILITIES):
            rows = own[columns].assign(
                knots=as_lists(np.tile(curves.knots, (len(own), 1))),
                quantiles=as_lists(curves.values.reshape(len(own), -1)),
            )
            self._recorder.add("curve", rows, target=self.measure, horizon_years=horizon)
            ahead = quantile(curves.at(np.arange(len(own)), np.full(len(own), YEARS)), 0.5)
            sign = self._forecasters[own["surface"].iloc[0]].measure.sign
            latest = own.assign(wear=sign * ahead)[own["until_year"].isna()]
            self._worst = [pd.concat([*self._worst, latest]).nlargest(EXPLAINED, "wear")]

    def explain_the_worst(self) -> None:
        if self._worst and len(self._worst[0]):
            from modeling.forecasting.explanation import YEARS, add_drivers

            add_drivers(self._recorder, self._forecasters, self._worst[0], YEARS)

    @cached_property
    def _forecasters(self) -> "Forecasters":
        from modeling.forecasting.starts import forecasters_of

        return forecasters_of(self.models)
