"""The quantiles at which a predicted distribution is kept."""

import numpy as np
import pandas as pd
import pyarrow as pa

# The view results.probability lists the same.
PROBABILITIES = np.array(
    [0.005, 0.025, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.975, 0.995]
)
# The median's place among them.
MEDIAN = len(PROBABILITIES) // 2
# Levels of the intervals that are stored and scored for held-out rows.
LEVELS = (0.8, 0.9, 0.95)
# How those intervals are built, as results.prediction_interval names it.
METHOD = "conformal"


def bounds(level: float) -> tuple[float, float]:
    """The probabilities at the ends of a central interval."""
    return (1 - level) / 2, (1 + level) / 2


def place_of(probability: float) -> int | None:
    """Its place among PROBABILITIES, if it is one of them."""
    places = np.flatnonzero(np.isclose(PROBABILITIES, probability))
    return int(places[0]) if len(places) else None


def quantile(values: np.ndarray, probability: float) -> np.ndarray:
    """One column of values[row, PROBABILITIES]."""
    return values[:, np.isclose(PROBABILITIES, probability)][:, 0]


def as_lists(matrix: np.ndarray) -> pd.arrays.ArrowExtensionArray:
    """A column whose cells are the rows of a matrix."""
    offsets = np.arange(len(matrix) + 1, dtype=np.int32) * matrix.shape[1]
    return pd.arrays.ArrowExtensionArray(
        pa.ListArray.from_arrays(offsets, np.ravel(matrix).astype(np.float32))
    )
