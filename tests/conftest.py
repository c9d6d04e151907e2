"""Warehouses for tests. The session-wide ones are shared: copy one before writing to it."""

import os
import shutil
from pathlib import Path

import pytest

import pavecast


@pytest.fixture(autouse=True)
def _away_from_real_files(tmp_path, monkeypatch):
    monkeypatch.delenv("PAVECAST_DB", raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def empty_db(tmp_path_factory):
    path = tmp_path_factory.mktemp("empty") / "empty.duckdb"
    with pavecast.connect(path, create=True):
        return path


@pytest.fixture
def copy_of(tmp_path):
    """Copy a warehouse to this test's default file, and return its path."""
    return lambda source: Path(shutil.copy(source, tmp_path / "pavecast.duckdb"))


@pytest.fixture
def db(empty_db, copy_of):
    return copy_of(empty_db)


@pytest.fixture
def insert(db):
    """insert("ltpp.TST_L05B", "STATE_CODE, SHRP_ID, ...", (1, "0101", ...), ...) puts rows straight in `db`."""

    def put(table, columns, *rows):
        with pavecast.connect(db, write=True) as con:
            con.executemany(f"insert into {table} ({columns}) values ({', '.join('?' * len(rows[0]))})", rows)

    return put


@pytest.fixture
def rows(db):
    """rows(query) answers from `db` as a list of tuples."""

    def get(query):
        with pavecast.connect(db) as con:
            return con.execute(query).fetchall()

    return get


@pytest.fixture(scope="session")
def simulated_db(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulated")
    pavecast.simulate(folder / "files", sections=240, seed=1)
    pavecast.load(folder / "files", db=folder / "simulated.duckdb")
    return folder / "simulated.duckdb"


@pytest.fixture(scope="session")
def trained_db(simulated_db, tmp_path_factory):
    """The simulated network with iri, rutting and cracking trained and forecast."""
    path = Path(shutil.copy(simulated_db, tmp_path_factory.mktemp("trained")))
    for measure in ("iri", "rutting", "cracking"):
        pavecast.train(measure, path)
        pavecast.forecast(measure, path)
    return path


@pytest.fixture(scope="session")
def real_data():
    """The folder of real samples. docs/architecture.md lists what it holds."""
    if folder := os.environ.get("PAVECAST_TEST_DATA"):
        return Path(folder)
    pytest.skip("PAVECAST_TEST_DATA is not set")


@pytest.fixture(scope="session")
def real_db(real_data, tmp_path_factory):
    path = tmp_path_factory.mktemp("real") / "real.duckdb"
    pavecast.load(real_data / "ltpp", db=path)
    return path


def pytest_sessionfinish(session):
    """CI has every optional part installed, so there a skipped test is a test that was lost."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("PAVECAST_TEST_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
