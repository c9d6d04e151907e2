"""Older and newer files, Alembic's own commands, and rebuilding the views."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

import pavecast
from pavecast import PavecastError
from warehouse import definitions, sources

CHECKOUT = Path(__file__).parents[1]


def alembic(db, *arguments):
    command = [sys.executable, "-m", "alembic", *arguments]
    env = os.environ | {"PAVECAST_DB": str(db)}
    return subprocess.run(command, cwd=CHECKOUT, env=env, text=True, capture_output=True)


def state(db):
    with duckdb.connect(db, read_only=True) as con:
        return con.execute("""select
            (select version_num from meta.alembic_version),
            (select count(*) > 0 from duckdb_tables() where schema_name = 'results'),
            (select list(section_id) from agency.section)""").fetchone()


@pytest.fixture(scope="module")
def first_format(tmp_path_factory):
    path = tmp_path_factory.mktemp("old") / "old.duckdb"
    assert alembic(path, "upgrade", "0001").returncode == 0
    with duckdb.connect(path) as con:
        con.execute("insert into agency.section (section_id) values ('A')")
    return path


@pytest.fixture
def edited_sql(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "SQL", shutil.copytree(sources.SQL, tmp_path / "sql"))

    def edit(name, text):
        file = sources.SQL / name
        file.write_text(text) if text else file.unlink()
        sources.fingerprint.cache_clear()

    yield edit
    sources.fingerprint.cache_clear()


def test_an_older_file_is_upgraded_with_its_rows(first_format, copy_of):
    db = copy_of(first_format)
    assert state(db) == ("0001", False, ["A"])
    assert pavecast.sql("select section_id from core.section").section_id.tolist() == ["A"]
    assert state(db) == (sources.revisions()[-1], True, ["A"])


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")
@pytest.mark.parametrize(
    ("trap", "status"),
    [
        ("views.rebuild = lambda con: (rebuild(con), os.kill(os.getpid(), 9))", -signal.SIGKILL),
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))", 1),
    ],
    ids=["killed", "full disk"],
)
def test_a_migration_that_is_cut_short_leaves_the_older_file_whole(first_format, copy_of, trap, status):
    db = copy_of(first_format)
    code = f"""import os, resource, pavecast.cli; from warehouse import views; rebuild = views.rebuild
{trap}
pavecast.cli.main()"""
    ended = subprocess.run([sys.executable, "-c", code, "sql", "select 1"], text=True, capture_output=True)
    assert ended.returncode == status
    assert "Traceback" not in ended.stderr
    assert state(db) == ("0001", False, ["A"])
    assert len(pavecast.sql("from core.section")) == 1


@pytest.mark.parametrize("options", [{}, {"write": True}, {"create": True}])
def test_a_newer_file_is_refused_untouched(db, options):
    pavecast.sql("update meta.alembic_version set version_num = '9999'", write=True)
    before = db.read_bytes()
    with pytest.raises(PavecastError, match="newer pavecast"), pavecast.connect(db, **options):
        pass
    assert db.read_bytes() == before


def test_alembic_upgrades_and_finds_the_declarations_matched(first_format, copy_of):
    db = copy_of(first_format)
    assert alembic(db, "upgrade", "head").returncode == 0
    pavecast.sql("create table ltpp.mine as select 1 as n", write=True)
    checked = alembic(db, "check")
    assert checked.returncode == 0, checked.stdout + checked.stderr
    pavecast.sql("alter table agency.section drop column lanes", write=True)
    assert "lanes" in alembic(db, "check").stdout


def test_views_follow_their_files_and_the_users_own_survive(db, rows, edited_sql):
    mine = (
        "create table mart.notes as select 7 as n; create view core.mine as select count(*) from core.state"
    )
    pavecast.sql(mine, write=True)
    edited_sql("mart/added.sql", "-- One row.\n--\n--   depth_mm [mm]: Depth\nselect 1 as depth_mm\n")
    assert rows("from mart.added") == [(1,)]
    assert rows("select comment from duckdb_columns() where table_name = 'added'") == [("Depth [mm]",)]
    edited_sql("mart/added.sql", None)
    assert rows("from duckdb_views() where view_name = 'added'") == []
    assert rows("from mart.notes, core.mine") == [(7, *rows("select count(*) from core.state")[0])]


def test_a_users_view_is_never_replaced_by_one_of_ours(db, edited_sql):
    pavecast.sql("create view mart.added as select 'mine'", write=True)
    edited_sql("mart/added.sql", "-- One row.\nselect 'ours' as whose\n")
    with pytest.raises(PavecastError, match=r"Your own mart\.added"):
        pavecast.sql("select 1")
    with duckdb.connect(db) as con:
        assert con.execute("from mart.added").fetchall() == [("mine",)]


def test_every_view_and_column_is_described(rows):
    assert (
        rows("select view_name from duckdb_views() where not internal and coalesce(comment, '') = ''") == []
    )
    undescribed = rows("""select concat_ws('.', schema_name, table_name, column_name) from duckdb_columns()
        where not internal and table_name != 'alembic_version' and coalesce(comment, '') = ''""")
    assert undescribed == []


def test_views_publish_lower_case_names(rows):
    # A column passed on from an LTPP table keeps its capitals, and frames are case-sensitive.
    capitals = """select table_name, column_name from duckdb_columns()
        where schema_name in ('core', 'mart', 'results') and column_name != lower(column_name)"""
    assert rows(capitals) == []


def test_no_view_uses_a_function_that_duckdb_2_stores_in_a_way_of_its_own():
    """DuckDB 1 cannot open a view with `if()` that DuckDB 2 has stored."""
    assert [view.name for view in definitions.views() if re.search(r"\bif\(", view.query)] == []
