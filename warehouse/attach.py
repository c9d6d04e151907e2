"""Getting a DuckDB connection to a file, whatever its name and whoever else wants it."""

import glob
import logging
import os
import re
import time
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import duckdb

from warehouse import scratch
from warehouse.errors import LockedError, PavecastError
from warehouse.quoting import literal

log = logging.getLogger("pavecast")

Connection = duckdb.DuckDBPyConnection

LOCK_WAIT_SECONDS = 10.0
# The oldest client that must be able to open our files.
STORAGE_VERSION = "v1.4.0"
CATALOG = "pavecast"
# DuckDB spills to disk beyond this, which keeps a whole command within 4 GB.
MEMORY_LIMIT = "2GB"
_HEADER_BYTES = 3 * 4096


def attach(path: Path, *, write: bool, wait: float = LOCK_WAIT_SECONDS, files: bool = False) -> Connection:
    """Connect to the file as it is, waiting up to `wait` seconds for its lock.

    The file is attached under a fixed name: opened directly, `core.duckdb` makes `core.x` ambiguous.
    Without `files`, statements reach no file but the runs waiting beside it, so a stranger's views cannot.
    """
    spill = Path(f"{path}.spill-{uuid.uuid4().hex[:8]}")
    con = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            # DuckDB 1.4.0 and 1.4.1 cannot always open a file whose checkpoints reused metadata.
            "experimental_metadata_reuse": False,
            "memory_limit": os.environ.get("PAVECAST_MEMORY", MEMORY_LIMIT),
            "temp_directory": str(spill),
        }
    )
    mode = f"storage_version {literal(STORAGE_VERSION)}" if write else "read_only"
    new = not path.exists()
    deadline = time.monotonic() + wait
    while True:
        try:
            con.execute(f"attach {literal(path.absolute())} as {CATALOG} (type duckdb, {mode})")
            break
        except duckdb.Error as error:
            holder = _lock_holder(str(error))
            if holder and time.monotonic() < deadline:
                time.sleep(0.1)
                continue
            con.close()
            if holder:
                raise LockedError(f"{path} is in use by {holder}. Close it there and try again.") from None
            # A full disk can cut a new file's header short, and nothing could open that file again.
            if new and path.is_file() and path.stat().st_size < _HEADER_BYTES:
                path.unlink()
            raise PavecastError(f"Cannot open {path}: {error}") from None
    con.execute(f"use {CATALOG}; set enable_progress_bar = false")
    if write:
        scratch.clear_beside(path, spill)
    if not files:
        folder = str(pending_folder(path))
        con.execute(f"set allowed_directories = [{literal(folder)}, {literal(glob.escape(folder))}]")
        con.execute("set enable_external_access = false")
    return con


def first_row(con: Connection, query: str, parameters: Sequence[object] = ()) -> tuple[Any, ...] | None:
    """As `fetchone`, which on DuckDB 2.0 leaves the connection busy with the rest of the rows."""
    return next(iter(con.execute(query, parameters).fetchall()), None)


def checkpoint(con: Connection, path: Path) -> None:
    """Move what was committed from the log into the file, so that a copy of the file alone has it all."""
    try:
        con.execute(f"checkpoint {CATALOG}")
    except duckdb.Error as error:
        reason = str(error).splitlines()[0]
        log.warning(
            "The change is saved, but partly in %s.wal. Keep the two files together. %s", path, reason
        )


def pending_folder(path: Path) -> Path:
    return Path(f"{path.absolute()}.pending")


def _lock_holder(message: str) -> str | None:
    if "Unique file handle conflict" in message:
        return "another connection in this process"
    if found := re.search(r"(?:lock is held|already open) in\s+(.+?\(PID \d+\))", message, re.DOTALL):
        return found[1]
    return "another program" if "Could not set lock" in message else None
