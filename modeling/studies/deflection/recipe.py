"""The deflection study: how the preparation of inputs changes next year's predicted D0 and IRI."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Any, NamedTuple

import pandas as pd
from optuna.distributions import CategoricalDistribution as Choice

from modeling.evaluation.folds import splits
from modeling.runs import Outcome, outcome
from modeling.store import record
from modeling.studies.deflection.segments import SEGMENT, diverse_segments
from modeling.studies.sampling import sample
from modeling.studies.selection import FLEXIBLE, select
from modeling.workbench.bench import Bench
from modeling.workbench.candidates import Candidate, Job
from modeling.workbench.dataset import MIN_ROWS
from modeling.workbench.learners import LEARNERS
from modeling.workbench.models import fit
from modeling.workbench.tuning import Search
from warehouse.attach import Connection
from warehouse.database import Db, connect
from warehouse.errors import PavecastError
from warehouse.snapshot import Snapshot
from warehouse.units import System, check_units

BASIN = ["d0_micron", "d20_micron", "d30_micron", "d45_micron", "d60_micron", "d90_micron"]
INDEXES = ["d0_micron", "sci_micron", "bdi_micron", "bci_micron", "area_cm"]
CLASSES = ["d0_micron", "weak_surface", "weak_base", "weak_subgrade", "area_class"]
SCENARIOS = {
    1: (BASIN, "five_year_esal"),
    2: (INDEXES, "five_year_esal"),
    3: (CLASSES, "five_year_esal"),
    4: (CLASSES, "traffic_class"),
    5: (CLASSES, "traffic_class"),
}
TUNED = 5
Grids = dict[str, dict[str, list[Any]]]
# The paper's Table 1. Its gammas suit raw microns, so `scale` is added for scaled inputs.
FULL_GRIDS: Grids = {
    "svr": {"kernel": ["linear", "poly", "rbf", "sigmoid"], "C": [1, 1.5, 10], "gamma": [1e-7, 1e-4, "scale"],
            "epsilon": [0.1, 0.2, 0.3, 0.5]},
    "random_forest": {"bootstrap": [True, False], "max_depth": [5, 10, 20, 50, 100, None],
                      "max_features": [2, 3, 1.0], "min_samples_leaf": [1, 3, 4, 5],
                      "min_samples_split": [2, 8, 10, 12], "n_estimators": [10, 100, 200, 300, 600]},
    "mlp": {"hidden_layer_sizes": [50, 100, 200, 500], "solver": ["lbfgs", "sgd", "adam"],
            "learning_rate": ["constant", "invscaling", "adaptive"], "max_iter": [200, 400, 500, 600, 800]},
}  # fmt: skip
QUICK_GRIDS: Grids = {
    "svr": {"kernel": ["linear", "rbf"], "epsilon": [0.1, 0.3]},
    "random_forest": {"max_features": [3, 1.0], "min_samples_leaf": [1, 5]},
    "mlp": {"hidden_layer_sizes": [50], "solver": ["lbfgs", "adam"]},
}
# With basins the grid is five times as large.
MAX_ROWS = {True: 1_800, False: 8_000}
FULL_ROWS = 40_000
FEWEST_ROWS = 3 * MIN_ROWS
# The paper keeps only segments whose traffic and history of work are known.
REQUIRED = ("five_year_esal", "surface_age_years")
HISTORIES = {3: "mart.three_year_history", 2: "mart.two_year_history"}
# The reading a year before the origin, on it, and a year after it.
READINGS = {
    "d0": ("prior_d0_micron", "d0_micron", "next_d0_micron"),
    "iri": ("prior_iri", "last_iri", "next_iri"),
}


class Plan(NamedTuple):
    """The histories that have every reading of the target and, with `basins`, of D0."""

    target: str
    basins: bool
    years: int

    def where(self) -> str:
        measures = [self.target, "d0"] if self.basins else [self.target]
        return " + ".join(name for one in measures for name in READINGS[one][-self.years :]) + " is not null"

    def query(self, condition: str) -> str:
        _, last, following = READINGS[self.target]
        columns = f"*, {last} as origin_value, {following} as {self.target}"
        return f"select {columns} from {HISTORIES[self.years]} where {self.where()} and {condition}"


def run(
    db: Db = None,
    *,
    validation: Sequence[str] | str = "sites",
    all_pavements: bool = False,
    allow_gaps: bool = False,
    folds: int | None = None,
    max_rows: int | None = None,
    seed: int = 0,
    full: bool = False,
    units: System = "metric",
) -> Outcome:
    """Without yearly basins, only the IRI half runs. `validation` adds to `sites`.

    The paper's rows are flexible pavement of known traffic and age. `all_pavements` and `allow_gaps` lift that.
    """
    check_units(units)
    folds = (5 if full else 3) if folds is None else folds
    validations = [validation] if isinstance(validation, str) else list(validation)
    with connect(db) as con:
        snapshot = _candidates(con, max(max_rows or 0, FULL_ROWS), seed)
        selection = select(
            con,
            snapshot.sql(f"select is_flexible, {', '.join(REQUIRED)} from {HISTORIES[2]}"),
            "pairs of years",
            [] if all_pavements else [FLEXIBLE],
            () if allow_gaps else REQUIRED,
        )
        plans = _plans(con, snapshot, selection.condition)
        if not plans:
            raise PavecastError(
                f"The study needs {FEWEST_ROWS} pairs of IRI or deflection surveys from consecutive years, "
                "on three sites or more. Load more surveys; mart.two_year_history lists the pairs."
                + "".join(f" {note}" for note in selection.notes)
            )
        if max_rows is None:
            max_rows = FULL_ROWS if full else MAX_ROWS["d0" in plans]
        samples = {
            target: sample(con, snapshot.sql(plan.query(selection.condition)), max_rows, seed)
            for target, plan in plans.items()
        }
    settings = {"validation": validations, "folds": folds, "max_rows": max_rows, "full": full}
    settings |= {"all_pavements": all_pavements, "allow_gaps": allow_gaps}
    segments = diverse_segments(samples)

    with record(db, "study", "deflection", seed=seed, settings=settings) as recorder:
        for target, basins, longest in plans.values():
            rows = samples[target]
            bench = Bench(
                recorder,
                rows,
                target,
                ["origin_value"],
                validations=validations,
                folds=folds,
                seed=seed,
            )
            entries = []
            for years in range(2, longest + 1):
                grid = list(_grid(target, years, basins, full))
                entries += grid
                if target == "iri" and basins:
                    entries += _given_d0(bench, grid, years)
            bench.compare(entries)
            bench.keep([entry for entry in entries if entry.name == f"random_forest s{TUNED} {longest}y"])
            inputs = [(entry.name, ", ".join(entry.features or ())) for entry in entries]
            bench.add("finding", pd.DataFrame(inputs, columns=["item", "note"]), topic="inputs")
            shown = rows.loc[segments[target], SEGMENT].astype(float).rename(index=str)
            shown = shown.reset_index(names="item").melt("item", var_name="quantity")
            bench.add("finding", shown, topic="test segment")
            bench.note(*selection.notes)
            if not basins:
                note = "With no yearly basins, only IRI history was used, and scenario 1 stands for 1 to 3."
                bench.note(note)
    views = ["deflection_iri", "deflection_d0", "deflection_scaling", "note"]
    return outcome(db, recorder.run_id, {f"results.{view}": "true" for view in views}, units)


def _candidates(con: Connection, most: int, seed: int) -> Snapshot:
    """More sections than a sample has rows would only cost time. Those with basins are the scarce ones."""
    order = f"section_id not in (select section_id from core.deflection_drop), md5(section_id || {int(seed)})"
    return Snapshot(con, f"from core.section order by {order} limit {int(most)}")


def _plans(con: Connection, snapshot: Snapshot, condition: str) -> dict[str, Plan]:
    """For each target, the richest plan with enough rows that meet the condition.

    Both lengths of history are tried on the same rows, so that their scores can be compared.
    """
    enough: list[Plan] = []
    for years, view in HISTORIES.items():
        kinds = [Plan("d0", True, years), Plan("iri", True, years), Plan("iri", False, years)]
        tests = [
            f"count(*) filter ({kind.where()}) >= {FEWEST_ROWS} "
            f"and count(distinct site_id) filter ({kind.where()}) >= 3"
            for kind in kinds
        ]
        [passed] = con.sql(
            snapshot.sql(f"select {', '.join(tests)} from {view} where {condition}")
        ).fetchall()
        enough += compress(kinds, passed)
        if all(passed):
            break
    return {kind.target: kind for kind in sorted(enough)}


def _features(target: str, scenario: int, years: int, basins: bool) -> list[str]:
    basin, traffic = SCENARIOS[scenario]
    history = [*(["last_iri"] if target == "iri" else []), *(basin if basins else [])]
    prior = [f"prior_{name.removeprefix('last_')}" for name in history if years == 3]
    return [*history, *prior, traffic, "surface_age_years"]


def _grid(target: str, years: int, basins: bool, full: bool) -> Iterator[Candidate]:
    """As in the paper, scenarios 1 to 4 take scikit-learn's defaults and unscaled numbers."""
    for scenario in SCENARIOS if basins else (1, 4, 5):
        features = _features(target, scenario, years, basins)
        for kind, grid in (FULL_GRIDS if full else QUICK_GRIDS).items():
            name = f"{kind} s{scenario} {years}y"
            facts = {"scenario": scenario, "history_years": years, "scaled": False, "given_d0": False}
            scaled = replace(LEARNERS[kind], params={})
            if kind == "random_forest":
                scaled = scaled.with_params(n_estimators=100 if full else 30)
            if scenario == TUNED:
                tuned = replace(scaled, space={setting: Choice(values) for setting, values in grid.items()})
                yield Candidate(name, tuned, [Search("grid", 3000, 3 if full else 2)], features, facts=facts)
                continue
            yield Candidate(
                name, replace(scaled, inputs="imputed", scale_target=False), features=features, facts=facts
            )
            if scaled.inputs == "scaled":
                yield Candidate(f"{name} scaled", scaled, features=features, facts=facts | {"scaled": True})


