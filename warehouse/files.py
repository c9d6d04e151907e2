"""Writing an output file wholly or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from warehouse.database import Db, locate
from warehouse.errors import PavecastError

File = str | os.PathLike[str]


def destination(file: File, db: Db) -> Path:
    """Where `file` is, once it is known to be a place where output can go."""
    path, warehouse = Path(file).expanduser().resolve(), locate(db).resolve()
    if path in (warehouse, Path(f"{warehouse}.wal")) or _is_database(path):
        raise PavecastError(f"{file} is a warehouse, and would be lost. Name another file.")
    if path.exists() and not path.is_file():
        raise PavecastError(f"{file} is not an ordinary file. Name a file to write.")
    if not path.parent.is_dir():
        raise PavecastError(f"There is no folder {path.parent}. Make it, or name another file.")
    return path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft in a scratch folder beside `path`. It takes that name only when the block succeeds."""
    with tempfile.TemporaryDirectory(prefix=".pavecast-", dir=path.parent) as folder:
        draft = Path(folder) / "draft"
        yield draft
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)


def _is_database(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        header = file.read(20)
    return header[8:12] == b"DUCK" and header.endswith(bytes(4))
