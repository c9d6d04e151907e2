"""Searching a learner's settings on inner folds of its training rows.

Three things keep a search cheap. Tree ensembles are tried as drafts with few trees. A trial is dropped at
the first fold that leaves it behind the median. Trials of one learner share the fits they have in common.
"""

import json
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import optuna
import pandas as pd

from modeling.evaluation.folds import splits
from modeling.parallel import each
from modeling.workbench.learners import NATIVE, Learner, Params
from modeling.workbench.models import WEIGHT, Encoder, Model, fit_inputs, inputs_of
from modeling.workbench.samplers import GaussianProcessSampler, grid
from warehouse.errors import PavecastError

SEARCHES = ("random", "grid", "narrow_grid", "bayesian", "tpe")
FORESTS = ("random_forest", "extra_trees")
BOOSTERS = ("gradient_boosting", *NATIVE)
DRAFT_TREES = 10
DRAFT_RATE = 0.2
# With fewer of its trees than this, a slow-learning booster's draft favours other settings than it does.
DRAFT_SHARE = 0.15
# Guided searches propose this many trials at a time, whatever the hardware, so that results do not vary.
WAVE = 2

optuna.logging.set_verbosity(optuna.logging.WARNING)


@dataclass(frozen=True)
class Search:
    """`narrow_grid` centres on the best trial of a `random` search before it, and runs one if need be."""

    method: str = "tpe"
    trials: int = 20
    folds: int = 3

    def __post_init__(self) -> None:
        if self.method not in SEARCHES:
            raise PavecastError(f"There is no search {self.method!r}. Choose from {', '.join(SEARCHES)}.")
        if self.trials < 1 or self.folds < 2:
            raise PavecastError("A search needs at least one trial and two folds. Raise them.")


class Tuned(NamedTuple):
    """The best settings, their mean squared error on the inner folds, and the rows for results.trial."""

    learner: Learner
    score: float
    trials: pd.DataFrame


class _Fold(NamedTuple):
    encoder: Encoder
    train_inputs: Any
    train: pd.DataFrame
    test_inputs: Any
    actual: np.ndarray


class _Attempt(NamedTuple):
    """One fit on one fold. `tree_variance` is how much a forest's trees differ; `failure` says why it failed."""

    error: float
    seconds: float
    tree_variance: float = 0.0
    failure: PavecastError | None = None


