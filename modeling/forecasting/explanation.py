"""Why a section's forecast is what it is."""

from functools import partial

import numpy as np
import pandas as pd

from modeling import store
from modeling.forecasting import marts
from modeling.forecasting.backtest import MODEL
from modeling.forecasting.forecaster import FORMAT, Forecaster
from modeling.forecasting.measures import find_measure
from modeling.forecasting.rows import rows_of, stored_model
from modeling.parallel import each
from warehouse.database import Db, connect
from warehouse.errors import PavecastError
from warehouse.query import sql
from warehouse.units import System

YEARS = 5
SHOWN = 10
TASK_SECTIONS = 250


def explain(
    measure: str,
    section_id: str,
    db: Db = None,
    *,
    years: float = YEARS,
    run: str | None = None,
    units: System = "metric",
) -> pd.DataFrame:
    """The SHAP contributions behind a section's forecast `years` ahead, in the measure's unit.

    They add up to the forecast less the latest reading. They describe the model, not causes.
    """
    with connect(db) as con:
        target = find_measure(con, measure).name
        parent, content = stored_model(con, target, run, FORMAT)
    forecaster = Forecaster.from_bytes(content)
    if not 0 < years <= forecaster.horizon:
        raise PavecastError(
            f"--years must be above 0 and within the calibrated {forecaster.horizon:g} years."
        )
    [origin] = marts.latest_origins(db, target, pd.Series([section_id]))
    if pd.notna(reason := marts.obstacles(origin, forecaster.surface)[0]):
        raise PavecastError(f"Section {section_id} has no forecast of {target}: {reason}.")
    with store.record(db, "explain", section_id, target=target, parent_run_id=parent) as recorder:
        recorder.add_input(origin)
        add(recorder, forecaster, origin, years)
    query = rows_of(recorder.run_id, "results.explanation", "abs(contribution) desc", db)
    return sql(query, db, units=units).drop(columns="run_id")


def add(recorder: store.Recorder, forecaster: Forecaster, origins: pd.DataFrame, years: float) -> None:
    parts = [origins.iloc[start : start + TASK_SECTIONS] for start in range(0, len(origins), TASK_SECTIONS)]
    rows = pd.concat(each(partial(_contributions, forecaster, min(years, forecaster.horizon)), parts))
    rows["row_id"] = pd.factorize(rows["section_id"])[0]
    recorder.add(
        "importance", rows, target=forecaster.measure.name, model=MODEL, validation="forecast", method="shap"
    )


def _contributions(forecaster: Forecaster, years: float, origins: pd.DataFrame) -> pd.DataFrame:
    """Each section's SHOWN largest contributions, the horizon's, and `other` for the rest."""
    measure, count = forecaster.measure, len(origins)
    inputs = forecaster.inputs(origins, years)
    shap = forecaster.step * np.asarray(forecaster.centre.predict(inputs, pred_contrib=True, num_threads=1))
    # The trees work in wear. One factor a section turns every contribution into the measure's unit.
    start, change = measure.wear(origins["origin_value"]), shap.sum(axis=1)
    change[change == 0] = 1e-9
    shap *= ((measure.value(start + change) - measure.value(start)) / change)[:, None]

    largest = np.argsort(-np.abs(shap[:, :-2]), axis=1, kind="stable")[:, :SHOWN]
    # The last two columns are the horizon's and the average pair's: together, a typical road's wear.
    shown = np.column_stack([np.take_along_axis(shap, largest, axis=1), shap[:, -2:].sum(axis=1)])
    median = forecaster.curves(origins, np.array([0.5])).at(np.arange(count), np.full(count, years))[:, 0]
    rest = median - origins["origin_value"].to_numpy() - shown.sum(axis=1)
    names = np.column_stack(
        [np.array(forecaster.features)[largest], np.tile(["horizon_years", "other"], (count, 1))]
    )
    values = np.column_stack(
        [np.take_along_axis(inputs, largest, axis=1), np.tile([years, np.nan], (count, 1))]
    )
    return pd.DataFrame(
        {
            "section_id": np.repeat(origins["section_id"].to_numpy(), names.shape[1]),
            "feature": names.ravel(),
            "feature_value": values.ravel().round(5),
            "value": np.column_stack([shown, rest]).ravel(),
        }
    )
