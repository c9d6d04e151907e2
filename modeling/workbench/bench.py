"""Comparing models of one target on shared splits, and recording what they do."""

import logging
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning

from modeling.parallel import each
from modeling.store import Recorder
from modeling.workbench import candidates, explanation, screening, stored
from modeling.workbench.candidates import Candidate, Job
from modeling.workbench.dataset import gaps, usable
from modeling.workbench.intervals import STAND_IN
from modeling.workbench.learners import LEARNERS
from modeling.workbench.metrics import score, score_interval
from modeling.workbench.models import Model
from modeling.workbench.tuning import Tuned
from modeling.workbench.validation import splits
from warehouse.errors import PavecastError

log = logging.getLogger("pavecast")

_PREDICTION_KEYS = ["section_id", "site_id", "origin_date", "target_date", "origin_value"]


class Fold(NamedTuple):
    """`shown` are the training rows that this fold scores, so that each is scored once in all."""

    validation: str
    number: int
    train: np.ndarray
    test: np.ndarray
    shown: np.ndarray


class Bench:
    """Making one records the rows, splits and baselines: `mean` and, given origin_value, `last_value`.

    `sites` is always among the validations. A row's `row_id` is its position in `rows`. Results are stored
    under `label`, by default the target's name.
    """

    def __init__(
        self,
        recorder: Recorder,
        rows: pd.DataFrame,
        target: str,
        features: Sequence[str],
        *,
        validations: Sequence[str] = ("sites",),
        folds: int = 5,
        screen: bool = False,
        seed: int = 0,
        label: str | None = None,
    ) -> None:
        if folds < 2:
            raise PavecastError("Validation needs at least two folds. Ask for more.")
        self.recorder, self.target, self.features, self.seed = recorder, target, list(features), seed
        self.label = label or target
        self.rows = usable(rows, target, features)
        self.validations = list(dict.fromkeys(["sites", *validations]))
        self.folds = [fold for validation in self.validations for fold in self._split(validation, folds)]
        # What each search settled on, by model, validation and fold. The final fit has fold None.
        self.tuned: dict[tuple[str, str, int | None], Tuned] = {}
        self._predicted: dict[tuple[str, str, int | None], np.ndarray] = {}
        self._dropped = self._screen() if screen else {}
        recorder.add_input(self.rows, keep_as=self.label)
        log.info("%s: %d rows of %d sites", self.label, len(self.rows), self.rows["site_id"].nunique())

        self.compare([Candidate("mean", LEARNERS["mean"])])
        if "origin_value" in self.rows and self.rows["origin_value"].notna().all():
            last = self.rows["origin_value"].to_numpy(dtype=float)
            self.record("last_value", [(fold, last[np.r_[fold.test, fold.shown]]) for fold in self.folds], 0)

    def report_gaps(self) -> None:
        """Record the share of rows that have each feature, and note the features that are of little use."""
        shares = self.rows[self.features].notna().mean().rename_axis("item")
        self.add("finding", shares.reset_index(name="value"), topic="feature", quantity="share present")
        self.note(*gaps(self.rows[self.features]))

    def compare(self, entries: Sequence[Candidate]) -> pd.DataFrame:
        """Tune, fit and test each on every fold. Returns the rows stored in results.prediction."""
        pairs = [(entry, fold) for entry in entries for fold in self.folds]
        done = self.each(candidates.tune_and_test, [self.job(*pair) for pair in pairs], "folds")
        predicted: dict[tuple[str, int], list[tuple[Fold, np.ndarray]]] = {}
        for (entry, fold), results in zip(pairs, done, strict=True):
            for name, tuned, values in results:
                key = name, fold.validation, fold.number
                self.tuned[key], self._predicted[key] = tuned, values
                self.add("trial", tuned.trials, model=name, validation=fold.validation, fold=fold.number)
                inputs = 0 if entry.learner.name == "mean" else len(entry.features or self.features)
                predicted.setdefault((name, inputs + 1), []).append((fold, values))
        return pd.concat(
            [self.record(name, parts, k) for (name, k), parts in predicted.items()], ignore_index=True
        )

    def keep(self, entries: Sequence[Candidate]) -> dict[str, Model]:
        """Tune each on all rows, with inner folds by site, then fit and store the best of its searches."""
        done = self.each(candidates.tune_and_fit, [self.job(entry) for entry in entries], "final fits")
        for entry, (found, best, model) in zip(entries, done, strict=True):
            for name, tuned in found.items():
                self.tuned[name, "sites", None] = tuned
                self.add("trial", tuned.trials, model=name, validation="sites")
            stored.save(
                self.recorder,
                self.label,
                best,
                model,
                column=self.target,
                seed=self.seed,
                refittable=not entry.prepare,
            )
        return {best: model for _, best, model in done}

    def ablate(self, name: str, features: Sequence[str], new_name: str) -> None:
        """Test a compared model again without some features, keeping the settings it had in each fold."""
        jobs = [self.tuned_job(name, fold) for fold in self.folds]
        jobs = [job._replace(features=[one for one in job.features if one not in features]) for job in jobs]
        done = self.each(candidates.tune_and_test, jobs, new_name)
        parts = [(fold, values) for fold, [(_, _, values)] in zip(self.folds, done, strict=True)]
        self.record(new_name, parts, len(set(self.features) - set(features)) + 1)

    def best(self, validation: str = "sites", fold: int | None = None) -> str:
        """The model with the least inner error in a fold or in the final fit; if none was tuned, the last."""
        errors = {key[0]: tuned.score for key, tuned in self.tuned.items() if key[1:] == (validation, fold)}
        return min(reversed(errors), key=lambda name: np.nan_to_num(errors[name], nan=np.inf))

    def adopt_best(self, name: str) -> None:
        """Record as one model each fold's `best`. Picking the best test score instead would flatter it."""
        parts = []
        for fold in self.folds:
            key = fold.validation, fold.number
            winner = self.best(*key)
            self.tuned[name, *key] = self.tuned[winner, *key]
            parts.append((fold, self._predicted[winner, *key]))
        self.record(name, parts, len(self.features) + 1)

    def explain(self, name: str, model: Model, *, shap: bool = True) -> None:
        """Record a kept model's impurity importance, if it has one, and SHAP values for a sample of rows."""
        add = partial(self.add, "importance", model=name, validation="sites")
        add(explanation.impurity(model).rename_axis("feature").reset_index(name="value"), method="impurity")
        if shap:
            rows = self.rows.sample(
                min(len(self.rows), explanation.sample_size(model)), random_state=self.seed
            )
            found = explanation.shap_values(model, rows, self.seed)
            add(found.importances(rows), method="shap")
            self.add(
                "finding", pd.DataFrame({"value": [found.base]}), topic="shap", item=name, quantity="base"
            )

    def record(self, name: str, parts: Sequence[tuple[Fold, np.ndarray]], parameters: int) -> pd.DataFrame:
        """Store and score predictions: for each fold, those of its `test` rows and then its `shown` rows."""
        found = pd.concat(
            pd.DataFrame({"row_id": np.r_[fold.test, fold.shown], "value": values}).assign(
                validation=fold.validation,
                fold=fold.number,
                slice=np.repeat(["all", "train"], [len(fold.test), len(fold.shown)]),
            )
            for fold, values in parts
        ).join(self.rows.filter(_PREDICTION_KEYS).assign(actual=self.rows[self.target]), on="row_id")
        for (validation, part), rows in found.groupby(["validation", "slice"]):
            scores = score(
                rows["actual"], rows["value"], rows["site_id"], parameters=parameters, seed=self.seed
            )
            self.add("metric", scores, model=name, validation=validation, slice=part)
        tested = found[found["slice"] == "all"].drop(columns="slice").assign(model=name)
        self.add("prediction", tested)
        return tested

    def record_intervals(self, name: str, validation: str, bounds: pd.DataFrame) -> None:
        """Store and score what `intervals` returned. Each method's scores are in the slice `method=...`."""
        self.add("prediction_interval", bounds.assign(row_id=bounds.index), model=name, validation=validation)
        self.note(STAND_IN)
        for (method, level), part in bounds.groupby(["method", "level"]):
            rows = self.rows.loc[part.index]
            scores = score_interval(
                rows[self.target], part["lower"], part["upper"], level, rows["site_id"], seed=self.seed
            )
            self.add("metric", scores, model=name, validation=validation, slice=f"method={method}")

    def job(self, entry: Candidate, fold: Fold | None = None) -> Job:
        """The work of one fold or, without one, of the final fit."""
        key = (fold.validation, fold.number) if fold else ("sites", None)
        features = list(entry.features or self.features)
        features = [name for name in features if name not in self._dropped.get(key, {})] or features
        train, test = (
            (fold.train, np.r_[fold.test, fold.shown]) if fold else (np.arange(len(self.rows)), np.arange(1))
        )
        return Job(entry, self.rows, train, test, self.target, features, key[0], self.seed)

    def tuned_job(self, name: str, fold: Fold) -> Job:
        """A fold's work, with the settings that a compared model had in it."""
        entry = Candidate(name, self.tuned[name, fold.validation, fold.number].learner)
        return self.job(entry, fold)

    def add(self, table: str, rows: pd.DataFrame, **constants: Any) -> None:
        self.recorder.add(table, rows, target=self.label, **constants)

    def note(self, *notes: str) -> None:
        self.recorder.add("finding", pd.DataFrame({"note": notes}), topic="note")

    def each(self, function: Callable[[Any], Any], tasks: Sequence[Any], what: str) -> list[Any]:
        # A network that stops short is judged by its score, like any other setting.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            # A lone job is driven from here, which leaves the cores to its trials.
            if len(tasks) == 1:
                return [function(tasks[0])]
            return each(function, tasks, f"{self.label}, {what}")

    def _split(self, validation: str, count: int) -> list[Fold]:
        if validation == "sections" and "section_id" not in self.rows:
            raise PavecastError("Validation `sections` needs a column section_id. Add it to the rows.")
        folds, unseen = [], np.ones(len(self.rows), dtype=bool)
        for number, (train, test) in enumerate(splits(self.rows, validation, count, self.seed)):
            folds.append(Fold(validation, number, train, test, train[unseen[train]]))
            unseen[train] = False
            for role, ids in (("train", train), ("test", test)):
                self.add(
                    "split", pd.DataFrame({"row_id": ids}), validation=validation, fold=number, role=role
                )
        return folds

    def _screen(self) -> dict[tuple[str, int | None], dict[str, str]]:
        """Each fold screens its own training rows. The screening of all rows serves the final fit."""
        parts: dict[tuple[str, int | None], Any] = {(f.validation, f.number): f.train for f in self.folds}
        parts["sites", None] = slice(None)
        look = partial(screening.screen, target=self.target, features=self.features, seed=self.seed)
        found = self.each(look, [self.rows.iloc[part] for part in parts.values()], "screening")
        self.add("finding", found[-1].findings())
        return {key: screened.dropped for key, screened in zip(parts, found, strict=True)}
