"""An experiment: learners compared on a mart or a user's own rows, stored as one run."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd

from modeling.runs import Outcome, show_run
from modeling.store import record
from modeling.workbench import dataset
from modeling.workbench.bench import BASELINES, Bench
from modeling.workbench.candidates import Candidate, describe
from modeling.workbench.intervals import check_intervals
from modeling.workbench.intervals import intervals as bounds_of
from modeling.workbench.learners import learner_of
from modeling.workbench.tuning import Search
from warehouse.database import Db
from warehouse.errors import PavecastError


def experiment(
    rows: str | pd.DataFrame,
    target: str,
    features: Sequence[str],
    *,
    where: str | None = None,
    learners: Any = "lightgbm",
    validation: str | Sequence[str] = "sites",
    folds: int = 5,
    search: str | Search | Sequence[str | Search] = (),
    trials: int = 20,
    screen: bool = False,
    shap: bool = False,
    intervals: str | Sequence[str] = (),
    levels: float | Sequence[float] = 0.9,
    name: str | None = None,
    seed: int = 0,
    db: Db = None,
) -> Outcome:
    """Validate, fit and store models of `target`, from a frame or from a view filtered by the SQL in `where`.

    `learners` are built-in names, `Learner`s or scikit-learn regressors: one, a list, or a dict by name.
    `validation`, `search`, `intervals` and `levels` take one value or several.
    """
    features, methods, shares = _listed(features), _listed(intervals), _listed(levels)
    check_intervals(methods, shares)
    searches = [one if isinstance(one, Search) else Search(one, trials) for one in _listed(search)]
    entries = _entries(learners, searches)
    settings = {
        "rows": rows if isinstance(rows, str) else "a frame",
        "where": where,
        "features": features,
        "validation": _listed(validation),
        "folds": folds,
        "screen": screen,
        "intervals": methods,
        "levels": shares if methods else None,
        **describe(entries),
    }
    if isinstance(rows, str):
        rows = dataset.read(rows, [target, *features], where, db)
    elif where:
        raise PavecastError("`where` filters a view. Filter a frame before passing it.")
    dataset.require(rows.columns, [target, *features])
    rows = dataset.with_sites(rows[dataset.with_keys(rows.columns, [target, *features])], db)

    with record(db, "experiment", name or target, target=target, seed=seed, settings=settings) as recorder:
        bench = Bench(
            recorder,
            rows,
            target,
            features,
            validations=_listed(validation),
            folds=folds,
            screen=screen,
            seed=seed,
        )
        bench.report_gaps()
        compared = bench.compare(entries)["model"].unique()
        for model in compared if methods else ():
            for kind in bench.validations:
                bench.record_intervals(model, kind, _bounds(bench, model, kind, methods, shares))
        for model, fitted in bench.keep(entries).items():
            bench.explain(model, fitted, shap=shap)
    return show_run(recorder.run_id, db)


def _entries(learners: Any, searches: list[Search]) -> list[Candidate]:
    if isinstance(learners, Mapping):
        named = [(name, learner_of(choice)) for name, choice in learners.items()]
    else:
        named = [(learner.name, learner) for learner in map(learner_of, _listed(learners))]
    if not named:
        raise PavecastError("An experiment needs a learner. Name one, such as lightgbm.")
    names = Counter([*BASELINES, *(name for name, _ in named)]) + Counter(
        search.method for search in searches
    )
    if repeated := [name for name, count in names.items() if count > 1]:
        raise PavecastError(f"{repeated[0]} would be run twice. Drop one, or name the learners in a dict.")
    return [Candidate(name, learner, searches) for name, learner in named]


def _bounds(
    bench: Bench, model: str, validation: str, methods: list[str], levels: list[float]
) -> pd.DataFrame:
    folds = [fold for fold in bench.folds if fold.validation == validation]
    jobs = [bench.tuned_job(model, fold)._replace(test=fold.test) for fold in folds]
    return pd.concat(bench.each(partial(bounds_of, methods=methods, levels=levels), jobs, "intervals"))


def _listed(choice: Any) -> list[Any]:
    if choice is None:
        return []
    several = pd.api.types.is_list_like(choice) and not hasattr(choice, "fit")
    return list(choice) if several else [choice]
