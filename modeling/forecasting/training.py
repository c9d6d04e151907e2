"""Validating, fitting, calibrating and storing a forecaster."""

import logging
from functools import partial

import numpy as np
import pandas as pd

from modeling import store
from modeling.forecasting import backtest, marts
from modeling.forecasting.backtest import BASELINE, LEVELS, MODEL, quantile
from modeling.forecasting.calibration import MIN_PAIRS, MIN_SITES, can_calibrate
from modeling.forecasting.fitting import fit
from modeling.forecasting.forecaster import FORMAT, Forecaster, bounds
from modeling.forecasting.measures import ONSET, Measure, find_measure
from modeling.forecasting.rows import METHOD, lists, summarise
from modeling.parallel import each
from modeling.workbench.validation import Split, splits
from warehouse.database import Db, connect
from warehouse.errors import PavecastError

log = logging.getLogger("pavecast")

SURFACES = ("asphalt", "concrete")
FOLDS = 5


def train(
    measure: str, db: Db = None, *, surface: str = "asphalt", name: str | None = None, seed: int = 0
) -> pd.DataFrame:
    """Train a forecaster of `measure`, or of `crack-onset`, and store it as a run.

    Returns its scores on unseen sites, and on unseen sites in later years, each beside the baseline's.
    """
    if measure.lower() == ONSET:
        from modeling.forecasting.onset import train_onset

        return train_onset(db, name=name, seed=seed)
    if surface not in SURFACES:
        raise PavecastError(f"There is no surface {surface!r}. Choose asphalt or concrete.")
    with connect(db) as con:
        target = find_measure(con, measure)

    with store.record(db, "train", name or target.name, target=target.name, seed=seed) as run:
        pairs = marts.training_pairs(db, target.name, surface, seed)
        folds = _folds(pairs, target, surface, seed)
        log.info(
            "Training %s on %d pairs of surveys from %d sites.",
            target.name,
            len(pairs),
            pairs["site_id"].nunique(),
        )
        if pairs["site_id"].equals(pairs["section_id"]):
            log.warning(
                "Every section is a site of its own, which flatters the scores. Give sections a site."
            )
        tested = [(validation, split) for validation, parts in folds.items() for split in parts]
        everything = Split(np.arange(len(pairs)), np.arange(0))
        (forecaster, _), *outcomes = each(
            partial(_fit_and_predict, pairs, target, surface, seed),
            [everything, *(split for _, split in tested)],
            "Fits",
        )
        summary = []
        for validation, parts in folds.items():
            values = [
                values for (kind, _), (_, values) in zip(tested, outcomes, strict=True) if kind == validation
            ]
            metrics = _store_backtest(run, pairs, parts, np.concatenate(values), target, validation, seed)
            summary.append(metrics[metrics["slice"] == "all"].assign(validation=validation))
        run.add_input(pairs)
        run.add_model(target.name, MODEL, FORMAT, forecaster.to_bytes())
        run.settings.update(
            surface=surface, horizon_years=forecaster.horizon, folds=FOLDS, features=forecaster.features
        )
    return summarise(
        pd.concat(summary), run.run_id, ["rows", "sites", "mae", "r2", "coverage_90", "width_90"]
    )


def _folds(pairs: pd.DataFrame, measure: Measure, surface: str, seed: int) -> dict[str, list[Split]]:
    def usable(validation: str) -> list[Split]:
        try:
            parts = splits(pairs, validation, FOLDS, seed) if can_calibrate(pairs) else []
        except PavecastError:
            return []
        return parts if all(can_calibrate(pairs.iloc[part.train]) for part in parts) else []

    folds = {validation: parts for validation in ("sites", "future") if (parts := usable(validation))}
    if "sites" not in folds:
        raise PavecastError(
            f"Too little data to calibrate a forecast of {measure.name} on {surface}: {len(pairs)} pairs of "
            f"surveys with no work between them, from {pairs['site_id'].nunique()} sites. With a fifth of "
            f"the sites held out, {MIN_PAIRS} pairs from {MIN_SITES} sites must remain. "
            "`pavecast check` shows where sections are lost."
        )
    if "future" not in folds:
        log.warning("The surveys span too few years to validate on later years as well.")
    return folds


def _fit_and_predict(
    pairs: pd.DataFrame, measure: Measure, surface: str, seed: int, split: Split
) -> tuple[Forecaster, np.ndarray]:
    forecaster = fit(pairs.iloc[split.train], measure, surface, seed)
    if not len(split.test):
        return forecaster, np.empty(0)
    return forecaster, backtest.predict_pairs(forecaster, pairs.iloc[split.test])


def _store_backtest(
    run: store.Recorder,
    pairs: pd.DataFrame,
    parts: list[Split],
    values: np.ndarray,
    measure: Measure,
    validation: str,
    seed: int,
) -> pd.DataFrame:
    scope = {"target": measure.name, "validation": validation}
    row_id = np.concatenate([part.test for part in parts])
    tested = pairs.iloc[row_id].reset_index(drop=True)
    rows = tested[["section_id", "site_id", "origin_date", "target_date", "origin_value"]].assign(
        row_id=row_id,
        fold=np.repeat(np.arange(len(parts)), [len(part.test) for part in parts]),
        actual=tested["target_value"],
    )
    run.add(
        "prediction", rows.assign(value=quantile(values, 0.5), quantiles=lists(values)), model=MODEL, **scope
    )
    run.add("prediction", rows.assign(value=rows["origin_value"]), model=BASELINE, **scope)
    for level in LEVELS:
        lower, upper = (quantile(values, end) for end in bounds(level))
        ends = pd.DataFrame({"row_id": row_id, "lower": lower, "upper": upper})
        run.add("prediction_interval", ends, model=MODEL, method=METHOD, level=level, **scope)
    metrics = backtest.scores(tested, values, measure, seed)
    run.add("metric", metrics, **scope)
    return metrics
