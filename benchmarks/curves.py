"""The S-curve against SciPy's SLSQP with numeric gradients, on 120,000 simulated rows.

Run: python benchmarks/curves.py
"""

import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import LinearConstraint, minimize

import pavecast
from modeling.curves import SCurve
from modeling.curves.design import ORDERED
from modeling.curves.scurve import COLUMNS

ROWS = 120_000
MAXIMUM = 225
TARGET_RATIO = 5


def simulated_rows() -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as name:
        files, db = Path(name, "files"), Path(name, "curves.duckdb")
        pavecast.simulate(files, sections=7_000)
        unused = ("MON_DEFL", "MON_HSS", "MON_T_PROF")
        pavecast.load(*(path for path in files.glob("*.parquet") if not path.name.startswith(unused)), db=db)
        return pavecast.sql(f"from mart.longitudinal_cracking order by all limit {ROWS}", db)


def ours(rows: pd.DataFrame) -> np.ndarray:
    curve = SCurve(start=0, end=MAXIMUM, min_rows=1)
    return curve.fit(rows[COLUMNS], rows["longitudinal_cracking"]).predict(rows[COLUMNS])


def slsqp(rows: pd.DataFrame) -> np.ndarray:
    """The paper's equations with a vectorised loss, and beta1 in hundredths so that steps are well scaled."""
    age, actual = rows["age_years"].to_numpy(), rows["longitudinal_cracking"].to_numpy()
    treatment = pd.Index(ORDERED["treatment_class"]).get_indexer(rows["treatment_class"])
    traffic = pd.Index(ORDERED["traffic_level"]).get_indexer(rows["traffic_level"])
    group, groups = pd.MultiIndex.from_arrays(
        [rows["functional_class"], rows["pavement_type"], traffic]
    ).factorize(sort=True)
    zone, zones = pd.factorize(rows["climate_zone"])
    first_zone = 5 + len(groups)

    @np.errstate(over="ignore")
    def predict(x: np.ndarray) -> np.ndarray:
        beta2 = np.exp(x[5:first_zone][group] + np.r_[0, x[first_zone:]][zone])
        return MAXIMUM * (1 - np.exp(-x[treatment] / 100 * age**beta2))

    start = np.r_[np.ones(5), np.zeros(len(groups) + len(zones) - 1)]
    unit = np.eye(len(start))
    steps = [unit[0], *np.diff(unit[:5], axis=0)]
    steps += [unit[6 + i] - unit[5 + i] for i, (a, b) in enumerate(pairwise(groups)) if a[:2] == b[:2]]
    found = minimize(
        lambda x: np.mean((predict(x) - actual) ** 2) / actual.var(),
        start,
        method="SLSQP",
        constraints=LinearConstraint(steps, 0),
        options={"maxiter": 500, "ftol": 1e-8},
    )
    return predict(found.x)


def measure(method: Callable[[pd.DataFrame], np.ndarray], rows: pd.DataFrame) -> tuple[float, float]:
    clock = time.process_time()
    predicted = method(rows)
    seconds = time.process_time() - clock
    loss = float(np.mean((predicted - rows["longitudinal_cracking"]) ** 2))
    tracemalloc.start()
    method(rows)
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    print(f"{method.__name__:6} {seconds:6.2f} CPU-s  {peak:4.0f} MB peak  mean squared error {loss:.5f}")
    return seconds, loss


if __name__ == "__main__":
    rows = simulated_rows()
    (fast, loss), (slow, their_loss) = measure(ours, rows), measure(slsqp, rows)
    print(f"{len(rows):,} rows: {slow / fast:.1f}x as fast (target {TARGET_RATIO}x)")
    if abs(loss / their_loss - 1) > 1e-4:
        sys.exit("The losses differ.")
