"""The wear of a measure as a subject of `train` and `forecast`."""

import logging
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from modeling.evaluation.folds import Split, splits
from modeling.evaluation.models import Stored
from modeling.evaluation.runner import numbered
from modeling.forecasting import backtest, dated, marts
from modeling.forecasting.calibration import MIN_PAIRS, MIN_SITES
from modeling.forecasting.features import BY_SURFACE
from modeling.forecasting.measures import SURFACES, Measure, find_measure
from modeling.forecasting.subjects import Answer, Question, Training
from modeling.forecasting.surfaces import MODEL, Teachers, can_learn, choose_teachers, fit_surfaces
from warehouse.attach import Connection
from warehouse.database import Db, connect
from warehouse.errors import PavecastError

log = logging.getLogger("pavecast")

VIEW = "results.stored_forecast"
FOLDS = 5


class LastValue:
    """The baseline: nothing changes. It has nothing to learn from the pairs."""

    def __init__(self, pairs: pd.DataFrame) -> None:
        pass

    def predict(self, pairs: pd.DataFrame) -> np.ndarray:
        return pairs["origin_value"].to_numpy()


def target(con: Connection, name: str) -> str:
    return find_measure(con, name).name


def training(db: Db, target: str, surface: str | None, seed: int) -> Training:
    with connect(db) as con:
        measure = find_measure(con, target)
    only = surface or measure.only_on
    surfaces = [only] if only else list(SURFACES)
    pairs = marts.training_pairs(db, target, surfaces, seed)
    by_site = _splits(pairs, "sites", seed)
    teachers = choose_teachers(pairs, by_site, surfaces, measure.same_on_every_surface) if by_site else {}
    if not teachers:
        raise PavecastError(
            f"Too little data to calibrate a forecast of {target}{f' on {only}' if only else ''}: {len(pairs)} "
            f"pairs of surveys with no work between them, from {pairs['site_id'].nunique()} sites. With a "
            f"fifth of the sites held out, {MIN_PAIRS} pairs from {MIN_SITES} sites must remain. "
            "`pavecast check` shows where sections are lost."
        )
    _describe(pairs, measure, teachers)
    folds = {"sites": _testable(pairs, by_site, teachers)}
    if future := _testable(pairs, _splits(pairs, "future", seed), teachers):
        folds["future"] = future
    else:
        log.warning("The surveys span too few years to validate on later years as well.")
    return Training(
        rows=pairs,
        outcome="target_value",
        folds=numbered(folds),
        model=MODEL,
        fit=partial(fit_surfaces, measure=measure, teachers=teachers, seed=seed),
        baseline="last_value",
        fit_baseline=LastValue,
        scorer=partial(backtest.scores, measure=measure, seed=seed),
        headline=["rows", "sites", "mae", "r2", "coverage_90", "width_90"],
        settings={
            "folds": FOLDS,
            "features": {name: BY_SURFACE[group[0]] for name, group in teachers.items()},
        },
    )


def answers(db: Db, models: list[Stored], question: Question) -> Iterator[Answer]:
    return dated.forecasts(db, models, question)


def _splits(pairs: pd.DataFrame, validation: str, seed: int) -> list[Split]:
    try:
        return splits(pairs, validation, FOLDS, seed) if len(pairs) else []
    except PavecastError:
        return []


def _testable(pairs: pd.DataFrame, folds: list[Split], teachers: Teachers) -> list[Split]:
    """The folds, testing only the surfaces that every one of them can fit a forecaster for."""
    keys = pairs[["surface", "site_id"]]
    fitted = [
        name for name, group in teachers.items() if all(can_learn(keys.iloc[f.train], group) for f in folds)
    ]
    served = keys["surface"].isin(fitted).to_numpy()
    return [Split(train, test[served[test]]) for train, test in folds if served[test].any()]


def _describe(pairs: pd.DataFrame, measure: Measure, teachers: Teachers) -> None:
    for surface, own in pairs.groupby("surface"):
        found = f"{len(own)} pairs of surveys from {own['site_id'].nunique()} sites"
        if surface not in teachers:
            log.warning(
                "%s gets no forecast of %s: %s are too few.", str(surface).capitalize(), measure.name, found
            )
        elif teachers[str(surface)] != (surface,):
            log.warning(
                "%s has only %s, so it borrows, with wider intervals.", str(surface).capitalize(), found
            )
        else:
            log.info("Training %s on %s: %s.", measure.name, surface, found)
    if pairs["site_id"].equals(pairs["section_id"]):
        log.warning("Every section is a site of its own, which flatters the scores. Give sections a site.")
