"""Finding every sheet in the files, folders and archives that the user names."""

import hashlib
import logging
import os
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from warehouse import gis
from warehouse.errors import PavecastError
from warehouse.loading import delimited, frames, layers, readers
from warehouse.loading.sheet import Sheet

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger("pavecast")

PathLike = str | os.PathLike[str]
# A path, a frame, or frames under the names that files of them would have.
Input: TypeAlias = "PathLike | pd.DataFrame | dict[str, pd.DataFrame]"

GB = 10**9
MAX_FILE_BYTES = 20 * GB
MAX_ARCHIVE_BYTES = 50 * GB
# A workbook is read into memory whole.
MAX_WORKBOOK_BYTES = 4 * GB
MAX_ARCHIVE_DEPTH = 2
SIMULATED_MARKER = "SIMULATED.json"

READERS = {
    **dict.fromkeys([".csv", ".tsv"], delimited.read),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], readers.workbook),
    **dict.fromkeys([".parquet", ".pq"], readers.parquet),
    **dict.fromkeys([".mdb", ".accdb"], readers.access),
    **dict.fromkeys([".shp", ".gpkg", ".geojson"], layers.read),
}
# In a folder these are mostly notes and settings, so they are read only when named.
NAMED_READERS = {".txt": delimited.read, ".json": layers.read}
KINDS = "CSV, Parquet, Excel, Access, GIS and zip files"


def read(inputs: Iterable[Input], scratch: Path, known: set[str]) -> list[Sheet]:
    """All sheets, in an order that does not depend on that of paths. `known` names help to find headers."""
    found: dict[Path, str] = {}
    sheets: list[Sheet] = []
    for given in inputs:
        if not isinstance(given, str | os.PathLike):
            named = given if isinstance(given, dict) else {"": given}
            sheets += [frames.sheet(frame, str(name)) for name, frame in named.items()]
            continue
        path = Path(given).expanduser()
        if not path.exists():
            raise PavecastError(f"There is no file or folder {path}.")
        for file in _tables_in(path, str(path)) if path.is_dir() else [path]:
            found.setdefault(file.resolve(), str(file))
    for resolved, source in sorted(found.items()):
        file = Path(source).absolute()
        for sheet in _sheets(file, source, file.parent.resolve().parts, scratch, known, depth=0):
            sheet.path = resolved
            sheets.append(sheet)
    if not sheets:
        raise PavecastError(f"Found no rows to load. pavecast reads {KINDS}, and folders of them.")
    return sheets


def _tables_in(folder: Path, source: str) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        # Lock files, hidden files and the folders that a warehouse keeps beside itself.
        if re.search(r"^(\.|~\$|__MACOSX)|\.(pending|(spill|loading)-\w+)$", path.name):
            continue
        if path.is_dir() and not folder.resolve().is_relative_to(path.resolve()):
            yield from _tables_in(path, f"{source}/{path.name}")
        elif READERS.get(path.suffix.lower()) is layers.read and not gis.is_installed():
            log.warning("Skipped %s/%s, which needs the extra `gis`. %s", source, path.name, gis.INSTALL)
        elif path.suffix.lower() in {*READERS, ".zip"}:
            yield path
        elif path.name != SIMULATED_MARKER and not _is_part_of_shapefile(path):
            log.info("Skipped %s/%s, which is not a kind of file that holds tables.", source, path.name)


def _is_part_of_shapefile(path: Path) -> bool:
    main = path.with_name(path.name.removesuffix(".xml")).with_suffix
    return path.name.lower().endswith(layers.SHAPEFILE_PARTS) and (
        main(".shp").exists() or main(".SHP").exists()
    )


def _sha256(*paths: Path) -> str:
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()


def _sheets(
    path: Path, source: str, place: tuple[str, ...], scratch: Path, known: set[str], depth: int
) -> list[Sheet]:
    _within(path.stat().st_size, MAX_FILE_BYTES, f"{source} is")
    suffix = path.suffix.lower()
    if suffix == ".zip":
        if depth == MAX_ARCHIVE_DEPTH:
            raise PavecastError(f"{source} lies inside {depth} other archives. Unpack the outer one first.")
        folder, sheets = _unpack(path, source, scratch), []
        for file in _tables_in(folder, source):
            member = file.relative_to(folder)
            inside = (*place, path.name, *member.parent.parts)
            sheets += _sheets(file, f"{source}/{member}", inside, scratch, known, depth + 1)
        return sheets
    reader = (READERS | NAMED_READERS).get(suffix)
    if not reader:
        raise PavecastError(f"Cannot tell what kind of file {source} is. pavecast reads {KINDS}.")
    if reader is readers.workbook and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as book:
            _within(
                sum(part.file_size for part in book.infolist()), MAX_WORKBOOK_BYTES, f"{source} unpacks to"
            )
    sheets = reader(path, source, scratch, known)
    if not sheets:
        log.warning("%s is empty.", source)
    content = _sha256(path, *(layers.parts(path) if suffix == ".shp" else ()))
    for sheet in sheets:
        sheet.source = f"{source}/{sheet.name}" if sheet.name else source
        sheet.place = (*place, path.name) if len(sheets) > 1 else place
        sheet.file_name = f"{path.stem}/{sheet.name}" if len(sheets) > 1 else path.stem
        if re.fullmatch(r"(Sheet ?\d*)?", sheet.name):
            sheet.name = path.stem if len(sheets) == 1 else f"{path.stem} {sheet.name}"
        sheet.sha256 = content
        sheet.simulated |= path.with_name(SIMULATED_MARKER).exists()
    return sheets


def _unpack(path: Path, source: str, scratch: Path) -> Path:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
            _within(size, MAX_ARCHIVE_BYTES, f"{source} unpacks to")
            if size > shutil.disk_usage(folder).free:
                raise PavecastError(
                    f"{source} unpacks to {size / GB:.1f} GB, more than is free beside the warehouse."
                )
            archive.extractall(folder)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise PavecastError(
            f"Cannot unpack {source}: {error}. Download it again, or unpack it yourself."
        ) from None
    return folder


def _within(size: int, limit: int, subject: str) -> None:
    if size > limit:
        raise PavecastError(f"{subject} {size / GB:.1f} GB; the limit is {limit // GB} GB. Split it up.")
