"""Reading workbooks, Parquet and Access files."""

import glob
import logging
import re
import shutil
import subprocess
import uuid
import zipfile
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from warehouse.errors import PavecastError
from warehouse.loading import delimited
from warehouse.loading.sheet import HEADER_WITHIN, Sheet, find_header, plain
from warehouse.quoting import literal

# It has something to say about every empty column.
logging.getLogger("fastexcel").setLevel(logging.ERROR)

UNNAMED = "__UNNAMED__"


def workbook(path: Path, source: str, scratch: Path, known: set[str]) -> list[Sheet]:
    import fastexcel

    try:
        book = fastexcel.read_excel(path)
        booleans = _may_hold_booleans(path)
        return [sheet for name in book.sheet_names if (sheet := _worksheet(book, name, known, booleans))]
    except fastexcel.FastExcelError as error:
        raise PavecastError(f"Cannot read {source} as a workbook: {str(error).splitlines()[0]}") from None


def _may_hold_booleans(path: Path) -> bool:
    """Looking through the XML is far quicker than reading every sheet a second time."""
    if not zipfile.is_zipfile(path):
        return True
    with zipfile.ZipFile(path) as archive:
        sheets = [name for name in archive.namelist() if re.search(r"worksheets/[^/]+\.xml$", name)]
        return not sheets or any(re.search(rb"t=[\"']b[\"']", archive.read(name)) for name in sheets)


def _worksheet(book: Any, name: str, known: set[str], booleans: bool) -> Sheet | None:
    import pyarrow as pa

    # A type chosen from only the first rows would turn a late 0101 into 101 and A310 into null.
    rows = partial(book.load_sheet, name, schema_sample_rows=None)

    def titles() -> int:
        head = rows(header_row=None, skip_rows=0, n_rows=HEADER_WITHIN, dtypes="string").to_arrow()
        return find_header([list(row.values()) for row in head.to_pylist()] or [[]], known)

    above = 0
    batch, errors = rows(header_row=above).to_arrow_with_errors()
    if not batch.num_columns:
        return None
    if len({plain(text) for text in batch.schema.names} & known) < 2 and (above := titles()):
        batch, errors = rows(header_row=above).to_arrow_with_errors()
    columns = dict(enumerate(batch.columns))
    broken: dict[int, list[str | None]] = {}

    def as_text(n: int) -> list[str | None]:
        if n not in broken:
            broken[n] = columns[n].cast(pa.string()).to_pylist()
        return broken[n]

    # fastexcel reads #DIV/0! as an empty cell. As text, it is refused like any other bad value.
    for error in errors.errors if errors else ():
        row, n = error.offset_position
        if kind := re.search(r"'Error\((?!NA)(\w+)\)'", error.detail):
            as_text(n)[row] = f"#{kind[1].upper()}!"
    # Among numbers, it reads TRUE as 1.
    if booleans:
        for n, texts in enumerate(rows(header_row=above, dtypes="string").to_arrow().columns):
            if pa.types.is_floating(columns[n].type):
                for row, text in enumerate(texts.to_pylist()):
                    if text in ("true", "false"):
                        as_text(n)[row] = text.upper()
    table = pa.table({f"c{n}": broken.get(n, values) for n, values in columns.items()})
    header = ["" if text.startswith(UNNAMED) else text for text in batch.schema.names]
    return Sheet(name, header, table, lambda: count(titles() + 2))


def parquet(path: Path, source: str, scratch: Path, known: set[str]) -> list[Sheet]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with path.open("rb") as file:
            footer = pq.read_metadata(file)
    except (pa.ArrowException, OSError) as error:
        raise PavecastError(f"Cannot read {source} as Parquet: {error}") from None
    data = f"read_parquet({literal(glob.escape(str(path)))}, hive_partitioning = false)"
    simulated = (footer.metadata or {}).get(b"pavecast_simulated") == b"true"
    return [Sheet("", footer.schema.to_arrow_schema().names, data, partial(count, 1), simulated=simulated)]


def access(path: Path, source: str, scratch: Path, known: set[str]) -> list[Sheet]:
    if not shutil.which("mdb-export"):
        raise PavecastError(
            f"Reading {source} needs mdbtools. Install it with `sudo apt install mdbtools` or "
            "`brew install mdbtools`; on Windows, use WSL or export the tables from Access as CSV."
        )

    def run(output: Any, *command: object) -> bytes:
        done = subprocess.run([str(part) for part in command], stdout=output, stderr=subprocess.PIPE)
        if done.returncode:
            reason = done.stderr.decode(errors="replace").strip()
            raise PavecastError(f"Cannot read {source} as an Access database: {reason}")
        return done.stdout

    sheets = []
    for name in run(subprocess.PIPE, "mdb-tables", "-1", path).decode().splitlines():
        copy = scratch / f"{uuid.uuid4().hex}.csv"
        with copy.open("wb") as file:
            # Left to itself, mdb-export writes years with two digits and binary cells raw.
            run(
                file, "mdb-export", "-D", "%Y-%m-%d", "-T", "%Y-%m-%d %H:%M:%S", "-b", "hex", "--", path, name
            )
        for sheet in delimited.read(copy, f"{source}/{name}", scratch, known, delimiter=","):
            sheet.name = name
            sheets.append(sheet)
    return sheets