class Tuner:
    """Tunes one learner on one set of training rows. Inner folds keep whole what `validation` keeps whole."""

    def __init__(
        self,
        learner: Learner,
        rows: pd.DataFrame,
        target: str,
        features: Sequence[str],
        validation: str = "sites",
        seed: int = 0,
    ) -> None:
        self.learner, self.rows, self.target, self.features, self.seed = learner, rows, target, features, seed
        # The training rows of `future` already end at its cut-off.
        self.validation = "sites" if validation == "future" else validation
        self._folds: dict[int, list[_Fold]] = {}
        self._attempts: dict[tuple[str, int, int], _Attempt] = {}
        self._random_best: Params | None = None

    def tune(self, search: Search) -> Tuned:
        space = dict(self.learner.space)
        if search.method == "narrow_grid" and self._random_best is None:
            self.tune(Search("random", search.trials, search.folds))
        study, waves = self._plan(search)
        histories: list[list[float]] = []
        found = []
        failures: list[Any] = []
        for size in waves:
            wave = [study.ask(space) for _ in range(size)]
            errors, attempts = self._race([trial.params for trial in wave], search.folds, histories)
            finished = np.mean([h for h in histories if len(h) == len(self._folds[search.folds])], axis=0)
            for trial, history, made in zip(wave, errors, attempts, strict=True):
                # Folds differ in difficulty, so a pruned trial's error is scaled up to all of them.
                score = sum(history) * finished.mean() / (finished[: len(history)].sum() or 1)
                study.tell(trial, score)
                state = "complete" if len(history) == len(finished) else "pruned"
                if failed := [attempt.failure for attempt in made if attempt.failure]:
                    score, state, failures = np.nan, "fail", failures + failed
                spent = sum(attempt.seconds for attempt in made)
                found.append((trial.number, json.dumps(trial.params, default=str), score, state, spent))
        trials = pd.DataFrame(found, columns=["trial", "params", "score", "state", "seconds"])
        if not (trials["state"] == "complete").any():
            raise failures[0]
        best = trials.loc[trials["state"] == "complete", "score"].idxmin()
        params = study.trials[best].params
        if search.method == "random":
            self._random_best = params
        return Tuned(
            self.learner.with_params(**params), trials["score"][best], trials.assign(search=search.method)
        )

    def _plan(self, search: Search) -> tuple[optuna.Study, list[int]]:
        """A study, and how many trials to ask of it at each step."""
        space, start = self.learner.space, self.learner.params
        trials = search.trials if space else 1
        opening = min(trials, max(3, trials // 3)) if search.method in ("bayesian", "tpe") else trials
        sampler: optuna.samplers.BaseSampler = optuna.samplers.RandomSampler(self.seed)
        if search.method == "bayesian":
            sampler = GaussianProcessSampler(space, self.seed)
        if search.method == "tpe":
            sampler = optuna.samplers.TPESampler(seed=self.seed, n_startup_trials=opening, constant_liar=True)
        study = optuna.create_study(sampler=sampler)

        given = []
        if search.method == "grid":
            given = grid(space, trials)
        elif search.method == "narrow_grid":
            given = [self._random_best or {}, *grid(space, trials, self._random_best)]
        elif all(name in start and _within(span, start[name]) for name, span in space.items()):
            given = [{name: start[name] for name in space}]
        for params in given:
            study.enqueue_trial(params)
        if search.method.endswith("grid"):
            return study, [len(given)]
        return study, [opening, *(min(WAVE, trials - done) for done in range(opening, trials, WAVE))]

    def _race(
        self, wave: list[Params], count: int, histories: list[list[float]]
    ) -> tuple[list[list[float]], list[list[_Attempt]]]:
        """Each trial's error fold by fold, for as long as it keeps up with the median of `histories`."""
        errors: list[list[float]] = [[] for _ in wave]
        attempts: list[list[_Attempt]] = [[] for _ in wave]
        histories += errors
        learners = [self.learner.with_params(**params) for params in wave]
        drafts = [_draft(learner) for learner in learners]
        running = list(range(len(wave)))
        for number, fold in enumerate(self._folds_of(count)):
            # Forests that differ only in their number of trees have the same draft.
            keys = {i: (repr(drafts[i].params), count, number) for i in running}
            new = {key: drafts[i] for i, key in keys.items() if key not in self._attempts}
            tasks = [(draft, fold, self.target, self.seed) for draft in new.values()]
            self._attempts.update(zip(new, each(_try, tasks), strict=True))
            for i, key in keys.items():
                attempts[i].append(self._attempts[key])
                errors[i].append(_whole_error(self._attempts[key], drafts[i], learners[i]))
            rivals = [sum(history[: number + 1]) for history in histories if len(history) > number]
            median = np.median(rivals) if rivals else np.inf
            running = [i for i in running if len(rivals) < 3 or sum(errors[i]) <= median]
        return errors, attempts

    def _folds_of(self, count: int) -> list[_Fold]:
        if count not in self._folds:
            found = splits(self.rows, self.validation, count, self.seed)
            self._folds[count] = [self._encode(self.rows.iloc[a], self.rows.iloc[b]) for a, b in found]
        return self._folds[count]

    def _encode(self, train: pd.DataFrame, test: pd.DataFrame) -> _Fold:
        encoder = Encoder.learn(train, self.features, self.learner.inputs)
        return _Fold(
            encoder,
            inputs_of(self.learner, encoder, train),
            train.filter([self.target, WEIGHT]),
            inputs_of(self.learner, encoder, test),
            test[self.target].to_numpy(dtype=float),
        )


def _try(task: tuple[Learner, _Fold, str, int]) -> _Attempt:
    """A fit that fails, as a network that diverges does, steers the search as if it had learned nothing."""
    draft, fold, target, seed = task
    clock = time.perf_counter()
    try:
        with np.errstate(over="ignore", invalid="ignore"):
            model = fit_inputs(draft, fold.encoder, fold.train_inputs, fold.train, target, seed)
            error, tree_variance = _test(model, fold)
        if not np.isfinite(error):
            raise PavecastError(f"{draft.name} predicts no number with {draft.params}. Narrow its space.")
    except PavecastError as failure:
        error = float(np.mean((fold.train[target].mean() - fold.actual) ** 2))
        return _Attempt(error, time.perf_counter() - clock, failure=failure)
    return _Attempt(error, time.perf_counter() - clock, tree_variance)


def _test(model: Model, fold: _Fold) -> tuple[float, float]:
    """Mean squared error and, for a forest, the variance among its trees."""
    if model.learner.name not in FORESTS:
        return float(np.mean((model.predict_inputs(fold.test_inputs) - fold.actual) ** 2)), 0.0
    inputs = fold.test_inputs.astype(np.float32)
    votes = np.array([tree.predict(inputs, check_input=False) for tree in model.estimator.estimators_])
    votes = votes * model.target_spread + model.target_centre
    variance = votes.var(axis=0).mean() * len(votes) / max(len(votes) - 1, 1)
    return float(np.mean((votes.mean(axis=0) - fold.actual) ** 2)), float(variance)


def _whole_error(attempt: _Attempt, draft: Learner, whole: Learner) -> float:
    """Few trees add noise to a forest's mean. Its size is known from their spread, and is taken off."""
    if whole.name not in FORESTS:
        return attempt.error
    few, many = draft.params["n_estimators"], whole.params.get("n_estimators", 100)
    return attempt.error - attempt.tree_variance * (1 / few - 1 / many)


def _draft(learner: Learner) -> Learner:
    """A quick stand-in that ranks settings alike: fewer trees, and for a booster longer steps to match."""
    if learner.name in FORESTS:
        return learner.with_params(n_estimators=min(DRAFT_TREES, learner.params.get("n_estimators", 100)))
    if learner.name in BOOSTERS and {"n_estimators", "learning_rate"} <= learner.params.keys():
        trees, rate = learner.params["n_estimators"], learner.params["learning_rate"]
        fewer = min(trees, math.ceil(trees * max(rate / DRAFT_RATE, DRAFT_SHARE)))
        return learner.with_params(n_estimators=fewer, learning_rate=trees * rate / fewer)
    return learner


def _within(span: Any, value: Any) -> bool:
    return value in span.choices if hasattr(span, "choices") else span.low <= value <= span.high
