"""Timing whole Python processes. A child's peak memory starts from its parent's, so keep the caller small."""

import os
import subprocess
import sys
import time
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_gb: float
    printed: str

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.cpu_seconds:.2f} CPU s, {self.peak_gb:.2f} GB"


def cost(*arguments, repeats=1, before=None):
    """The quickest of some runs of `python ARGUMENTS`. `before` prepares each, off the clock."""
    runs = []
    for _ in range(repeats):
        if before:
            before()
        start = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise RuntimeError(f"{arguments} failed:\n{printed}")
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
        runs.append(Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak, printed))
    return min(runs)
