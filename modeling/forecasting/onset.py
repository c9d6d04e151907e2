"""When a new surface will first crack: a survival model for ages that surveys only bracket."""

import json
import logging
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import xgboost as xgb
from scipy import optimize, stats

from modeling import store
from modeling.forecasting import marts
from modeling.forecasting.calibration import MIN_SITES
from modeling.forecasting.features import PLACE, TRAFFIC
from modeling.forecasting.measures import ONSET
from modeling.forecasting.rows import rows_of, stored_model, summarise
from modeling.parallel import each
from modeling.workbench.validation import splits
from warehouse.database import Db, connect
from warehouse.errors import PavecastError

log = logging.getLogger("pavecast")

FORMAT = "xgboost-aft-1"
MODEL, BASELINE = "xgboost", "no_covariates"
FEATURES = [
    "is_overlay", "laid_year", "age_years", "last_surfacing_code", "last_overlay_mm", "cracking_before",
    "iri_before", "rutting_before", "layer_count", "asphalt_thickness_mm", "overlay_thickness_mm",
    "concrete_thickness_mm", "base_thickness_mm", "treated_base_thickness_mm", "structural_number",
    "top_material_code", "base_material_code", "subgrade_material_code", *TRAFFIC, *PLACE,
]  # fmt: skip
TREES = {
    "objective": "survival:aft", "aft_loss_distribution": "logistic", "max_depth": 3, "learning_rate": 0.03,
    "min_child_weight": 8, "subsample": 0.7, "colsample_bynode": 0.3, "nthread": 1,
}  # fmt: skip
ROUNDS = (1, 25, 50, 100, 200, 300)
MIN_CRACKED = 30
DEFAULT_YEARS = 20
NO_SURFACE = "no asphalt surface of known age on top"
# Concordance compares every two surfaces, so it looks at no more than this many.
COMPARED = 5_000
_COLUMNS = ", ".join(
    ["section_id", "site_id", "surface_date", "sound_until_years", "cracked_by_years", *FEATURES]
)


@dataclass
class Onset:
    """Log-logistic ages, with trees for the median."""

    trees: xgb.Booster
    scale: float

    def log_median(self, surfaces: pd.DataFrame) -> np.ndarray:
        return self.trees.inplace_predict(_inputs(surfaces), predict_type="margin").astype(float)


def train_onset(db: Db, *, name: str | None, seed: int) -> pd.DataFrame:
    query = f"""select {_COLUMNS} from mart.crack_onset
        where sound_until_years is not null order by section_id, construction_no"""
    surfaces = pd.concat(
        marts.in_batches(db, ONSET, query, marts.sampled_sections(db, seed)), ignore_index=True
    )
    cracked, sites = surfaces["cracked_by_years"].count(), surfaces["site_id"].nunique()
    if cracked < MIN_CRACKED or sites < MIN_SITES:
        raise PavecastError(
            f"Too little data for {ONSET}: {cracked} surfaces of known age were seen to crack, on {sites} sites. "
            f"It needs {MIN_CRACKED} on {MIN_SITES} sites."
        )
    log.info("Training %s on %d surfaces from %d sites; %d cracked.", ONSET, len(surfaces), sites, cracked)
    settings = {"features": FEATURES}
    with store.record(db, "train", name or ONSET, target=ONSET, seed=seed, settings=settings) as run:
        folds = splits(surfaces, "sites", 5, seed)
        final, *fitted = each(
            partial(_fit, seed=seed), [surfaces, *(surfaces.iloc[fold.train] for fold in folds)]
        )
        tested = []
        for number, (fold, model) in enumerate(zip(folds, fitted, strict=True)):
            test = surfaces.iloc[fold.test].assign(fold=number, row_id=fold.test)
            location, scale = _plain_curve(surfaces.iloc[fold.train])
            tested.append(test.assign(model=MODEL, location=model.log_median(test), scale=model.scale))
            tested.append(test.assign(model=BASELINE, location=location, scale=scale))
        held_out = pd.concat(tested, ignore_index=True)
        metrics = pd.concat(
            _scores(rows).assign(model=model) for model, rows in held_out.groupby("model", sort=False)
        )
        run.add("metric", metrics, target=ONSET, validation="sites", slice="all")
        medians = held_out[["model", "row_id", "fold", "section_id", "site_id"]].assign(
            origin_date=held_out["surface_date"], value=np.exp(held_out["location"])
        )
        run.add("prediction", medians, target=ONSET, validation="sites")
        run.add_input(surfaces)
        content = {"trees": final.trees.save_raw("json").decode(), "scale": final.scale}
        run.add_model(ONSET, MODEL, FORMAT, json.dumps(content).encode())
    return summarise(
        metrics.assign(validation="sites"), run.run_id, ["rows", "sites", "log_likelihood", "concordance"]
    )


