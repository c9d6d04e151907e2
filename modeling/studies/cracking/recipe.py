"""The cracking study: wheel-path cracking and the age at which it starts, from three tuned ensembles."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import pandas as pd
from optuna.distributions import CategoricalDistribution as Choice
from optuna.distributions import FloatDistribution as Real
from optuna.distributions import IntDistribution as Whole

from modeling.runs import Outcome, outcome
from modeling.store import record
from modeling.studies.sampling import sample_sections
from modeling.studies.selection import FLEXIBLE, select
from modeling.workbench.bench import Bench
from modeling.workbench.candidates import Candidate, describe
from modeling.workbench.dataset import fetch_from
from modeling.workbench.learners import LEARNERS
from modeling.workbench.tuning import FORESTS, Search
from warehouse.database import Db, connect
from warehouse.errors import PavecastError
from warehouse.quoting import literal
from warehouse.units import System, check_units

SOUTH = ("Alabama", "Arkansas", "Florida", "Georgia", "Louisiana", "Mississippi", "New Mexico", "Oklahoma",
         "South Carolina", "Tennessee", "Texas")  # fmt: skip
TARGETS = ("wheel_path_cracking", "crack_initiation_age")
MATERIALS = ("base_material", "subgrade_material")
FEATURES = (
    "construction_no",
    "layer_count",
    *(f"{role}_thickness_mm" for role in ("overlay", "surface", "binder", "base", "subbase")),
    *MATERIALS,
    *(
        f"{role}_{mix}_pct"
        for mix in ("air_voids", "vma", "vfa")
        for role in ("overlay", "surface", "binder")
    ),
    "density_kg_m3",
    "laydown_temperature_c",
    "temperature_c",
    "precipitation_mm",
    "freeze_thaw_days",
    "esal",
    "age_years",
)
# Without `full`. The public LTPP sample fits, even with every state.
MAX_ROWS = 10_000
# The paper says that its ensembles beat linear regression, and gives no figure for it.
LINEAR = Candidate("linear", LEARNERS["linear"])
# Rows kept for the scatter panels of the paper's Figure 3. More would only blot them.
SCATTER_ROWS = 400
HEADLINES = {
    "results.cracking_performance": "slice = 'test'",
    "results.cracking_importance": "true",
    "results.cracking_material_gain": "true",
    "results.note": "true",
}
NOTES = (
    "`rows` scores higher than `sites` because random rows leave other surveys of each test section "
    "among the training rows, so the model can recall a road instead of predicting one.",
    "crack_initiation_age is retrospective: it leaves out periods that never cracked and uses inputs from "
    "after the first crack. To forecast onset, use `pavecast train crack-onset`.",
)


def run(
    db: Db = None,
    *,
    states: Sequence[str] = SOUTH,
    construction_numbers: Sequence[int] = (1, 2, 3),
    all_pavements: bool = False,
    targets: Sequence[str] = TARGETS,
    features: Sequence[str] = FEATURES,
    models: Sequence[Candidate] | None = None,
    validations: Sequence[str] = ("sites", "rows"),
    folds: int = 5,
    max_rows: int | None = None,
    full: bool = False,
    seed: int = 0,
    units: System = "metric",
) -> Outcome:
    """`states` may be "all". `all_pavements` adds those that are not flexible.

    `models` replaces `ensembles(full)` and the linear model. Five folds give the paper's 80/20 split.
    """
    check_units(units)
    states = [states] if isinstance(states, str) else states or SOUTH
    max_rows = MAX_ROWS if max_rows is None and not full else max_rows
    rows, left_out = _read(db, states, construction_numbers, all_pavements)
    rows = sample_sections(rows, max_rows, seed)
    models = models or [*ensembles(full), LINEAR]
    settings = {
        "states": states,
        "construction_numbers": construction_numbers,
        "all_pavements": all_pavements,
        "features": features,
        "validation": validations,
        "folds": folds,
        "max_rows": max_rows,
        "full": full,
        **describe(models),
    }
    with record(db, "study", "cracking", seed=seed, settings=settings) as recorder:
        prepare = partial(Bench, recorder, rows, validations=validations, folds=folds, screen=True, seed=seed)
        # Both are set up first, so that a target with too few rows stops the study before its long part.
        for bench in [prepare(target, features) for target in targets]:
            bench.report_gaps()
            bench.add("finding", _scatter(bench), topic="scatter")
            bench.compare(models)
            for name, model in bench.keep(models).items():
                bench.explain(name, model, shap=model.learner.name == "xgboost")
                if set(features) > set(MATERIALS):
                    bench.ablate(name, MATERIALS, f"{name}/no_materials")
        recorder.add(
            "finding", _initiation_by_material(rows), target=TARGETS[1], topic="initiation by material"
        )
        recorder.add("finding", pd.DataFrame({"note": [*NOTES, *left_out]}), topic="note")

    found = outcome(db, recorder.run_id, HEADLINES, units)
    scores = found.tables["results.cracking_performance"]
    found.tables["results.cracking_performance"] = scores.drop(
        columns=scores.filter(regex="mse_|slice").columns
    )
    return found


def surveys(
    db: Db = None,
    states: Sequence[str] = SOUTH,
    construction_numbers: Sequence[int] = (1, 2, 3),
    all_pavements: bool = False,
) -> pd.DataFrame:
    """The study's rows of mart.cracking_survey."""
    return _read(db, states, construction_numbers, all_pavements)[0]


