"""Folders that a job needs only while it runs, and clearing those of a job that was killed.

A job holds a lock on a file in its folder. The system frees it however the job ends, so a folder whose lock can
be taken has no owner. SQLite does the locking, as it works alike on every system and between threads.
"""

import glob
import shutil
import sqlite3
import time
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

LOCK = ".lock"
# Made once the lock is held, as a folder without it may be about to be locked.
HELD = ".held"
# How the folder starts in which an output is written before it takes its name.
OUTPUT = ".pavecast-"
UNLOCKED_SECONDS = 3600
_SUFFIX = "[0-9a-z_]" * 8

_locks: dict[Path, sqlite3.Connection] = {}


def claim(folder: Path) -> Path:
    """Make a folder that `clear` leaves alone until `release`, or until this process ends."""
    folder.mkdir(parents=True)
    # Where locks do not work, the folder is never marked, and nobody else can lock it to clear it.
    with suppress(sqlite3.Error):
        _locks[folder] = _locked(folder)
        (folder / HELD).touch()
    return folder


def release(folder: Path) -> None:
    (folder / HELD).unlink(missing_ok=True)
    if lock := _locks.pop(folder, None):
        lock.close()


def clear(parent: Path, pattern: str) -> None:
    """Remove the folders of this pattern whose jobs have ended."""
    for folder in parent.glob(pattern):
        with suppress(OSError, sqlite3.Error):
            # Old folders without a mark were left by a pavecast that took no locks.
            old = time.time() - folder.stat().st_mtime > UNLOCKED_SECONDS
            if folder.is_dir() and not folder.is_symlink() and (old or (folder / HELD).exists()):
                with closing(_locked(folder)):
                    ended = old or (folder / HELD).exists()
                if ended:
                    shutil.rmtree(folder)


@contextmanager
def temporary(parent: Path, prefix: str) -> Iterator[Path]:
    """A folder for the length of a `with` block. Those that killed jobs left under this prefix go first."""
    clear(parent, glob.escape(prefix) + _SUFFIX)
    folder = claim(parent / f"{prefix}{uuid.uuid4().hex[:8]}")
    try:
        yield folder
    finally:
        release(folder)
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def loading(warehouse: Path) -> Iterator[Path]:
    """Room beside the warehouse, as the system's temporary folder is often too small."""
    warehouse = warehouse.resolve()
    with temporary(warehouse.parent, f"{warehouse.name}.loading-") as folder:
        yield folder


def clear_beside(warehouse: Path, own_spill: Path) -> None:
    """Clear up after killed jobs. Only for the holder of the write lock, as no one else can be spilling."""
    name = glob.escape(warehouse.name)
    clear(warehouse.parent, f"{name}.loading-{_SUFFIX}")
    clear(warehouse.parent, f"{name}.pending/*.draft")
    clear(warehouse.parent, f"{OUTPUT}{_SUFFIX}")
    for folder in warehouse.parent.glob(f"{name}.spill-{_SUFFIX}"):
        if folder.name != own_spill.name:
            shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        Path(f"{warehouse}.pending").rmdir()


def _locked(folder: Path) -> sqlite3.Connection:
    lock = sqlite3.connect(folder / LOCK, timeout=0, isolation_level=None, check_same_thread=False)
    try:
        lock.executescript("pragma journal_mode = off; begin exclusive")
    except sqlite3.Error:
        lock.close()
        raise
    return lock
