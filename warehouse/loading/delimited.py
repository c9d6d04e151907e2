"""Reading CSV files and their kin as text.

DuckDB reads a regular file. One that it refuses, or that has a title, is first written out again regularly.
"""

import csv
import glob
import io
import uuid
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from warehouse.errors import PavecastError
from warehouse.loading.sheet import HEADER_WITHIN, Sheet, find_header, plain
from warehouse.quoting import literal

MAX_ROW_BYTES = 2_000_000


def read(path: Path, source: str, scratch: Path, known: set[str], delimiter: str = "") -> list[Sheet]:
    """The file's one sheet, or none if it is empty. A file whose `delimiter` is given has no title."""
    titled = not delimiter
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_BYTES))
    delimiter = delimiter or _delimiter(path, source, known)
    head = [cells for _, cells in islice(_records(path, source, delimiter), HEADER_WITHIN)]
    if not any(text.strip() for cells in head for text in cells):
        return []
    titles = find_header(head, known) if titled else 0
    header = head[titles]

    def body() -> Iterator[tuple[int, list[str]]]:
        rest = islice(_records(path, source, delimiter), titles + 1, None)
        return ((number, cells) for number, cells in rest if cells)

    def repair() -> str:
        copy = scratch / f"{uuid.uuid4().hex}.csv"
        with copy.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow([*header, "ragged"])
            writer.writerows(_regular(cells, header) for _, cells in body())
        return _scan(copy, ",", len(header) + 1)

    data = repair() if titles else _scan(path, delimiter, len(header))
    sheet = Sheet("", header, data, lambda: (number for number, _ in body()), repair)
    sheet.semicolons, sheet.ragged = delimiter == ";", bool(titles)
    return [sheet]


def _scan(path: Path, delimiter: str, width: int) -> str:
    columns = ", ".join(f"c{n}: 'varchar'" for n in range(width))
    return (
        f"read_csv({literal(glob.escape(str(path)))}, auto_detect = false, hive_partitioning = false, "
        f"header = true, columns = {{{columns}}}, delim = {literal(delimiter)}, quote = '\"', escape = '\"')"
    )


def _regular(cells: list[str], header: list[str]) -> list[str]:
    """The row at the header's width, and then what was wrong with its own."""
    width = len(header)
    if len(cells) == width:
        return [*cells, ""]
    fits = not "".join(cells[width:] + header[len(cells) :]).strip() or not "".join(cells).strip()
    return [*(cells + [""] * width)[:width], "" if fits else ",".join(cells)]


def _lines(path: Path, source: str) -> Iterator[str]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            while line := file.readline(MAX_ROW_BYTES):
                if len(line) == MAX_ROW_BYTES:
                    raise PavecastError(
                        f"{source} has a line past the limit of {MAX_ROW_BYTES:,} characters."
                    )
                yield line
    except UnicodeDecodeError:
        raise PavecastError(
            f'{source} is not UTF-8 text. Save it as "CSV UTF-8" and load it again.'
        ) from None


def _records(path: Path, source: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    number = 0
    reader = csv.reader(_lines(path, source), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for number, cells in enumerate(reader, 1):
            yield number, cells
    except csv.Error as error:
        raise PavecastError(f"{source}, row {number + 1}: its quotes do not pair up ({error}).") from None


def _delimiter(path: Path, source: str, known: set[str]) -> str:
    head = "".join(islice(_lines(path, source), HEADER_WITHIN))[:MAX_ROW_BYTES]

    def fit(delimiter: str) -> tuple[int, int]:
        rows = list(csv.reader(io.StringIO(head, newline=""), delimiter=delimiter)) or [[]]
        header = rows[find_header(rows, known)]
        alike = sum(len(row) == len(header) for row in rows)
        return len({plain(text) for text in header} & known), alike * (len(header) - 1)

    return max("\t;,|", key=fit)
