"""FLAML on our exported mart, with twice our training time, against our error on the same unseen sites.

python benchmarks/automl.py WAREHOUSE MEASURE [FOLDS]

Our time covers all eleven fits of `train`. FLAML gets twice that for each fold that it is tried on (one by
default), predicts the change as we do, and keeps sites whole when it tunes.
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from flaml import AutoML

import pavecast
from modeling.forecasting.features import BY_SURFACE

KEY = ["section_id", "origin_date", "target_date"]


def compare(source, measure, folds, folder):
    db = shutil.copy(source, folder)
    start = time.perf_counter()
    run_id = pavecast.train(measure, db)["run_id"][0]
    seconds = time.perf_counter() - start
    pavecast.export("mart.asphalt_pair", folder / "mart.parquet", db)
    ours = pavecast.sql(
        f"""select {", ".join(KEY)}, fold, value as ours from results.prediction
        where (run_id, model, validation) = ('{run_id}', 'lightgbm', 'sites')""",
        db,
    )
    mart = pd.read_parquet(folder / "mart.parquet", filters=[("measure", "=", measure)])
    pairs = mart.astype(dict.fromkeys(KEY[1:], "datetime64[us]")).merge(ours, on=KEY)
    inputs = pairs[[*BY_SURFACE["asphalt"], "horizon_years"]].astype(float)
    change = pairs["target_value"] - pairs["origin_value"]
    for fold in range(folds):
        test = pairs["fold"] == fold
        automl = AutoML(task="regression", metric="mae", time_budget=2 * seconds, seed=0, verbose=0)
        sites = pd.factorize(pairs["site_id"][~test])[0]
        automl.fit(inputs[~test], change[~test], split_type="group", groups=sites)
        theirs = (automl.predict(inputs[test]) - change[test]).abs().mean()
        error = (pairs["ours"] - pairs["target_value"])[test].abs().mean()
        print(
            f"{measure} fold {fold}: pavecast MAE {error:.4f} in {seconds:.0f} s; FLAML ({automl.best_estimator}) "
            f"{theirs:.4f} in {2 * seconds:.0f} s; last value {change[test].abs().mean():.4f}"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        compare(sys.argv[1], sys.argv[2], int(sys.argv[3]) if sys.argv[3:] else 1, Path(scratch))
