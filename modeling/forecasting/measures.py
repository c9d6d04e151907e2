"""A measure of condition, and the scale on which models see it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from warehouse.attach import Connection, first_row
from warehouse.errors import PavecastError
from warehouse.quoting import literal

# Trained and forecast by name like a measure, though it is an age and no survey reads it.
ONSET = "crack-onset"
SURFACES = ("asphalt", "concrete")


@dataclass(frozen=True)
class Measure:
    """A row of core.measure."""

    name: str
    minimum: float | None
    maximum: float | None
    falls_with_wear: bool
    scale: str
    good: float | None
    poor: float | None
    only_on: str | None = None
    same_on_every_surface: bool = True

    @property
    def sign(self) -> int:
        return -1 if self.falls_with_wear else 1

    def wear(self, values: ArrayLike) -> np.ndarray:
        """Readings on the measure's scale, signed so that more is worse."""
        values = np.asarray(values, dtype=float)
        if self.scale == "log":
            values = np.log(np.maximum(values, 0.01))
        elif self.scale == "sqrt":
            values = np.sqrt(np.maximum(values, 0))
        return self.sign * values

    def value(self, wear: np.ndarray) -> np.ndarray:
        """The inverse of `wear`, within the physical bounds."""
        values = self.sign * wear
        if self.scale == "log":
            values = np.exp(values)
        elif self.scale == "sqrt":
            values = np.maximum(values, 0) ** 2
        return self.bounded(values)

    def bounded(self, values: np.ndarray) -> np.ndarray:
        return np.clip(values, self.minimum, self.maximum)


def find_measure(con: Connection, name: str) -> Measure:
    columns = "measure, minimum, maximum, falls_with_wear, scale, good, poor, only_on, same_on_every_surface"
    found = first_row(con, f"select {columns} from core.measure where measure = lower({literal(name)})")
    if found is None:
        known = [measure for (measure,) in con.execute("select measure from core.measure").fetchall()]
        raise PavecastError(f"There is no measure {name!r}. Choose from {', '.join(known)} or {ONSET}.")
    return Measure(*found)
