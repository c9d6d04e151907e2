"""Answering from an outlook that is up to date. The view results.freshness alone decides whether it is.

This module imports no ML library until there is something to work out.
"""

import logging
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import duckdb

from warehouse.attach import attach
from warehouse.database import Db, connect, locate
from warehouse.errors import PavecastError

log = logging.getLogger("pavecast")

Result = TypeVar("Result")

# How the view results.outlook starts its refusal.
_REFUSAL = "The outlook is older than the records or the models"
# A job holds the file for moments. A holder that outlasts this is taken for an open SQL client.
_WAIT_SECONDS = 2.0


def refresh(db: Db = None) -> list[str]:
    """Bring the stored outlook up to date, for SQL clients. Returns the parts that were worked out again."""
    if stale := _stale(db):
        from modeling.planning.outlook import rebuild

        rebuild(db, stale)
        if _stale(db):
            raise PavecastError(
                "The outlook could not be stored: another program holds the warehouse, or changed it meanwhile. "
                "Close it there, and try again."
            )
    return stale


@contextmanager
def current(db: Db) -> Iterator[Db]:
    """The warehouse, with its outlook up to date. One that cannot be written just now is read through a copy."""
    path = locate(db)
    if not _stale(path):
        yield db
    elif _is_writable(path):
        refresh(path)
        yield db
    else:
        log.warning("%s cannot be written just now, so the new outlook serves this answer alone.", path)
        with tempfile.TemporaryDirectory(prefix="pavecast-") as folder:
            copy = Path(folder, path.name)
            # Holding the file keeps writers out while it is copied.
            with connect(path):
                for suffix in (".wal", ""):
                    if Path(f"{path}{suffix}").exists():
                        shutil.copyfile(f"{path}{suffix}", f"{copy}{suffix}")
            refresh(copy)
            yield copy


def answering(ask: Callable[[Db], Result], db: Db, *, write: bool = False) -> Result:
    """`ask(db)`, for a query that may or may not read the outlook. If that refuses, it is brought up to date."""
    try:
        return ask(db)
    except (PavecastError, duckdb.Error) as error:
        if _REFUSAL not in str(error):
            raise
    if write:
        refresh(db)
        return ask(db)
    with current(db) as readable:
        return ask(readable)


def _stale(db: Db) -> list[str]:
    with connect(db) as con:
        query = "select measure from results.freshness where not up_to_date order by measure"
        return [measure for (measure,) in con.execute(query).fetchall()]


def _is_writable(path: Path) -> bool:
    try:
        attach(path, write=True, wait=_WAIT_SECONDS).close()
    except PavecastError:
        return False
    return os.access(path.absolute().parent, os.W_OK)
