"""Validating, fitting, calibrating and storing a forecaster."""

import pandas as pd

from modeling import store
from modeling.evaluation.runner import Runner
from modeling.forecasting.measures import SURFACES
from modeling.forecasting.subjects import subject_of
from warehouse.database import Db, connect
from warehouse.errors import PavecastError


def train(
    measure: str, db: Db = None, *, surface: str | None = None, name: str | None = None, seed: int = 0
) -> pd.DataFrame:
    """Train a forecaster of `measure`, or of `crack-onset`, and store it as a run.

    It serves every surface. With `surface` it serves that one, and the other keeps the model that it had.
    Returns its scores on unseen sites, and on unseen sites in later years, each beside the baseline's.
    results.surface_score has them by surface.
    """
    if surface not in (None, *SURFACES):
        raise PavecastError(f"There is no surface {surface!r}. Choose asphalt or concrete.")
    subject = subject_of(measure)
    with connect(db) as con:
        target = subject.target(con, measure)

    with store.record(db, "train", name or target, target=target, seed=seed, surface=surface) as run:
        job = subject.training(db, target, surface, seed)
        runner = Runner(run, job.rows, job.outcome, target, job.folds)
        fitted = runner.test(job.model, job.fit, job.scorer, learner=job.model)
        runner.test(job.baseline, job.fit_baseline, job.scorer, learner=job.baseline, baseline=True)
        run.add_input(job.rows)
        for model in fitted.stored():
            run.add_model(model)
        run.settings.update(job.settings)
    return _headline(pd.concat(runner.metrics), job.headline, run.run_id)


def _headline(metrics: pd.DataFrame, shown: list[str], run_id: str) -> pd.DataFrame:
    """A row for each validation and model, with the `shown` metrics as columns."""
    overall = metrics[metrics["slice"] == "all"].sort_values("validation", ascending=False, kind="stable")
    wide = overall.pivot_table("value", ["validation", "model"], "metric", sort=False).reindex(columns=shown)
    wide = wide.rename_axis(columns=None).reset_index()
    return wide.assign(run_id=run_id)[["run_id", "validation", "model", *shown]]
