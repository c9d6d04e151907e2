"""Rows that wait beside the warehouse until it can be written.

A batch is a folder of Parquet files named `schema.table.N.parquet`. Long jobs fill one without holding
the warehouse, so a lock can delay their results but never lose them. A batch names its warehouse, since
another one may have taken that file name by the time it is finished.
"""

import glob
import logging
import shutil
from contextlib import suppress
from pathlib import Path

import duckdb

from warehouse import scratch
from warehouse.attach import LOCK_WAIT_SECONDS, Connection, attach, checkpoint, pending_folder
from warehouse.errors import PavecastError
from warehouse.quoting import identifier, literal

log = logging.getLogger("pavecast")

_OWNER = "warehouse_id"
_KEPT = "%s Finished runs are kept in %s.pending and go in at the next chance."
_FOREIGN = (
    "A waiting run was made from another warehouse that was once at %s, so it is set aside in %s. "
    "Delete it, or move it to the .pending folder of its own warehouse and end its name in .ready."
)


def draft(path: Path, run_id: str) -> Path:
    """A new folder for the rows of one run. Nothing reads it until `finish`."""
    with attach(path, write=False) as con:
        owner = _warehouse_id(con)
    folder = scratch.claim(pending_folder(path) / f"{run_id}.draft")
    try:
        (folder / _OWNER).write_text(owner)
    except OSError:
        discard(folder)
        raise
    return folder


def finish(folder: Path) -> None:
    scratch.release(folder)
    folder.rename(folder.with_suffix(".ready"))


def discard(folder: Path) -> None:
    scratch.release(folder)
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        folder.parent.rmdir()


def waiting(path: Path) -> list[Path]:
    return sorted(pending_folder(path).glob("*.ready"))


def commit(path: Path, wait: float = LOCK_WAIT_SECONDS) -> None:
    """Move every finished batch into the warehouse, each in one transaction."""
    if not waiting(path):
        return
    try:
        con = attach(path, write=True, wait=wait)
    except PavecastError as error:
        log.warning(_KEPT, error, path)
        return
    with con:
        for folder in waiting(path):
            if not _belongs(con, folder):
                aside = folder.rename(folder.with_suffix(".foreign"))
                log.warning(_FOREIGN, path, aside)
                continue
            try:
                _insert(con, folder)
            except (duckdb.OperationalError, duckdb.FatalException) as error:
                log.warning(_KEPT, f"{error}.", path)
                return
            except duckdb.Error as error:
                # Left waiting, rows that can never go in would fail every later command.
                aside = folder.rename(folder.with_suffix(".refused"))
                raise PavecastError(
                    f"A run could not be stored, and is set aside in {aside}: {error}"
                ) from None
            discard(folder)
        checkpoint(con, path)


def _warehouse_id(con: Connection) -> str:
    return con.execute("select coalesce(max(warehouse_id), '') from meta.warehouse").fetchall()[0][0]


def _belongs(con: Connection, folder: Path) -> bool:
    owner = folder / _OWNER
    # An older pavecast did not name the warehouse.
    return not owner.exists() or owner.read_text() == _warehouse_id(con)


def _insert(con: Connection, folder: Path) -> None:
    # A job killed between its commit and its clean-up leaves a batch that is already in.
    if con.execute(f"from results.run where run_id = {literal(folder.stem)}").fetchall():
        return
    con.begin()
    for file in sorted(folder.glob("*.parquet")):
        table = identifier(*file.name.split(".")[:2])
        rows = f"read_parquet({literal(glob.escape(str(file)))}, hive_partitioning = false)"
        con.execute(f"insert into {table} by name from {rows}")
    con.commit()
