"""Locks, crashes, full disks and strangers' files, with real processes."""

import functools
import os
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pandas as pd
import pytest

import pavecast
from modeling import store
from pavecast import PavecastError
from warehouse import definitions
from warehouse.attach import attach
from warehouse.files import destination

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")

RUN = """
import sys, numpy, pandas
from modeling import store
with store.record(None, "experiment", sys.argv[1]) as run:
    noise = numpy.random.default_rng(0).random(int(sys.argv[2]))
    run.add("prediction", pandas.DataFrame({"value": noise}), target="iri")
    print("fitting", flush=True)
    input()
"""
FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({0}, {0}))\n"


@contextmanager
def process(code, *arguments):
    """A Python process that has printed its first line. It goes on when it is sent one."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", code, *map(str, arguments)], text=True, **pipes) as child:
        try:
            assert child.stdout.readline(), child.stderr.read()
            yield child
        finally:
            child.kill()


def python(code, *arguments, **options):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, text=True, capture_output=True, **options)


def sql_client(db, read_only=True):
    return process(f"import duckdb; c = duckdb.connect({str(db)!r}, {read_only}); print(flush=True); input()")


def stored(rows):
    return rows("select (select count(*) from results.run), (select count(*) from results.prediction)")[0]


def test_a_held_lock_is_refused_naming_its_holder(db):
    with sql_client(db) as client, pytest.raises(PavecastError, match=rf"in use by .*PID {client.pid}"):
        attach(db, write=True, wait=0.2)


def test_a_lock_that_is_soon_released_is_waited_for(db, rows):
    with sql_client(db, read_only=False) as client:
        threading.Timer(0.5, client.kill).start()
        assert rows("select 1") == [(1,)]


def test_two_writers_in_one_process_do_not_share_the_file(db):
    with pavecast.connect(db, write=True), pytest.raises(PavecastError, match="in this process"):
        attach(db, write=True, wait=0)


def test_two_jobs_run_at_once_while_an_analyst_queries_and_writes(db, rows):
    with process(RUN, "a", 10) as first, process(RUN, "b", 20) as second:
        pavecast.sql("create table notes as select 1 as n", write=True)
        assert stored(rows) == (0, 0)
        for job in (first, second):
            print(file=job.stdin, flush=True)
        assert (first.wait(), second.wait()) == (0, 0)
    assert stored(rows) == (2, 30)
    assert not Path(f"{db}.pending").exists()


def test_a_run_that_finishes_under_a_lock_goes_in_at_the_next_chance(db, rows):
    impatient = "from warehouse.pending import commit; commit.__defaults__ = (0.2,)"
    with process(impatient + RUN, "a", 10) as job, sql_client(db):
        assert "kept in" in job.communicate("\n")[1]
        assert job.returncode == 0
        assert stored(rows) == (0, 0)
    assert stored(rows) == (1, 10)
    assert not Path(f"{db}.pending").exists()


@pytest.mark.parametrize("folder", ["it's [2020]", "linked"])
def test_a_run_goes_in_wherever_the_warehouse_is(db, folder):
    Path("it's [2020]").mkdir()
    Path("linked").symlink_to("it's [2020]")
    moved = db.rename(f"{folder}/roads.duckdb")
    with store.record(moved, "experiment", "a"):
        pass
    assert len(pavecast.sql("from results.run", moved)) == 1


def test_a_run_killed_while_fitting_leaves_no_rows_and_the_next_job_clears_up(db, rows):
    with process(RUN, "a", 10):
        pass
    assert stored(rows) == (0, 0)
    assert Path(f"{db}.pending").exists()
    with store.record(db, "experiment", "b"):
        pass
    assert not Path(f"{db}.pending").exists()


def test_a_run_never_goes_into_another_warehouse_of_the_same_name(db, rows):
    with process(RUN, "a", 10) as job:
        db.unlink()
        with pavecast.connect(db, create=True):
            pass
        assert "made from another warehouse" in job.communicate("\n")[1]
    assert stored(rows) == (0, 0)


def test_no_output_replaces_a_file_that_was_read(db):
    for name in ("crews.csv", "same/crews.csv", "at.csv"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(f"CREW,SIZE\nnorth,{'4.0' if '/' in name else len(name) - 5}\n")
    pavecast.load("crews.csv")
    pavecast.load("same")
    shutil.copy("crews.csv", "moved.csv")
    Path("crews.csv").write_text("edited since")
    os.link("crews.csv", "link.csv")
    for name in ("crews.csv", "same/crews.csv", "moved.csv", "link.csv"):
        before = Path(name).read_text()
        with pytest.raises(PavecastError, match="was read by load 1"):
            pavecast.export("core.state", name)
        assert Path(name).read_text() == before
    with pytest.raises(PavecastError, match="is an input"):
        destination("same/../at.csv", db, inputs=["at.csv"])
    pavecast.export("core.state", "at.csv")


@posix
@pytest.mark.parametrize("moment", ['\'insert into "results"."run"\' in text', "text == 'discard'"])
def test_a_run_killed_while_committing_goes_in_exactly_once(db, rows, moment):
    trap = f"""
import os, duckdb, warehouse.pending
def check(text):
    if {moment}: os.kill(os.getpid(), 9)
