"""What `train` and `forecast` take by name: the wear of a measure, or the onset of cracking.

Each is a module with the names of `Subject`, so the two commands treat them alike.
"""

from collections.abc import Callable, Iterator, Mapping
from importlib import import_module
from typing import NamedTuple, Protocol, cast

import pandas as pd

from modeling.evaluation.models import Model, Stored, read_models
from modeling.evaluation.runner import Fold, Scorer
from modeling.forecasting.measures import ONSET
from warehouse.attach import Connection
from warehouse.database import Db
from warehouse.errors import PavecastError

# A user's own family curve: the reading at each of some ages, in years.
Curve = Mapping[float, float] | None


class Storable(Model, Protocol):
    def stored(self) -> list[Stored]: ...


class Training(NamedTuple):
    """All that the runner needs to test a subject's model beside its baselines."""

    rows: pd.DataFrame
    outcome: str | None
    folds: list[Fold]
    model: str
    fit: Callable[[pd.DataFrame], Storable]
    baselines: Mapping[str, Callable[[pd.DataFrame], Model]]
    scorer: Scorer
    # The scores that `train` returns.
    headline: list[str]
    settings: dict[str, object]


class Question(NamedTuple):
    """The options of `forecast`. `at` has section_id and date."""

    years: int | None = None
    to_year: int | None = None
    at: pd.DataFrame | None = None
    level: float = 0.9
    run: str | None = None


class Answer(NamedTuple):
    """For some sections: rows of results.prediction, perhaps with `lower` and `upper`, and of results.skipped."""

    rows: pd.DataFrame
    skipped: pd.DataFrame


class Subject(Protocol):
    # The view that shows a stored forecast.
    VIEW: str

    def target(self, con: Connection, name: str) -> str:
        """The name as `results` spells it. An unknown one is refused."""

    def training(self, db: Db, target: str, surface: str | None, seed: int, curve: Curve) -> Training: ...

    def answers(self, db: Db, models: list[Stored], question: Question) -> Iterator[Answer]: ...


def subject_of(name: str) -> Subject:
    module = "onset" if name.lower() == ONSET else "wear"
    return cast(Subject, import_module(f"modeling.forecasting.{module}"))


def chosen_models(con: Connection, target: str) -> list[Stored]:
    """The model that serves each surface, if any does."""
    chosen = "(run_id, surface) in (select (run_id, surface) from results.chosen_model)"
    return read_models(con, f"target = ? and {chosen}", target)


def trained_models(con: Connection, target: str, run: str | None) -> tuple[str, list[Stored]]:
    """The models of the training run with that id or name, by default the chosen ones, and their newest run."""
    trained = "select run_id from results.run where kind = 'train' and target = $1"
    if run:
        newest = f"{trained} and $2 in (run_id, name) order by started_at desc limit 1"
        if not (models := read_models(con, f"run_id = ({newest})", target, run)):
            raise PavecastError(f"No run {run!r} trained {target}. `pavecast runs` lists the runs.")
    elif not (models := chosen_models(con, target)):
        raise PavecastError(f"There is no model of {target} yet. Run `pavecast train {target}` first.")
    query = "select arg_max(run_id, started_at) from results.run where run_id in ?"
    [(parent,)] = con.execute(query, [[model.run_id for model in models]]).fetchall()
    return parent, models