def store_onset_forecast(db: Db, *, years: int | None, run: str | None) -> str:
    """The probability that each section's current surface has cracked by each age."""
    with connect(db) as con:
        parent, content = stored_model(con, ONSET, run, FORMAT)
    fields = json.loads(content)
    model = Onset(xgb.Booster(model_file=bytearray(fields["trees"].encode())), fields["scale"])
    ages = range(1, (years or DEFAULT_YEARS) + 1)
    query = f"""select {_COLUMNS} from chosen_section
        left join (from mart.crack_onset where is_current) using (section_id) order by section_id, construction_no"""
    with store.record(
        db, "forecast", ONSET, target=ONSET, parent_run_id=parent, settings={"years": ages[-1]}
    ) as recorder:
        skipped = 0
        for batch in marts.in_batches(db, ONSET, query):
            known = batch["surface_date"].notna()
            recorder.add("skipped", batch.loc[~known, ["section_id"]], reason=NO_SURFACE)
            skipped += (~known).sum()
            if known.any():
                rows = _chances(model, batch[known], ages)
                rows["row_id"] = recorder.input_rows * len(ages) + np.arange(len(rows))
                recorder.add("prediction", rows, target=ONSET, model=MODEL, validation="forecast")
                recorder.add_input(batch[known])
        if not recorder.input_rows:
            raise PavecastError("No section has an asphalt surface whose date of laying is known.")
    if skipped:
        log.warning("Left out, and listed in results.skipped: %d with %s.", skipped, NO_SURFACE)
    return rows_of(recorder.run_id, "results.onset_forecast", "section_id, date", db)


def _chances(model: Onset, surfaces: pd.DataFrame, ages: range) -> pd.DataFrame:
    location = model.log_median(surfaces)
    return pd.concat(
        surfaces[["section_id", "site_id"]].assign(
            origin_date=surfaces["surface_date"],
            target_date=surfaces["surface_date"] + pd.DateOffset(years=age),
            value=stats.logistic.cdf(np.log(age), location, model.scale),
        )
        for age in ages
    )


def _inputs(surfaces: pd.DataFrame) -> np.ndarray:
    return surfaces[FEATURES].to_numpy(np.float32, na_value=np.nan)


def _brackets(surfaces: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    return surfaces["sound_until_years"].to_numpy(), surfaces["cracked_by_years"].fillna(np.inf).to_numpy()


def _log_likelihood(surfaces: pd.DataFrame, location: np.ndarray | float, scale: np.ndarray | float) -> float:
    """The mean log of the probability that onset fell within each bracket."""
    with np.errstate(divide="ignore"):
        before, by = (stats.logistic.cdf(np.log(age), location, scale) for age in _brackets(surfaces))
    return float(np.log(np.maximum(by - before, 1e-12)).mean())


def _plain_curve(surfaces: pd.DataFrame) -> tuple[float, float]:
    """The location and scale of the likeliest curve that knows nothing about a road."""
    found = optimize.minimize(
        lambda x: -_log_likelihood(surfaces, x[0], np.exp(x[1])), [2, 0], bounds=[(-3, 6), (-3, 2)]
    )
    return float(found.x[0]), float(np.exp(found.x[1]))


def _fit(surfaces: pd.DataFrame, seed: int) -> Onset:
    """Held-out sites choose the number of trees and set the scale, so the probabilities allow for their errors."""
    location, scale = _plain_curve(surfaces)
    settings = TREES | {"seed": seed, "base_score": np.exp(location), "aft_loss_distribution_scale": scale}

    def grow(rows: pd.DataFrame, rounds: int) -> xgb.Booster:
        lower, upper = _brackets(rows)
        return xgb.train(
            settings, xgb.DMatrix(_inputs(rows), label_lower_bound=lower, label_upper_bound=upper), rounds
        )

    held_out = np.empty((len(ROUNDS), len(surfaces)))
    for train, test in splits(surfaces, "sites", 4, seed):
        trees = grow(surfaces.iloc[train], ROUNDS[-1])
        held_out[:, test] = [
            Onset(trees[:rounds], scale).log_median(surfaces.iloc[test]) for rounds in ROUNDS
        ]
    best = int(np.argmax([_log_likelihood(surfaces, guess, scale) for guess in held_out]))
    found = optimize.minimize_scalar(
        lambda scale: -_log_likelihood(surfaces, held_out[best], scale), bounds=(0.05, 5)
    )
    return Onset(grow(surfaces, ROUNDS[best]), float(found.x))


def _scores(rows: pd.DataFrame) -> pd.DataFrame:
    """Concordance counts two surfaces of one fold where one was seen cracked before the other's last sound survey."""
    agreed = []
    for _, fold in rows.groupby("fold"):
        fold = fold.iloc[:: len(fold) // COMPARED + 1]
        (sound, cracked), location = _brackets(fold), fold["location"].to_numpy()
        first, second = np.nonzero(cracked[:, None] <= sound)
        agreed.append((np.sign(location[second] - location[first]) + 1) / 2)
    found = {
        "rows": len(rows),
        "sites": rows["site_id"].nunique(),
        "log_likelihood": _log_likelihood(rows, rows["location"].to_numpy(), rows["scale"].to_numpy()),
        "concordance": np.concatenate(agreed).mean(),
    }
    return pd.DataFrame({"metric": list(found), "value": list(found.values())})
