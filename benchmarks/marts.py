"""The forecasting mart against the same joins in pandas, and one section against the whole mart.

python benchmarks/marts.py WAREHOUSE
"""

import sys
import tempfile
import timeit
from pathlib import Path

import pandas as pd
import pandas_mart

import pavecast

KEY = ["section_id", "measure", "origin_date", "target_date"]


def best(work):
    return min(timeit.repeat(work, number=1, repeat=3))


def against_pandas(db, folder):
    for name in pandas_mart.TABLES:
        pavecast.export(f"ltpp.{name}", folder / f"{name}.parquet", db)
    ours, theirs = pavecast.sql("from mart.asphalt_pair", db), pandas_mart.asphalt_pairs(folder)
    shared = [name for name in ours if name in theirs and name != "surface"]
    ours, theirs = (rows[shared].sort_values(KEY, ignore_index=True) for rows in (ours, theirs))
    numbers = dict.fromkeys(ours.select_dtypes("number"), float)
    pd.testing.assert_frame_equal(ours.astype(numbers), theirs.astype(numbers), check_dtype=False, atol=0.01)
    whole = best(lambda: pavecast.sql("from mart.asphalt_pair", db))
    baseline = best(lambda: pandas_mart.asphalt_pairs(folder))
    print(f"{len(ours)} rows agree in {len(shared)} columns: SQL {whole:.2f} s, pandas {baseline:.2f} s")
    print(f"the mart is built {baseline / whole:.1f}x as fast as in pandas")


def one_section(db):
    section = pavecast.sql("select mode(section_id) from mart.pair", db).iloc[0, 0]
    whole = best(lambda: pavecast.sql("from mart.asphalt_pair", db))
    one = best(lambda: pavecast.sql(f"from mart.asphalt_pair where section_id = '{section}'", db))
    print(f"one section takes {one:.2f} s, {one / whole:.2f} of the whole mart's {whole:.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        against_pandas(sys.argv[1], Path(scratch))
    one_section(sys.argv[1])
