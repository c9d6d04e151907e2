"""A load that is killed, or runs out of disk, leaves the earlier state whole. These run real processes."""

import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import duckdb
import pytest

import pavecast

resource = pytest.importorskip("resource")

CELLS = 200_000
STATE = """select
    (select count(*) from meta.load),
    (select sum(FREEZE_THAW) from ltpp.MERRA_TEMP_YEAR),
    (select count(*) from ltpp.MERRA_PRECIP_YEAR),
    (select count(*) from duckdb_tables() where schema_name = 'extra')"""
BEFORE, AFTER = [(1, 1, 0, 0)], [(2, 2 * CELLS, CELLS, 1)]
# The load as the command runs it, but for a line that says when it has begun to write.
ANNOUNCED = """
from warehouse.loading import merging
run = merging.Merge.run
merging.Merge.run = lambda *given: (run(*given), print(flush=True))
from pavecast.cli import main
main()
"""


@pytest.fixture
def command(db):
    """A load that replaces one stored value, and fills two of our tables and a new one."""
    Path("MERRA_TEMP_YEAR.csv").write_text("MERRA_ID,YEAR,FREEZE_THAW\n0,1990,1\n")
    pavecast.load("MERRA_TEMP_YEAR.csv")
    Path("new").mkdir()
    for name, columns in (
        ("TEMP", "2 as FREEZE_THAW"),
        ("PRECIP", "365 as PRECIP_DAYS, hash(range) % 9999 as X"),
    ):
        rows = f"select range as MERRA_ID, 1990 as YEAR, {columns} from range({CELLS})"
        duckdb.sql(f"copy ({rows}) to 'new/MERRA_{name}_YEAR.parquet'")
    return [sys.executable, "-c", ANNOUNCED, "load", "new"]


@pytest.mark.parametrize("moment", ["first table written", "last table written", "committing"])
def test_kill(command, rows, db, moment):
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        for _ in range(1 if moment == "first table written" else 3):
            assert process.stdout.readline() == b"\n"
        log = Path(f"{db}.wal")
        while moment == "committing" and not log.exists() and process.poll() is None:
            time.sleep(0.0005)
        process.kill()
    if moment == "first table written":
        assert process.returncode == -signal.SIGKILL
        assert rows(STATE) == BEFORE
    assert rows(STATE) in (BEFORE, AFTER)
    pavecast.load("new")
    assert rows(STATE) == AFTER
    assert list(Path().glob(f"{db.name}*")) == [Path(db.name)]


def test_a_finished_load_is_in_the_file_itself(command, db):
    pavecast.load("new")
    with duckdb.connect(shutil.copy(db, "copy.duckdb")) as con:
        assert con.execute(STATE).fetchall() == AFTER


def test_a_live_jobs_folder_is_left_alone_and_a_killed_ones_is_cleared(command, db):
    reading = "from warehouse.loading import files; files.read = lambda *_: (print(flush=True), input())"
    waiting = [sys.executable, "-c", reading + ANNOUNCED, "load", "new"]
    with subprocess.Popen(waiting, stdout=subprocess.PIPE, stdin=subprocess.PIPE) as process:
        process.stdout.readline()
        [folder] = Path().glob("*.loading-*")
        spill = Path(f"{db}.spill-0123abcd")
        spill.mkdir()
        pavecast.load("MERRA_TEMP_YEAR.csv")
        assert (folder.exists(), spill.exists()) == (True, False)
        process.kill()
    pavecast.load("MERRA_TEMP_YEAR.csv")
    assert not folder.exists()


def run_with_room(command, size):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    done = subprocess.run(command, preexec_fn=limit, capture_output=True, text=True)
    assert done.returncode == 1
    assert "File too large" in done.stderr
    assert "Traceback" not in done.stderr


def test_full_disk(command, rows, db):
    run_with_room(command, 100_000)
    assert rows(STATE) == BEFORE
    pavecast.load("new")
    assert rows(STATE) == AFTER


def test_full_disk_leaves_no_new_warehouse(command):
    run_with_room([*command, "--db", "fresh.duckdb"], 1_000_000)
    assert not list(Path().glob("fresh*"))
