"""The wear of a measure as a subject of `train` and `forecast`."""

import logging
from collections.abc import Iterator
from functools import partial

import pandas as pd

from modeling.evaluation.folds import Split, splits
from modeling.evaluation.models import Stored
from modeling.evaluation.runner import numbered
from modeling.forecasting import backtest, baselines, dated, marts
from modeling.forecasting.baselines import Baseline
from modeling.forecasting.calibration import MIN_PAIRS, MIN_SITES
from modeling.forecasting.features import BY_SURFACE
from modeling.forecasting.measures import SURFACES, Measure, find_measure
from modeling.forecasting.priors import FamilyPrior, Prior, family_prior, ltpp_prior
from modeling.forecasting.subjects import Answer, Curve, Question, Training
from modeling.forecasting.surfaces import Teachers, can_learn, choose_teachers, fit_surfaces
from modeling.forecasting.trees import TreeForecaster
from warehouse.attach import Connection
from warehouse.database import Db, connect
from warehouse.errors import PavecastError

log = logging.getLogger("pavecast")

VIEW = "results.stored_forecast"
FOLDS = 5


def target(con: Connection, name: str) -> str:
    return find_measure(con, name).name


def training(db: Db, target: str, surface: str | None, seed: int, curve: Curve) -> Training:
    with connect(db) as con:
        measure = find_measure(con, target)
    only = surface or measure.only_on
    surfaces = [only] if only else list(SURFACES)
    given = [] if curve is None else [family_prior(measure, name, curve) for name in surfaces]
    pairs = marts.training_pairs(db, target, surfaces, seed)
    by_site = _splits(pairs, "sites", seed)

    from_ltpp = [prior for name in surfaces if (prior := ltpp_prior(measure, name))]
    teachers: Teachers = {}
    if by_site and not given and (_has_third_surveys(pairs) or not from_ltpp):
        teachers = choose_teachers(pairs, by_site, surfaces, measure.same_on_every_surface)
    priors: list[Prior] = [prior for prior in given or from_ltpp if prior.surface not in teachers]
    if not teachers and not (priors and len(marts.sampled_sections(db, target, seed, surveys=1))):
        raise _too_little_data(pairs, target, only, has_prior=bool(priors))
    _describe(pairs, measure, teachers, priors)

    folds = {"sites": by_site}
    if teachers:
        folds["future"] = _splits(pairs, "future", seed)
        folds = {name: _testable(pairs, parts, teachers) for name, parts in folds.items()}
        if not folds["future"]:
            log.warning("The surveys span too few years to validate on later years as well.")
    return Training(
        rows=pairs,
        outcome="target_value",
        folds=numbered(folds),
        model=TreeForecaster.MODEL if teachers else Prior.MODEL,
        fit=partial(fit_surfaces, measure=measure, teachers=teachers, priors=priors, seed=seed),
        baselines={name: partial(Baseline, name=name, measure=measure) for name in baselines.NAMES},
        scorer=partial(backtest.scores, measure=measure, seed=seed),
        headline=["rows", "sites", "mae", "r2", "coverage_90", "width_90"],
        settings={
            "folds": FOLDS,
            "features": {name: BY_SURFACE[group[0]] for name, group in teachers.items()},
            "curve": curve and [f"{age:g}={value:g}" for age, value in sorted(curve.items())],
        },
    )


def _has_third_surveys(pairs: pd.DataFrame) -> bool:
    """Two surveys cannot tell wear from a change of equipment, however many roads they cover."""
    return pairs.loc[pairs["readings"] > 1, "site_id"].nunique() >= MIN_SITES


def _too_little_data(pairs: pd.DataFrame, target: str, surface: str | None, has_prior: bool) -> PavecastError:
    start = f"Too little data to calibrate a forecast of {target}{f' on {surface}' if surface else ''}"
    if has_prior:
        return PavecastError(f"{start}: no section has a survey of it. Load one.")
    return PavecastError(
        f"{start}: {len(pairs)} pairs of surveys with no work between them, from {pairs['site_id'].nunique()} "
        f"sites. With a fifth of the sites held out, {MIN_PAIRS} pairs from {MIN_SITES} sites must remain. "
        "`pavecast check` shows where sections are lost. To start from a family curve of your own, give its "
        "reading at two or more ages, as in --curve AGE=READING."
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


def _describe(pairs: pd.DataFrame, measure: Measure, teachers: Teachers, priors: list[Prior]) -> None:
    if not teachers:
        source = (
            "your curve" if isinstance(priors[0], FamilyPrior) else "LTPP's roads, as the surveys are too few"
        )
        log.warning(
            "Forecasts of %s start from %s. They are marked from_prior, and their intervals are widened.",
            measure.name,
            source,
        )
        return
    for surface, own in pairs.groupby("surface"):
        found = f"{len(own)} pairs of surveys from {own['site_id'].nunique()} sites"
        if surface in (prior.surface for prior in priors):
            log.warning("%s has only %s, so it starts from LTPP's roads.", str(surface).capitalize(), found)
        elif surface not in teachers:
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
