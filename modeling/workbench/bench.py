"""Comparing models of one target on shared splits, and recording what they do."""

import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning

from modeling.evaluation.folds import splits
from modeling.evaluation.runner import Fold, Runner, Scorer, numbered
from modeling.evaluation.scores import score, score_interval
from modeling.parallel import each
from modeling.store import Recorder
from modeling.workbench import candidates, explanation, screening, stored
from modeling.workbench.candidates import Candidate, Job
from modeling.workbench.dataset import gaps, usable
from modeling.workbench.intervals import STAND_IN
from modeling.workbench.learners import LEARNERS
from modeling.workbench.models import Model
from modeling.workbench.tuning import Tuned
from warehouse.errors import PavecastError

log = logging.getLogger("pavecast")

BASELINES = ("mean", "last_value")


class Bench(Runner):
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
        self.target, self.features, self.seed = target, list(features), seed
        self.validations = list(dict.fromkeys(["sites", *validations]))
        rows = usable(rows, target, features)
        if "sections" in self.validations and "section_id" not in rows:
            raise PavecastError("Validation `sections` needs a column section_id. Add it to the rows.")
        divided = {validation: splits(rows, validation, folds, seed) for validation in self.validations}
        super().__init__(recorder, rows, target, label or target, numbered(divided, score_training=True))
        self._record_splits()
        # What each search settled on, by model, validation and fold. The final fit has fold None.
        self.tuned: dict[tuple[str, str, int | None], Tuned] = {}
        self._predicted: dict[tuple[str, str, int | None], np.ndarray] = {}
        self._dropped = self._screen() if screen else {}
        recorder.add_input(self.rows, keep_as=self.label)
        log.info("%s: %d rows of %d sites", self.label, len(self.rows), self.rows["site_id"].nunique())

        self.compare([Candidate("mean", LEARNERS["mean"], facts={"baseline": True})])
        if "origin_value" in self.rows and self.rows["origin_value"].notna().all():
            last = self.rows["origin_value"].to_numpy(dtype=float)
            by_fold = [last[fold.predicted] for fold in self.folds]
            self.record("last_value", by_fold, self._scorer(0), learner="last_value", baseline=True)

    def report_gaps(self) -> None:
        """Record the share of rows that have each feature, and note the features that are of little use."""
        shares = self.rows[self.features].notna().mean().rename_axis("item")
        self.add("finding", shares.reset_index(name="value"), topic="feature", quantity="share present")
        self.note(*gaps(self.rows[self.features]))

    def compare(self, entries: Sequence[Candidate]) -> pd.DataFrame:
        """Tune, fit and test each on every fold. Returns the rows stored in results.prediction."""
        pairs = [(entry, fold) for entry in entries for fold in self.folds]
        done = self.each(candidates.tune_and_test, [self.job(*pair) for pair in pairs], "folds")
        for (_, fold), results in zip(pairs, done, strict=True):
            for name, tuned, values in results:
                key = name, fold.validation, fold.number
                self.tuned[key], self._predicted[key] = tuned, values
                self.add("trial", tuned.trials, model=name, validation=fold.validation, fold=fold.number)
        recorded = []
        for entry in entries:
            inputs = 0 if entry.learner.name == "mean" else len(entry.features or self.features)
            for name in entry.models():
                by_fold = [self._predicted[name, fold.validation, fold.number] for fold in self.folds]
                recorded.append(self.record(name, by_fold, self._scorer(inputs + 1), **entry.facts_of(name)))
        return pd.concat(recorded, ignore_index=True)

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
        scorer = self._scorer(len(set(self.features) - set(features)) + 1)
        by_fold = [values for [(_, _, values)] in done]
        self.record(new_name, by_fold, scorer, learner=jobs[0].candidate.learner.name, ablates=name)

    def best(self, validation: str = "sites", fold: int | None = None) -> str:
        """The model with the least inner error in a fold or in the final fit; if none was tuned, the last."""
        errors = {key[0]: tuned.score for key, tuned in self.tuned.items() if key[1:] == (validation, fold)}
        return min(reversed(errors), key=lambda name: np.nan_to_num(errors[name], nan=np.inf))

    def adopt_best(self, name: str) -> None:
        """Record as one model each fold's `best`. Picking the best test score instead would flatter it."""
        by_fold = []
        for fold in self.folds:
            key = fold.validation, fold.number
            winner = self.best(*key)
            self.tuned[name, *key] = self.tuned[winner, *key]
            by_fold.append(self._predicted[winner, *key])
        self.record(name, by_fold, self._scorer(len(self.features) + 1), learner=name)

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
        train, test = (fold.train, fold.predicted) if fold else (np.arange(len(self.rows)), np.arange(1))
        return Job(entry, self.rows, train, test, self.target, features, key[0], self.seed)

    def tuned_job(self, name: str, fold: Fold) -> Job:
        """A fold's work, with the settings that a compared model had in it."""
        entry = Candidate(name, self.tuned[name, fold.validation, fold.number].learner)
        return self.job(entry, fold)

    def note(self, *notes: str) -> None:
        self.recorder.add("finding", pd.DataFrame({"note": notes}), topic="note")

    def each(self, function: Callable[[Any], Any], tasks: Sequence[Any], what: str) -> list[Any]:
        with _quiet_fits():
            # A lone job is driven from here, which leaves the cores to its trials.
            if len(tasks) == 1:
                return [function(tasks[0])]
            return each(function, tasks, f"{self.label}, {what}")

    def _scorer(self, parameters: int) -> Scorer:
        return lambda rows, predicted: score(
            rows[self.target], predicted, rows["site_id"], parameters=parameters, seed=self.seed
        )

    def _record_splits(self) -> None:
        for fold in self.folds:
            for role, ids in (("train", fold.train), ("test", fold.test)):
                rows = pd.DataFrame({"row_id": ids})
                self.add("split", rows, validation=fold.validation, fold=fold.number, role=role)

    def _screen(self) -> dict[tuple[str, int | None], dict[str, str]]:
        """Each fold screens its own training rows. The screening of all rows serves the final fit."""
        parts: dict[tuple[str, int | None], Any] = {(f.validation, f.number): f.train for f in self.folds}
        parts["sites", None] = slice(None)
        look = partial(screening.screen, target=self.target, features=self.features, seed=self.seed)
        found = self.each(look, [self.rows.iloc[part] for part in parts.values()], "screening")
        self.add("finding", found[-1].findings())
        return {key: screened.dropped for key, screened in zip(parts, found, strict=True)}


@contextmanager
def _quiet_fits() -> Iterator[None]:
    """A network that stops short is judged by its score, like any other setting, so its warning is dropped.

    A filter alone does not last. Forests empty the process's filters for a moment, and two threads that do so at
    once leave them empty. scikit-learn then also warns about `delayed`, once for every tree.
    """
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        show = warnings.showwarning

        def show_others(message: Warning | str, category: type[Warning], *where: Any, **named: Any) -> None:
            if category is not ConvergenceWarning and "sklearn.utils.parallel.delayed" not in str(message):
                show(message, category, *where, **named)

        warnings.showwarning = show_others
        yield
