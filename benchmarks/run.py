"""Every speed comparison, each in a process of its own. Each fails if the two sides' answers differ.

python benchmarks/run.py DATA [ROW...]

DATA holds the folders ltpp/ and infopave/. All rows take about half an hour, mostly for the baselines.
"""

import sys
import tempfile
from pathlib import Path

from processes import cost

HERE = Path(__file__).parent


def main(data, *chosen):
    with tempfile.TemporaryDirectory() as scratch:
        db = Path(scratch, "ltpp.duckdb")
        cost("-m", "pavecast", "load", Path(data, "ltpp"), "--db", db)
        rows = {
            "infopave": ["loading.py", "infopave", Path(data, "infopave")],
            "agency": ["loading.py", "agency"],
            "marts": ["marts.py", db],
            "startup": ["startup.py", db],
            "intervals": ["intervals.py", db],
            "curves": ["curves.py"],
            "tuning": ["tuning.py", db],
        }
        for name in chosen or rows:
            script, *arguments = rows[name]
            spent = cost(HERE / script, *arguments)
            print(f"== {name} (peak of both sides {spent.peak_gb:.2f} GB)\n{spent.printed}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
