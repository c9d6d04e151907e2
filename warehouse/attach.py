"""Getting a DuckDB connection to a file, whatever its name and whoever else wants it."""

import re
import time
import uuid
from pathlib import Path

import duckdb

from warehouse.errors import LockedError, PavecastError
from warehouse.quoting import literal

Connection = duckdb.DuckDBPyConnection

LOCK_WAIT_SECONDS = 10.0
# The oldest client that must be able to open our files.
STORAGE_VERSION = "v1.4.0"
CATALOG = "pavecast"


def attach(path: Path, *, write: bool, wait: float = LOCK_WAIT_SECONDS) -> Connection:
    """Connect to the file as it is, waiting up to `wait` seconds for its lock.

    The file is attached under a fixed name: opened directly, `core.duckdb` makes `core.x` ambiguous.
    """
    con = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "temp_directory": f"{path}.spill-{uuid.uuid4().hex[:8]}",
        }
    )
    mode = f"storage_version {literal(STORAGE_VERSION)}" if write else "read_only"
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
            raise PavecastError(f"Cannot open {path}: {error}") from None
    con.execute(f"use {CATALOG}; set enable_progress_bar = false")
    return con


def _lock_holder(message: str) -> str | None:
    if "Unique file handle conflict" in message:
        return "another connection in this process"
    if found := re.search(r"(?:lock is held|already open) in\s+(.+?\(PID \d+\))", message, re.DOTALL):
        return found[1]
    return "another program" if "Could not set lock" in message else None
