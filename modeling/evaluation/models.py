"""What the runner asks of a model, and reading stored models back."""

import zipfile
from collections.abc import Callable, Mapping
from typing import NamedTuple, Protocol, TypeVar

import numpy as np
import pandas as pd

from warehouse.attach import Connection
from warehouse.errors import PavecastError

Opened = TypeVar("Opened")


class Model(Protocol):
    def predict(self, rows: pd.DataFrame) -> np.ndarray:
        """A value for each row or, from a model that knows its errors, values[row, PROBABILITIES]."""


class Stored(NamedTuple):
    """A row of results.model."""

    target: str
    model: str
    format: str
    content: bytes
    surface: str | None = None
    horizon_years: float | None = None
    borrowed: bool | None = None
    run_id: str | None = None

    def open(self, readers: Mapping[str, Callable[[bytes], Opened]]) -> Opened:
        """The model, as made by the reader of its format. No reader runs code from the content."""
        title = f"The model {self.model} of run {self.run_id}"
        if self.format not in readers:
            raise PavecastError(f"{title} is in the unknown format {self.format}. Upgrade pavecast.")
        try:
            return readers[self.format](self.content)
        except (zipfile.BadZipFile, KeyError, TypeError, ValueError) as error:
            raise PavecastError(f"{title} is damaged ({error}). Run it again.") from None


def read_models(con: Connection, condition: str, *parameters: str) -> list[Stored]:
    """The stored models that meet an SQL condition."""
    query = f"select {', '.join(Stored._fields)} from results.model where {condition} order by target, model, surface"
    return [Stored(*row) for row in con.execute(query, parameters).fetchall()]
