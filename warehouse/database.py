"""Opening a warehouse: finding it, checking its version and bringing it up to date."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from warehouse import interrupts, pending, sources, standby
from warehouse.attach import Connection, attach, checkpoint
from warehouse.errors import PavecastError

Db = str | os.PathLike[str] | None


def locate(db: Db = None, default: str = "pavecast.duckdb") -> Path:
    """The warehouse file: `db`, else PAVECAST_DB, else the default."""
    return Path(db or os.environ.get("PAVECAST_DB") or default).expanduser()


@contextmanager
def connect(
    db: Db = None, *, write: bool = False, create: bool = False, files: bool = False
) -> Iterator[Connection]:
    """Hold the warehouse for the length of a `with` block. Keep it short: a holder locks others out.

    Statements can reach other files only with `files`, so that a stranger's views cannot.
    """
    path = locate(db)
    if not path.exists():
        if not create:
            raise PavecastError(
                f"There is no warehouse at {path}. "
                "Make one with `pavecast load PATH`, or name yours with --db."
            )
        path.parent.mkdir(parents=True, exist_ok=True)
        _upgrade(path)
    con = attach(path, write=write, files=files)

    def stop() -> None:
        with suppress(duckdb.Error):
            con.interrupt()

    interrupts.stoppers.append(stop)
    try:
        current = _is_current(con, path, adopt=create)
        if not current or pending.waiting(path):
            con.close()
            if not current:
                _upgrade(path)
            pending.commit(path, wait=0)
            con = attach(path, write=write, files=files)
        yield con
    finally:
        # After Ctrl-C, DuckDB's threads may still be at work, and closing would wait for them.
        stop()
        interrupts.stoppers.remove(stop)
        con.close()


@contextmanager
def transaction(db: Db = None, *, create: bool = False, files: bool = False) -> Iterator[Connection]:
    """Change the warehouse wholly or not at all."""
    with connect(db, write=True, create=create, files=files) as con:
        con.begin()
        yield con
        con.commit()
        checkpoint(con, locate(db))


def is_simulated(con: Connection) -> bool:
    return bool(con.execute("select 1 from meta.load where simulated limit 1").fetchall())


def _upgrade(path: Path) -> None:
    # SQLAlchemy and Alembic take longer to import than most queries take to run.
    from warehouse.upgrade import upgrade

    upgrade(path)


def _is_current(con: Connection, path: Path, *, adopt: bool) -> bool:
    try:
        [(revision,)] = con.execute("select version_num from meta.alembic_version").fetchall()
    except (duckdb.CatalogException, duckdb.PermissionException, ValueError):
        if adopt:
            return False
        raise PavecastError(
            f"{path} is not a pavecast warehouse. Fill it with `pavecast load PATH`."
        ) from None
    known = sources.revisions()
    if revision not in known:
        raise PavecastError(
            f"{path} was written by a newer pavecast (format {revision}; this one reads up to {known[-1]}). "
            "Upgrade pavecast. The file was not changed."
        )
    built = con.execute("select distinct fingerprint from meta.definition").fetchall()
    if revision != known[-1] or built != [(sources.fingerprint(),)]:
        return False
    return not (standby.has_milepoints(con) and standby.is_standing_in(con))
