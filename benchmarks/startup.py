"""How long the command takes to start, against importing DuckDB alone: python benchmarks/startup.py"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pavecast

REPEATS = 15
BASELINE = 'python -c "import duckdb"'


def seconds(arguments: list[str], expected: str) -> tuple[float, float]:
    """Wall and CPU time of one process."""
    start, before = time.perf_counter(), os.times()
    printed = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=True).stdout
    wall, after = time.perf_counter() - start, os.times()
    assert expected in printed
    return wall, after.children_user + after.children_system - before.children_user - before.children_system


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder) / "empty.duckdb"
        with pavecast.connect(db, create=True):
            pass
        commands = {
            BASELINE: (["-c", "import duckdb"], ""),
            "pavecast --help": (["-m", "pavecast", "--help"], "Usage"),
            'pavecast sql "select 1"': (["-m", "pavecast", "sql", "select 1", "--db", str(db)], "1"),
        }
        rounds = [{name: seconds(*command) for name, command in commands.items()} for _ in range(REPEATS)]
    medians = {
        name: [statistics.median(one[name][part] for one in rounds) for part in (0, 1)] for name in commands
    }
    base_wall, base_cpu = medians[BASELINE]
    for name, (wall, cpu) in medians.items():
        print(
            f"{name:28} {wall:.3f} s wall ({wall / base_wall:.2f}x), {cpu:.2f} s CPU ({cpu / base_cpu:.2f}x)"
        )


if __name__ == "__main__":
    main()
