"""Whether accuracy has levelled off at the size to which `train` samples a large network.

python benchmarks/sample_size.py WAREHOUSE

Forecasters fitted on samples of a quarter to four times that size are scored on the same other sites.
"""

import sys

import numpy as np

from modeling.evaluation.quantiles import quantile
from modeling.forecasting import marts
from modeling.forecasting.fitting import fit
from modeling.forecasting.measures import find_measure
from modeling.parallel import each
from warehouse.database import connect

SCALES = (0.25, 0.5, 1, 2, 4)


def main(db):
    with connect(db) as con:
        measure = find_measure(con, "iri")
    # One draw with the default's pairs per section, large enough for every sample and the test sites.
    pairs = marts.training_pairs(db, "iri", ["asphalt"], seed=0, scale=max(SCALES) + 1)
    sites = np.random.default_rng(0).permutation(pairs["site_id"].unique().tolist())
    unit = len(sites) // (max(SCALES) + 1)
    test = pairs[pairs["site_id"].isin(sites[-unit:])]

    def score(scale):
        train = pairs[pairs["site_id"].isin(sites[: int(scale * unit)])]
        median = quantile(fit(train, measure, "asphalt", seed=0).predict(test), 0.5)
        error = (median - test["target_value"]).abs().mean()
        return f"{scale}x: {train['site_id'].nunique()} sites, {len(train)} pairs, MAE {error:.4f}"

    print(*each(score, SCALES), sep="\n")
    print(f"last value: MAE {(test['origin_value'] - test['target_value']).abs().mean():.4f}")


if __name__ == "__main__":
    main(sys.argv[1])
