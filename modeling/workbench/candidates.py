"""One model to be compared, and the work of tuning, fitting and testing it on one fold."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from modeling.workbench.learners import Learner
from modeling.workbench.models import Model, fit
from modeling.workbench.tuning import Search, Tuned, Tuner

Prepare = Callable[[pd.DataFrame, pd.DataFrame, int], tuple[pd.DataFrame, pd.DataFrame]]


@dataclass(frozen=True)
class Candidate:
    """With several `searches` it stands for one model each, named `name/method`.

    `features` are the bench's unless given. `prepare(train, test, seed)` returns the two frames to use in
    a fold. It may resample the first, give it a column `sample_weight`, or derive a feature for both; it
    must keep the second's rows and order, and learn nothing from them. `facts` are further columns of
    results.candidate, such as a study's `scenario`.
    """

    name: str
    learner: Learner
    searches: Sequence[Search] = ()
    features: Sequence[str] | None = None
    prepare: Prepare | None = None
    facts: Mapping[str, Any] = field(default_factory=dict)

    def models(self) -> dict[str, Search | None]:
        """The search of each model that it stands for, by the model's name."""
        if len(self.searches) > 1:
            return {f"{self.name}/{search.method}": search for search in self.searches}
        return {self.name: next(iter(self.searches), None)}

    def facts_of(self, model: str) -> dict[str, Any]:
        search = self.models()[model]
        return {"learner": self.learner.name, "search": search and search.method, **self.facts}


class Job(NamedTuple):
    """`train` and `test` are positions in `rows`, so that waiting jobs share one frame."""

    candidate: Candidate
    rows: pd.DataFrame
    train: np.ndarray
    test: np.ndarray
    target: str
    features: list[str]
    validation: str
    seed: int


def tune_and_test(job: Job) -> list[tuple[str, Tuned, np.ndarray]]:
    """For each search: the model's name, what was found on the training rows, and its test predictions."""
    train, test = _parts(job)
    found: list[tuple[str, Tuned, np.ndarray]] = []
    for name, tuned in _tune(job, train).items():
        same = [predicted for _, other, predicted in found if other.learner == tuned.learner]
        predicted = (
            same[0] if same else fit(tuned.learner, train, job.target, job.features, job.seed).predict(test)
        )
        found.append((name, tuned, predicted))
    return found


def tune_and_fit(job: Job) -> tuple[dict[str, Tuned], str, Model]:
    """What each search found, then the name and model of the one with the least inner error."""
    train, _ = _parts(job)
    found = _tune(job, train)
    best = min(found, key=lambda name: found[name].score)
    return found, best, fit(found[best].learner, train, job.target, job.features, job.seed)


def _parts(job: Job) -> tuple[pd.DataFrame, pd.DataFrame]:
    train, test = job.rows.iloc[job.train], job.rows.iloc[job.test]
    return job.candidate.prepare(train, test, job.seed) if job.candidate.prepare else (train, test)


def _tune(job: Job, train: pd.DataFrame) -> dict[str, Tuned]:
    name, learner, searches = job.candidate.name, job.candidate.learner, job.candidate.searches
    if not searches:
        return {name: Tuned(learner, np.nan, pd.DataFrame())}
    tuner = Tuner(learner, train, job.target, job.features, job.validation, job.seed)
    return {model: tuner.tune(search) for model, search in job.candidate.models().items() if search}


def describe(entries: Sequence[Candidate]) -> dict[str, dict[str, object]]:
    """The candidates as a run's settings."""
    return {
        f"model {entry.name}": {
            "estimator": entry.learner.estimator,
            "params": entry.learner.params,
            "search": {one.method: f"{one.trials} trials, {one.folds} folds" for one in entry.searches},
        }
        | ({"space": dict(entry.learner.space)} if entry.searches else {})
        for entry in entries
    }
