"""The forecasting mart against the same joins in pandas, and one section against the whole mart.

python benchmarks/marts.py WAREHOUSE

It runs on the LTPP data as it is, then on ten copies of every section under other state codes.
"""

import shutil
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
    with pavecast.connect(db) as con:
        inside = best(lambda: con.sql("from mart.asphalt_pair").execute())
    print(f"left in DuckDB, with no frame made, it takes {inside:.2f} s: {baseline / inside:.1f}x as fast")


def one_section(db):
    section = pavecast.sql("select mode(section_id) from mart.pair", db).iloc[0, 0]
    whole = best(lambda: pavecast.sql("from mart.asphalt_pair", db))
    one = best(lambda: pavecast.sql(f"from mart.asphalt_pair where section_id = '{section}'", db))
    print(f"one section takes {one:.2f} s, {one / whole:.2f} of the whole mart's {whole:.2f} s")


def multiply(db, copies):
    with pavecast.connect(db, write=True) as con:
        for name in pandas_mart.TABLES:
            if "STATE_CODE" in con.sql(f"from ltpp.{name}").columns:
                con.execute(f"""
                    insert into ltpp.{name}
                    select own.* replace (state_code + 100 * n as state_code)
                    from ltpp.{name} as own, range(1, {copies}) as copies (n)
                    order by n""")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        db = shutil.copy(sys.argv[1], scratch)
        for copies in (1, 10):
            multiply(db, copies)
            against_pandas(db, Path(scratch))
            one_section(db)
