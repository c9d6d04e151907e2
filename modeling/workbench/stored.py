"""Keeping a model in the warehouse, and applying it later.

A stored model is a zip of its recipe, as JSON, and its estimator. Where the estimator is absent or will not
load, the recipe and the run's input rows fit it again.
"""

import io
import json
import logging
import warnings
import zipfile
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import pandas as pd
from sklearn.exceptions import InconsistentVersionWarning

from modeling.evaluation.models import Stored, read_models
from modeling.runs import find_run
from modeling.store import Recorder
from modeling.workbench import formats
from modeling.workbench.dataset import read, require
from modeling.workbench.learners import LEARNERS, NATIVE, Learner, learner_of
from modeling.workbench.models import Encoder, Model, fit
from warehouse.database import Db, connect
from warehouse.errors import PavecastError

log = logging.getLogger("pavecast")

FORMAT = "workbench"
# At 72 bytes a node, a larger forest is quicker to fit again than to keep.
MAX_NODES = 1_000_000


def save(
    recorder: Recorder, target: str, name: str, model: Model, *, column: str, seed: int, refittable: bool
) -> None:
    learner = model.learner
    built_in = learner.name in LEARNERS and LEARNERS[learner.name].estimator == learner.estimator
    recipe = {
        "learner": learner.name if built_in else None,
        "params": learner.params if built_in and refittable and _is_json(learner.params) else None,
        "inputs": learner.inputs,
        "scale_target": learner.scale_target,
        "target": column,
        "seed": seed,
        "encoder": asdict(model.encoder),
        "target_scale": [model.target_centre, model.target_spread],
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bundle:
        bundle.writestr("recipe.json", json.dumps(recipe))
        try:
            if recipe["params"] is None or formats.tree_nodes(model.estimator) <= MAX_NODES:
                bundle.writestr("estimator", formats.dump(model.estimator, *_form(recipe, model.encoder)))
        except formats.NotAllowedError as error:
            note = f"{name} is not stored, as {error} is outside the allow-list. Its results are."
            log.warning(note)
            recorder.add("finding", pd.DataFrame({"note": [note]}), target=target, topic="note", item=name)
            return
    recorder.add_model(Stored(target, name, FORMAT, content.getvalue()))


def load_model(run_id: str, model: str | None = None, target: str | None = None, db: Db = None) -> Model:
    """A model of an experiment or study. `model` and `target` are needed only where the run has several."""
    with connect(db) as con:
        run_id = find_run(con, run_id)
        kept = read_models(con, "run_id = ? and format = ?", run_id, FORMAT)
        matches = [one for one in kept if target in (None, one.target) and model in (None, one.model)]
        if not kept:
            raise PavecastError(
                f"Run {run_id} stored no workbench model. A forecaster is used by `forecast`."
            )
        if len(matches) != 1:
            choices = "; ".join(f"target={one.target!r}, model={one.model!r}" for one in kept)
            raise PavecastError(f"Name one of the models of run {run_id}: {choices}.")
        [found] = matches
        query = "select any_value(content) from results.input where run_id = ? and target = ?"
        [(rows,)] = con.execute(query, [run_id, found.target]).fetchall()
    return found.open({FORMAT: partial(_open, rows=rows, title=f"{found.model} of run {run_id}")})


def predict(
    run_id: str, rows: str | pd.DataFrame, model: str | None = None, target: str | None = None, db: Db = None
) -> pd.DataFrame:
    """Apply a stored model to a frame, table or view. Returns those rows with a column `predicted`."""
    fitted = load_model(run_id, model, target, db)
    rows = read(rows, db=db) if isinstance(rows, str) else rows
    require(rows.columns, fitted.encoder.features)
    try:
        return rows.assign(predicted=fitted.predict(rows) if len(rows) else 0.0)
    except (TypeError, ValueError) as error:
        raise PavecastError(f"The rows do not suit the model: {error}. Check their types.") from None


def _open(content: bytes, rows: bytes, title: str) -> Model:
    bundle = zipfile.ZipFile(io.BytesIO(content))
    recipe = json.loads(bundle.read("recipe.json"))
    # Only a name comes from the file. What it imports is decided by our own table.
    learner = learner_of(recipe["learner"]) if recipe["learner"] else Learner("estimator", None)
    learner = replace(learner, inputs=recipe["inputs"], scale_target=recipe["scale_target"])
    learner, encoder = learner.with_params(**recipe["params"] or {}), Encoder(**recipe["encoder"])
    reason = "it was too large to keep"
    if "estimator" in bundle.namelist():
        try:
            with warnings.catch_warnings(action="error", category=InconsistentVersionWarning):
                estimator = formats.load(bundle.read("estimator"), *_form(recipe, encoder))
            return Model(learner, encoder, estimator, *recipe["target_scale"])
        except Exception as error:  # Each library fails in its own way.
            reason = f"it does not load ({type(error).__name__})"
    if recipe["params"] is None or not _is_harmless(learner):
        raise PavecastError(f"{title} cannot be used: {reason}, and it cannot be refitted. Run it again.")
    log.warning("Refitting %s from its stored rows, as %s.", title, reason)
    return fit(learner, pd.read_parquet(io.BytesIO(rows)), recipe["target"], encoder.features, recipe["seed"])


def _form(recipe: dict[str, Any], encoder: Encoder) -> tuple[str, int]:
    return recipe["learner"] if recipe["learner"] in NATIVE else "skops", len(encoder.owners)


def _is_harmless(learner: Learner) -> bool:
    """A booster's text settings can name files and hosts, so a stranger's recipe may hold only numbers."""
    return learner.name not in NATIVE or all(
        name.isidentifier() and isinstance(value, int | float) for name, value in learner.params.items()
    )


def _is_json(params: dict[str, Any]) -> bool:
    try:
        json.dumps(params)
    except TypeError:
        return False
    return True
