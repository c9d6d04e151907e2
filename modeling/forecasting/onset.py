"""When a new surface will first crack: a survival model for ages that surveys only bracket."""

import json
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import xgboost as xgb
from scipy import optimize, stats

from modeling.evaluation.folds import splits
from modeling.evaluation.models import Stored
from modeling.evaluation.quantiles import PROBABILITIES, quantile
from modeling.evaluation.runner import numbered
from modeling.forecasting import marts
from modeling.forecasting.calibration import MIN_SITES
from modeling.forecasting.features import PLACE, TRAFFIC
from modeling.forecasting.measures import ONSET
from modeling.forecasting.subjects import Answer, Curve, Question, Training
from warehouse.attach import Connection
from warehouse.database import Db
from warehouse.errors import PavecastError

log = logging.getLogger("pavecast")

VIEW = "results.onset_forecast"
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
    [
        "section_id",
        "site_id",
        "surface_date as origin_date",
        "sound_until_years",
        "cracked_by_years",
        *FEATURES,
    ]
)


@dataclass
class Onset:
    """Log-logistic ages, with trees for the median."""

    trees: xgb.Booster
    scale: float

    def log_median(self, surfaces: pd.DataFrame) -> np.ndarray:
        return self.trees.inplace_predict(_inputs(surfaces), predict_type="margin").astype(float)

    def predict(self, surfaces: pd.DataFrame) -> np.ndarray:
        return _ages(self.log_median(surfaces), self.scale)

    def stored(self) -> list[Stored]:
        content = {"trees": self.trees.save_raw("json").decode(), "scale": self.scale}
        return [Stored(ONSET, MODEL, FORMAT, json.dumps(content).encode(), "asphalt", borrowed=False)]

    @classmethod
    def from_bytes(cls, content: bytes) -> "Onset":
        fields = json.loads(content)
        return cls(xgb.Booster(model_file=bytearray(fields["trees"].encode())), fields["scale"])


class PlainCurve:
    """The baseline: the likeliest curve that knows nothing about a road."""

    def __init__(self, surfaces: pd.DataFrame) -> None:
        found = optimize.minimize(
            lambda x: -_log_likelihood(surfaces, x[0], np.exp(x[1])), [2, 0], bounds=[(-3, 6), (-3, 2)]
        )
        self.location, self.scale = float(found.x[0]), float(np.exp(found.x[1]))

    def predict(self, surfaces: pd.DataFrame) -> np.ndarray:
        return _ages(np.full(len(surfaces), self.location), self.scale)


def target(con: Connection, name: str) -> str:
    return ONSET


def training(db: Db, target: str, surface: str | None, seed: int, curve: Curve) -> Training:
    if curve is not None:
        raise PavecastError(f"{ONSET} takes no curve. That is for a measure.")
    if surface == "concrete":
        raise PavecastError(f"{ONSET} is for asphalt. For concrete, run `pavecast train cracking`.")
    sections = marts.sampled_sections(db, "cracking", seed, surveys=1)
    found = _surfaces(marts.Batches(db, [], sections), "sound_until_years is not null")
    surfaces = pd.concat([rows for _, rows in found], ignore_index=True)
    cracked, sites = surfaces["cracked_by_years"].count(), surfaces["site_id"].nunique()
    if cracked < MIN_CRACKED or sites < MIN_SITES:
        raise PavecastError(
            f"Too little data for {ONSET}: {cracked} surfaces of known age were seen to crack, on {sites} sites. "
            f"It needs {MIN_CRACKED} on {MIN_SITES} sites."
        )
    log.info("Training %s on %d surfaces from %d sites; %d cracked.", ONSET, len(surfaces), sites, cracked)
    return Training(
        rows=surfaces,
        outcome=None,
        folds=numbered({"sites": splits(surfaces, "sites", 5, seed)}),
        model=MODEL,
        fit=partial(_fit, seed=seed),
        baselines={BASELINE: PlainCurve},
        scorer=_scores,
        headline=["rows", "sites", "log_likelihood", "concordance"],
        settings={"features": FEATURES},
    )


def answers(db: Db, models: list[Stored], question: Question) -> Iterator[Answer]:
    """The probability that each section's current surface has cracked by each age."""
    if question.at is not None or question.to_year is not None:
        raise PavecastError(f"{ONSET} is forecast by the age of the surface. Use --years.")
    model = models[0].open({FORMAT: Onset.from_bytes})
    ages = range(1, (question.years or DEFAULT_YEARS) + 1)
    for sections, surfaces in _surfaces(marts.Batches(db, []), "is_current and origin_date is not null"):
        skipped = sections[~sections.isin(surfaces["section_id"])].to_frame().assign(reason=NO_SURFACE)
        rows = _chances(model, surfaces, ages) if len(surfaces) else pd.DataFrame()
        yield Answer(rows.assign(model=MODEL), skipped)


def _surfaces(batches: marts.Batches, condition: str) -> Iterator[tuple[pd.Series, pd.DataFrame]]:
    """Each batch's sections, and their rows of mart.crack_onset."""
    query = f"select {_COLUMNS} from mart.crack_onset where {condition} order by section_id, construction_no"
    for sections in batches.parts:
        with batches.open(sections) as batch:
            surfaces = batch.frame(query)
        yield sections, surfaces


def _ages(location: np.ndarray, scale: float) -> np.ndarray:
    """values[surface, PROBABILITIES]: quantiles of the age at onset."""
    return np.exp(location[:, None] + scale * stats.logistic.ppf(PROBABILITIES))


def _chances(model: Onset, surfaces: pd.DataFrame, ages: range) -> pd.DataFrame:
    location = model.log_median(surfaces)
    return pd.concat(
        surfaces[["section_id", "site_id"]].assign(
            origin_date=surfaces["origin_date"],
            target_date=surfaces["origin_date"] + pd.DateOffset(years=age),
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


def _fit(surfaces: pd.DataFrame, seed: int) -> Onset:
    """Held-out sites choose the number of trees and set the scale, so the probabilities allow for their errors."""
    plain = PlainCurve(surfaces)
    location, scale = plain.location, plain.scale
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


def _scores(rows: pd.DataFrame, ages: np.ndarray) -> pd.DataFrame:
    """Concordance counts two surfaces of one fold where one was seen cracked before the other's last sound survey."""
    median = np.log(quantile(ages, 0.5))
    rows = rows.assign(
        location=median, scale=(np.log(quantile(ages, 0.9)) - median) / stats.logistic.ppf(0.9)
    )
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
