"""A forecast with intervals for 100,000 rows, against MAPIE's CV+ on the same learner, in batches.

python benchmarks/intervals.py WAREHOUSE

Both are fitted beforehand on four fifths of the sites. The rows are ten horizons for each of 10,000 origins,
and the held-out pairs show that the two agree on coverage.
"""

import sys
import time

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor
from mapie.regression import CrossConformalRegressor
from sklearn.model_selection import GroupKFold

from modeling.evaluation.folds import splits
from modeling.evaluation.quantiles import quantile
from modeling.forecasting import marts
from modeling.forecasting.fitting import fit
from modeling.forecasting.measures import find_measure
from modeling.parallel import each
from warehouse.database import connect

ORIGINS, YEARS, BATCH = 10_000, 10, 1_000


def main(db):
    with connect(db) as con:
        measure = find_measure(con, "iri")
    pairs = marts.training_pairs(db, "iri", ["asphalt"], seed=0)
    train, test = (pairs.iloc[part] for part in splits(pairs)[0])
    ours = fit(train, measure, "asphalt", seed=0)

    def change(rows):
        return (measure.wear(rows["target_value"]) - measure.wear(rows["origin_value"])) / ours.step

    def inputs(rows):
        return ours.inputs(rows, rows["horizon_years"].to_numpy())

    settings = {
        key: value
        for key, value in ours.centre.params.items()
        if key not in ("num_iterations", "num_threads")
    }
    learner = LGBMRegressor(n_estimators=ours.centre.num_trees(), n_jobs=1, **settings)
    theirs = CrossConformalRegressor(learner, 0.9, method="plus", cv=GroupKFold(5))
    theirs.fit_conformalize(inputs(train), change(train), groups=train["site_id"])

    def cv_plus(rows):
        batches = np.array_split(inputs(rows), -(-len(rows) // BATCH))
        return np.concatenate(each(lambda batch: theirs.predict_interval(batch)[1][:, :, 0], batches))

    def curves(origins):
        found = ours.curves(origins, np.array([0.05, 0.5, 0.95]))
        return found.at(
            np.repeat(np.arange(len(origins)), YEARS), np.tile(np.arange(1, YEARS + 1), len(origins))
        )

    values, (lower, upper) = ours.predict(test), cv_plus(test).T
    coverage = test["target_value"].between(quantile(values, 0.05), quantile(values, 0.95)).mean()
    baseline = ((lower <= change(test)) & (change(test) <= upper)).mean()
    assert abs(coverage - baseline) < 0.04, (coverage, baseline)

    origins = pairs.sample(ORIGINS, random_state=0)
    rows = pd.concat(origins.assign(horizon_years=years) for years in range(1, YEARS + 1))
    start = time.perf_counter()
    each(curves, [origins.iloc[first : first + BATCH] for first in range(0, ORIGINS, BATCH)])
    middle = time.perf_counter()
    cv_plus(rows)
    fast, slow = middle - start, time.perf_counter() - middle
    print(f"pavecast {fast:.2f} s, covering {coverage:.1%}; CV+ {slow:.1f} s, covering {baseline:.1%}")
    print(f"forecasting is {slow / fast:.0f}x as fast as CV+")


if __name__ == "__main__":
    main(sys.argv[1])