def _given_d0(bench: Bench, grid: list[Candidate], years: int) -> list[Candidate]:
    """The grid again with next year's D0, as one forest predicts it for sites that it has not seen."""
    forest = LEARNERS["random_forest"].with_params(n_estimators=30, max_features=1.0)
    predictor = Candidate("d0", forest, features=_features("d0", 1, years, True))
    jobs = [bench.job(predictor, fold) for fold in bench.folds]
    found = bench.each(_predict_d0, jobs, "predicted D0")
    attach = partial(_attach, {job.train.tobytes(): d0 for job, d0 in zip(jobs, found, strict=True)})
    return [
        replace(
            entry,
            name=f"{entry.name} +d0",
            features=[*(entry.features or ()), "predicted_d0"],
            prepare=attach,
            facts={**entry.facts, "given_d0": True},
        )
        for entry in grid
    ]


def _predict_d0(job: Job) -> pd.Series:
    """Training rows get theirs from inner folds, and all other rows from a fit to the whole training part."""
    train = job.rows.iloc[job.train]

    def predict(seen: pd.DataFrame, unseen: pd.DataFrame) -> pd.Series:
        model = fit(job.candidate.learner, seen, "next_d0_micron", job.features, job.seed)
        return pd.Series(model.predict(unseen), unseen.index)

    inner = [predict(train.iloc[seen], train.iloc[unseen]) for seen, unseen in splits(train, seed=job.seed)]
    return pd.concat([*inner, predict(train, job.rows.drop(train.index))])


def _attach(
    by_fold: dict[bytes, pd.Series], train: pd.DataFrame, test: pd.DataFrame, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    d0 = by_fold[train.index.to_numpy().tobytes()]
    return train.assign(predicted_d0=d0), test.assign(predicted_d0=d0)
