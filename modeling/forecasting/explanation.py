"""Why a section's forecast is what it is."""

from functools import partial

import numpy as np
import pandas as pd

from modeling import store
from modeling.forecasting.dated import from_models
from modeling.forecasting.forecasts import rows_of
from modeling.forecasting.measures import find_measure
from modeling.forecasting.starts import Forecasters, forecasters_of
from modeling.forecasting.subjects import trained_models
from modeling.forecasting.trees import TreeForecaster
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
    With "plan" for the measure, it tells instead why the newest plan, or `run`, gave the section its work or none.
    """
    if measure.lower() == "plan":
        from modeling.programme.reasons import explain_plan

        return explain_plan(section_id, db, run, units)
    with connect(db) as con:
        target = find_measure(con, measure).name
        parent, models = trained_models(con, target, run)
        query = "select record_hash, model_hash from results.freshness where measure = ?"
        [(record_hash, model_hash)] = con.execute(query, [target]).fetchall()
    forecasters = forecasters_of(models)
    sections = pd.Series([section_id], name="section_id")
    [(forecasts, skipped)] = from_models(db, target, forecasters, np.array([0.5]), sections)
    if not forecasts:
        raise PavecastError(f"Section {section_id} has no forecast of {target}: {skipped['reason'].iloc[0]}.")
    [(start, _, horizon)] = forecasts
    if not horizon:
        raise PavecastError(f"Section {section_id} is forecast from a prior, by its latest reading alone.")
    if not 0 < years <= horizon:
        raise PavecastError(f"--years must be above 0 and within the calibrated {horizon:g} years.")
    facts = {"parent_run_id": parent, "record_hash": record_hash, "model_hash": None if run else model_hash}
    with store.record(db, "explain", section_id, target=target, **facts) as recorder:
        recorder.add_input(start)
        add_drivers(recorder, forecasters, start, years)
    query = rows_of(recorder.run_id, "results.driver", "abs(contribution) desc", db)
    return sql(query, db, units=units).drop(columns="run_id")


def add_drivers(
    recorder: store.Recorder, forecasters: Forecasters, starts: pd.DataFrame, years: float
) -> None:
    """Store the contributions behind each start's forecast, `years` ahead or as far as it is calibrated.

    A prior has none.
    """
    found = []
    for surface, own in starts.groupby("surface"):
        forecaster = forecasters[str(surface)]
        if not isinstance(forecaster, TreeForecaster):
            continue
        tasks = [own.iloc[first : first + TASK_SECTIONS] for first in range(0, len(own), TASK_SECTIONS)]
        found += each(partial(_contributions, forecaster, min(years, forecaster.horizon)), tasks)
    if not found:
        return
    rows = pd.concat(found)
    rows["row_id"] = pd.factorize(rows["section_id"])[0]
    scope = {
        "target": forecaster.measure.name,
        "model": TreeForecaster.MODEL,
        "validation": "forecast",
        "method": "shap",
    }
    recorder.add("importance", rows, **scope)


def _contributions(forecaster: TreeForecaster, years: float, origins: pd.DataFrame) -> pd.DataFrame:
    """Each section's SHOWN largest contributions, the horizon's, and `other` for the rest."""
    measure, count = forecaster.measure, len(origins)
    inputs = forecaster.inputs(origins, years)
    shap = forecaster.step_at(years) * np.asarray(
        forecaster.centre.predict(inputs, pred_contrib=True, num_threads=1)
    )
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
