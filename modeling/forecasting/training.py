"""Validating, fitting, calibrating and storing a forecaster."""

import logging

import pandas as pd

from modeling import store
from modeling.evaluation.models import Stored
from modeling.evaluation.runner import Runner
from modeling.forecasting.measures import ONSET, SURFACES
from modeling.forecasting.subjects import Curve, subject_of
from warehouse.conversion import unit_of
from warehouse.database import Db, connect
from warehouse.errors import PavecastError
from warehouse.units import System

log = logging.getLogger("pavecast")

_KEYS = ["run_id", "validation", "model"]


def train(
    measure: str,
    db: Db = None,
    *,
    surface: str | None = None,
    curve: Curve = None,
    units: System = "metric",
    name: str | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Train a forecaster of `measure`, or of `crack-onset`, and store it as a run.

    It also learns what each kind of recorded work does to the measure: see `effects`.
    It serves every surface. With `surface` it serves that one, and the other keeps the model that it had.
    A network with too few surveys starts from LTPP's roads, or from `curve`: its own family curve, as
    {age in years: reading}. The curve and the scores are in `units`.
    Returns its scores on unseen sites, and on unseen sites in later years, each beside the baselines'.
    results.surface_score has them by surface.
    """
    if surface not in (None, *SURFACES):
        raise PavecastError(f"There is no surface {surface!r}. Choose asphalt or concrete.")
    subject = subject_of(measure)
    with connect(db) as con:
        target = subject.target(con, measure)
        factor = unit_of(con, target, units).factor
    metric_curve = None if curve is None else {age: reading / factor for age, reading in curve.items()}

    with store.record(db, "train", name or target, target=target, seed=seed, surface=surface) as run:
        job = subject.training(db, target, surface, seed, metric_curve)
        runner = Runner(run, job.rows, job.outcome, target, job.folds)
        fitted = runner.test(job.model, job.fit, job.scorer, learner=job.model)
        for baseline, fit in job.baselines.items() if job.folds else ():
            runner.test(baseline, fit, job.scorer, learner=baseline, baseline=True)
        run.add_input(job.rows)
        for model in fitted.stored():
            run.add_model(model)
        if target != ONSET:
            _add_effects(run, db, fitted.stored(), seed)
        run.settings.update(job.settings)
    if not job.folds:
        log.warning("There are too few later surveys to score it on. `pavecast verify` will, once there are.")
        return pd.DataFrame([[run.run_id, None, job.model]], columns=_KEYS).reindex(
            columns=_KEYS + job.headline
        )
    scores = _headline(pd.concat(runner.metrics), job.headline, run.run_id)
    if "mae" in scores:
        scores[scores.columns.intersection(["mae", "width_90"])] *= factor
        _tell_the_worse_validation(scores, job.model)
    return scores


def _add_effects(run: store.Recorder, db: Db, models: list[Stored], seed: int) -> None:
    from modeling.effects.training import add_effects
    from modeling.forecasting.starts import forecasters_of

    add_effects(run, db, forecasters_of(models), seed)


def _tell_the_worse_validation(scores: pd.DataFrame, model: str) -> None:
    errors = scores.pivot(index="validation", columns="model", values="mae")
    ratios = errors.drop(columns=model).rdiv(errors[model], axis=0).stack().dropna()
    if len(ratios):
        (validation, baseline), ratio = ratios.idxmax(), ratios.max()
        where = "on unseen sites" + (" in later years" if validation == "future" else "")
        lead = f"{abs(1 - ratio):.1%} {'lower' if ratio <= 1 else 'higher'}"
        tell = log.info if ratio <= 1 else log.warning
        tell("At its worst, %s, its error is %s than the best baseline's (%s).", where, lead, baseline)


def _headline(metrics: pd.DataFrame, shown: list[str], run_id: str) -> pd.DataFrame:
    """A row for each validation and model, with the `shown` metrics as columns."""
    overall = metrics[metrics["slice"] == "all"].sort_values("validation", ascending=False, kind="stable")
    wide = overall.pivot_table("value", ["validation", "model"], "metric", sort=False).reindex(columns=shown)
    wide = wide.rename_axis(columns=None).reset_index()
    return wide.assign(run_id=run_id)[_KEYS + shown]
