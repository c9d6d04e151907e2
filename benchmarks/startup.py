"""The time to start, against importing DuckDB.

python benchmarks/startup.py WAREHOUSE
"""

import sys

from processes import cost

if __name__ == "__main__":
    baseline = cost("-c", "import duckdb", repeats=10)
    for command in (["--help"], ["sql", "select 1", "--db", sys.argv[1]]):
        ours = cost("-m", "pavecast", *command, repeats=10)
        print(
            f"pavecast {command[0]}: {ours}; {ours.seconds / baseline.seconds:.1f}x as long as importing duckdb"
        )
