"""Writing an output file wholly or not at all, and never over something that would be lost."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from warehouse import scratch
from warehouse.attach import pending_folder
from warehouse.database import Db, connect, locate
from warehouse.errors import PavecastError

File = str | os.PathLike[str]


def destination(file: File, db: Db, inputs: Iterable[File] = ()) -> Path:
    """Where `file` is, once it is known to be a place where output can go. The command reads `inputs`."""
    path, warehouse = Path(file).expanduser().resolve(), locate(db).resolve()
    ours = path in (warehouse, Path(f"{warehouse}.wal")) or path.is_relative_to(pending_folder(warehouse))
    if ours or _is_database(path):
        raise PavecastError(f"{file} is a warehouse, and would be lost. Name another file.")
    if path.exists() and not path.is_file():
        raise PavecastError(f"{file} is not an ordinary file. Name a file to write.")
    if not path.parent.is_dir():
        raise PavecastError(f"There is no folder {path.parent}. Make it, or name another file.")
    if any(_is_same_file(path, given) for given in inputs):
        raise PavecastError(f"{file} is an input of this command, and would be lost. Name another file.")
    if path.exists() and warehouse.exists() and (load_id := _load_that_read(path, warehouse)):
        raise PavecastError(f"{file} was read by load {load_id}, and would be lost. Name another file.")
    return path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft in a scratch folder beside `path`. It takes that name only when the block succeeds."""
    with scratch.temporary(path.parent, scratch.OUTPUT) as folder:
        draft = folder / path.name
        yield draft
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)


def _is_same_file(path: Path, other: File) -> bool:
    """Under whatever name: a link, or another letter case where that makes no difference."""
    try:
        return path.samefile(Path(other).expanduser())
    except OSError:
        return False


def _load_that_read(path: Path, warehouse: Path) -> int | None:
    """A loaded file is known by where it was, though edited since, or by its bytes, though moved since."""
    with connect(warehouse) as con:
        places = con.execute("select load_id, path from meta.input").fetchall()
        # Older loads kept only the name as it was typed.
        places += con.execute("select load_id, source from meta.file where file_name is null").fetchall()
        hashes = dict(con.execute("select sha256, min(load_id) from meta.file group by all").fetchall())
    for load_id, place in places:
        if _is_same_file(path, place):
            return load_id
    with path.open("rb") as file:
        return hashes.get(hashlib.file_digest(file, "sha256").hexdigest())


def _is_database(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        header = file.read(20)
    return header[8:12] == b"DUCK" and header.endswith(bytes(4))
