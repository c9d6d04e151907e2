"""Reading CSV files and their kin as text.

DuckDB reads a regular file. One that it refuses, or that has a title, is first written out again regularly.
"""

import csv
import glob
import io
import math
import shutil
import uuid
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from warehouse.errors import PavecastError
from warehouse.loading.sheet import HEADER_WITHIN, Sheet, find_header, plain
from warehouse.quoting import literal

MAX_ROW_BYTES = 2_000_000
# What Excel and Windows programs write in the Americas and western Europe. The first that fits is taken, as
# almost any bytes make Windows-1252 text, and a few symbols in UTF-8 can look likelier in it.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
SAMPLE_BYTES = 2**20


def read(path: Path, source: str, scratch: Path, known: set[str], delimiter: str = "") -> list[Sheet]:
    """The file's one sheet, or none if it is empty. A file whose `delimiter` is given has no title."""
    titled, path = not delimiter, _in_utf8(path, source, scratch)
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


def _in_utf8(path: Path, source: str, scratch: Path) -> Path:
    """The file itself, or a copy of it in the one encoding that DuckDB reads."""
    if not (sample := _first_block_past_ascii(path)):
        return path
    from charset_normalizer import from_bytes

    fitting = from_bytes(sample, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    encoding = min((match.encoding for match in fitting), key=ENCODINGS.index, default="utf_8")
    if encoding == "utf_8":
        return path
    copy = scratch / f"{uuid.uuid4().hex}.csv"
    try:
        with (
            path.open(encoding=encoding, newline="") as original,
            copy.open("w", encoding="utf-8", newline="") as file,
        ):
            shutil.copyfileobj(original, file)
    except UnicodeError:
        raise _not_text(source) from None
    return copy


def _first_block_past_ascii(path: Path) -> bytes:
    """ASCII tells nothing of the encoding, and the first accent may lie a gigabyte in."""
    with path.open("rb") as file:
        while block := file.read(SAMPLE_BYTES) + file.readline(MAX_ROW_BYTES):
            if not block.isascii():
                # A line of UTF-16 ends in two bytes, and only one of them was read.
                return block.removesuffix(b"\n") if len(block) % 2 else block
    return b""


def _not_text(source: str) -> PavecastError:
    return PavecastError(
        f'{source} is not text in one of UTF-8, Windows-1252 and UTF-16. Save it as "CSV UTF-8".'
    )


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
        raise _not_text(source) from None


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
