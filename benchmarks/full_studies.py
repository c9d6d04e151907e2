"""Each study's full search from start to finish, on so few rows and folds that it takes minutes.

    python benchmarks/full_studies.py WAREHOUSE [STUDY...]

The trials, grids, inner folds and tree counts are those of `--full`. The scores mean nothing at these sizes.
The runs go into a copy of the warehouse.
"""

import shutil
import sys
import tempfile
import time

import pavecast

CUTS = {
    "imbalance": {},
    "deflection": {"max_rows": 80, "folds": 2},
    "cracking": {"max_rows": 100, "folds": 2, "validations": ["sites"], "targets": ["wheel_path_cracking"]},
    "roughness": {"max_rows": 80, "folds": 2, "validations": ["sites"]},
}


def main(source, *names):
    with tempfile.TemporaryDirectory() as scratch:
        db = shutil.copy(source, scratch)
        for name in names or CUTS:
            clock = time.process_time()
            run = pavecast.study(name, db, full=True, **CUTS[name])
            spent = time.process_time() - clock
            query = (
                f"select state, count(*) as n from results.trial where run_id = '{run.run_id}' group by all"
            )
            trials = dict(pavecast.sql(query, db).to_numpy())
            tables = pavecast.show_run(run.run_id, db).tables
            print(f"{name}: {spent:.0f} CPU s, {len(tables)} tables, trials {trials}", flush=True)
        pavecast.report(f"{scratch}/report.html", db)
        print("The report is drawn.")


if __name__ == "__main__":
    main(*sys.argv[1:])