def _read(
    db: Db, states: Sequence[str], construction_numbers: Sequence[int], all_pavements: bool
) -> tuple[pd.DataFrame, list[str]]:
    """The rows, and notes on those left out."""
    wanted = f"[{', '.join(literal(state.lower()) for state in states)}]"
    query = (
        f"from mart.cracking_survey where ('all' in {wanted} or lower(state) in {wanted}) "
        f"and construction_no in {[int(number) for number in construction_numbers]}"
    )
    with connect(db) as con:
        known = {"all", *fetch_from(con, "select lower(state) as state from core.state")["state"]}
        if unknown := [state for state in states if state.lower() not in known]:
            raise PavecastError(f"There is no state {unknown[0]!r}. Give a name from core.state, or all.")
        selection = select(con, query, "surveys", [] if all_pavements else [FLEXIBLE])
        return fetch_from(con, selection.query), selection.notes


def ensembles(full: bool = False) -> list[Candidate]:
    """With `full`, the paper's budget over ranges that span its settings; else fewer trees and trials."""
    forest = {
        "min_samples_split": Whole(2, 8),
        "max_features": Choice(["log2", "sqrt", 0.33]),
        "max_depth": Whole(12, 50),
        "min_samples_leaf": Whole(1, 3, log=True),
    }
    booster = {
        "max_depth": Whole(6, 25) if full else Whole(4, 12),
        "min_child_weight": Whole(3, 12),
        "learning_rate": Real(0.005, 0.02, log=True) if full else Real(0.05, 0.12, log=True),
        "subsample": Real(0.6, 0.9),
        "colsample_bytree": Real(0.6, 0.95),
        # The paper's 0.93 to 1.2 is in squared units of the target: 10 to 13 for cracking in ours.
        "gamma": Real(0.1, 15, log=True),
        "n_estimators": Whole(1000, 3000, step=50) if full else Whole(100, 200, step=10),
    }
    if full:
        forest["n_estimators"] = Whole(1000, 2000, step=100)
    budgets = {"random_forest": (80, 38), "extra_trees": (135, 28), "xgboost": (300, 30)}
    found = []
    for name, (grid, guided) in budgets.items():
        space, params = (
            (forest, {"bootstrap": False, "n_estimators": 60}) if name in FORESTS else (booster, {})
        )
        searches = [Search("random", 500, 5), Search("narrow_grid", grid, 5), Search("bayesian", guided, 10)]
        quick = [Search("random", 5), Search("narrow_grid", 4), Search("bayesian", 7)]
        found.append(
            Candidate(name, replace(LEARNERS[name], params=params, space=space), searches if full else quick)
        )
    return found


def _scatter(bench: Bench) -> pd.DataFrame:
    """The target and the numeric inputs of some random rows."""
    numbers = bench.rows[[bench.target, *bench.features]].select_dtypes("number").astype(float)
    some = numbers.sample(min(SCATTER_ROWS, len(numbers)), random_state=bench.seed).rename(index=str)
    return some.stack().dropna().rename_axis(["detail", "item"]).reset_index(name="value")


def _initiation_by_material(rows: pd.DataFrame) -> pd.DataFrame:
    """Each period counts once, however often it was surveyed."""
    periods = rows.drop_duplicates(["section_id", "construction_no"]).fillna(
        dict.fromkeys(MATERIALS, "unknown")
    )
    groups = periods.groupby(list(MATERIALS))
    found = groups["crack_initiation_age"].describe()[["count", "mean", "25%", "50%", "75%"]]
    found = found.assign(
        periods=groups.size(), cracked_at_first_survey=groups["cracked_at_first_survey"].sum()
    )
    return found.astype(float).stack().rename_axis(["item", "detail", "quantity"]).reset_index(name="value")