execute = duckdb.DuckDBPyConnection.execute
duckdb.DuckDBPyConnection.execute = lambda con, text, *rest: check(text) or execute(con, text, *rest)
warehouse.pending.discard = lambda folder: check("discard")
"""
    assert python(trap + RUN, "a", 10, input="\n").returncode == -signal.SIGKILL
    assert stored(rows) == (1, 10)


@posix
def test_a_full_disk_keeps_the_run_and_the_warehouse_stays_readable(db, rows):
    limit = FULL_DISK.format(4096)
    fill = f"""
import warehouse.pending as pending; finish = pending.finish
pending.finish = lambda folder: (finish(folder), exec({limit!r}))"""
    job = python(fill + RUN, "a", 200_000, input="\n")
    assert "kept in" in job.stderr
    assert "Traceback" not in job.stderr
    reader = python(limit + "import pavecast; print(len(pavecast.sql('from results.run')))")
    assert reader.stdout == "0\n"
    assert stored(rows) == (1, 200_000)


@posix
def test_a_disk_that_fills_during_a_run_leaves_nothing_behind(db, rows):
    assert python(FULL_DISK.format(4096) + RUN, "a", 200_000, input="\n").returncode == 1
    assert stored(rows) == (0, 0)
    assert not Path(f"{db}.pending").exists()


@posix
@pytest.mark.parametrize("room", [100, 20_000])
def test_a_warehouse_that_a_full_disk_cut_short_can_be_made_again(room):
    create = "import pavecast\nwith pavecast.connect(create=True): print('made')"
    assert python(FULL_DISK.format(room) + create).stdout == ""
    with pavecast.connect(create=True) as con:
        assert con.execute("select count(*) from core.state").fetchall() > [(50,)]


@posix
def test_a_full_disk_spoils_neither_a_write_nor_an_earlier_export(db, rows):
    command = FULL_DISK.format(300) + "from pavecast.cli import main; main()"
    for file in ("states.csv", "states.parquet", "states.xlsx"):
        Path(file).write_text("earlier")
        failed = python(command, "export", "core.state", file)
        assert (failed.returncode, failed.stderr[:6]) == (1, "Error:")
        assert "Traceback" not in failed.stderr
        assert Path(file).read_text() == "earlier"
    assert python(command, "sql", "--write", "create table big as from range(1000000)").returncode == 1
    assert rows("from duckdb_tables() where table_name = 'big'") == []
    assert not list(Path().glob(".pavecast-*"))


def test_a_run_that_cannot_be_stored_does_not_block_the_warehouse(db, rows):
    with pytest.raises(PavecastError, match="no_such_column"), store.record(db, "experiment", "bad") as run:
        run.add("metric", pd.DataFrame({"no_such_column": [1]}))
    assert stored(rows) == (0, 0)


def test_a_strangers_views_cannot_read_or_write_files(db, tmp_path):
    secret = tmp_path / "private.txt"
    secret.write_text("0002")
    with duckdb.connect(db) as con:
        con.execute(f"create view peek as select content from read_text('{secret}')")
    for attempt in (lambda: pavecast.sql("from peek"), lambda: pavecast.export("peek", "out.csv")):
        with pytest.raises((PavecastError, duckdb.PermissionException), match="disabled"):
            attempt()

    # The views that opening a file reads are under the same rule.
    with duckdb.connect(db) as con:
        con.execute("drop table meta.alembic_version")
        con.execute(
            f"create view meta.alembic_version as select content version_num from read_text('{secret}')"
        )
    with pytest.raises(PavecastError, match="not a pavecast warehouse"):
        pavecast.sql("select 1")


CLIENT = """
import sys, duckdb
for file, query in zip(sys.argv[1::2], sys.argv[2::2]):
    with duckdb.connect(file, read_only=True, config={"autoload_known_extensions": False}) as con:
        con.execute("set enable_progress_bar = false")
        [(catalog,)] = con.execute("select current_database()").fetchall()
        for (view,) in con.execute(f'from "{catalog}".meta.definition select name order by all').fetchall():
            print(view, con.execute(query.format(f'"{catalog}".{view}')).fetchall())
"""


@pytest.fixture(scope="module")
def answers(trained_db, tmp_path_factory):
    """answers(client) binds every view under awkward file names, and counts all its values under one."""
    folder, arguments = tmp_path_factory.mktemp("names"), []
    for name in ("ltpp", "core", "mart", "results", "it's my roads"):
        query = "select count(columns(*)) from " + ("{}" if name == "ltpp" else "(describe {})")
        arguments += [shutil.copy(trained_db, folder / f"{name}.duckdb"), query]

    @functools.cache
    def ask(client):
        ended = python(CLIENT, *arguments, env=os.environ | {"PYTHONPATH": client})
        assert ended.returncode == 0, f"{client}: {ended.stderr}"
        return ended.stdout.splitlines()

    return ask


def test_every_view_works_without_our_package_under_any_file_name(answers, simulated_db):
    views = sorted(view.name for view in definitions.views())
    assert [line.split()[0] for line in answers("")] == views * 5
    with pavecast.connect(simulated_db) as con:
        surveys = con.execute("select count(columns(*)) from core.survey").fetchall()
    assert f"core.survey {surveys}" in answers("")


def test_other_versions_of_duckdb_give_the_same_answers(answers):
    if not (clients := os.environ.get("PAVECAST_TEST_CLIENTS")):
        pytest.skip("PAVECAST_TEST_CLIENTS is not set")
    for client in clients.split(os.pathsep):
        version = python("import duckdb; print(duckdb.__version__)", env=os.environ | {"PYTHONPATH": client})
        assert version.stdout.strip() not in ("", duckdb.__version__), f"{client} holds no other DuckDB"
        assert answers(client) == answers("")
