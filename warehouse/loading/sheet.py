"""One grid of rows under a header, whatever kind of file it came from."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import duckdb

from warehouse.attach import Connection
from warehouse.errors import PavecastError

MAX_COLUMNS = 2_000
HEADER_WITHIN = 50
SAMPLE_ROWS = 1_000
# A column after the sheet's own, which says what is wrong with the shape of a row.
RAGGED = '"#ragged"'


@lru_cache(10_000)
def plain(name: str) -> str:
    """A name without its letter case and punctuation."""
    return re.sub(r"[\W_]+", "_", name).strip("_").upper()


def cell(position: int) -> str:
    """Statements name columns by position, so that no header can be taken for SQL or for one of ours."""
    return f'"#{position}"'


def find_header(rows: Sequence[Sequence[str | None]], known: set[str]) -> int:
    """Which of the first rows is the header: the one with most `known` names, else the first full one."""
    filled = [[text for text in row if text and text.strip()] for row in rows]
    hits = [len({plain(text) for text in row} & known) for row in filled]
    if max(hits) > 1:
        return hits.index(max(hits))
    words = [sum(not re.fullmatch(r"[-\d\s.,/:]+", text) for text in row) for row in filled]
    widest = max(map(len, filled))
    full = (n for n, row in enumerate(filled) if words[n] == max(words) or len(row) == widest)
    return next(full)


@dataclass(eq=False)
class Sheet:
    name: str
    header: list[str]
    # A SQL table expression or an Arrow table.
    data: Any
    # The number that a person sees beside each row of `data`.
    row_numbers: Callable[[], Iterator[int]]
    # Gives other `data`, with the RAGGED column, for when DuckDB refuses the first.
    repair: Callable[[], str] | None = None
    semicolons: bool = False
    simulated: bool = False
    source: str = ""
    # The folders, archives and workbook around the sheet, outermost first.
    place: tuple[str, ...] = ()
    sha256: str = ""
    # What a corrected version would be called too: the file's bare name, and the sheet's if it has several.
    file_name: str = ""
    # The file or outermost archive on disk.
    path: Path | None = None
    ragged: bool = False
    con: Connection = field(init=False)
    view: str = field(init=False)
    types: list[str] = field(init=False)
    answers: dict[str, list[tuple[Any, ...]]] = field(init=False)

    def open(self, con: Connection, earlier: Sequence["Sheet"] = ()) -> bool:
        """Make the rows readable as the temporary view `self.view`. Returns whether there are any."""
        self.con, self.view, self.answers = con, f"sheet_{len(earlier)}", {}
        self.header = [text.strip() for text in self.header]
        if len(self.header) > MAX_COLUMNS:
            raise PavecastError(
                f"{self.source} has {len(self.header):,} columns; the limit is {MAX_COLUMNS:,}."
            )
        names = [text.casefold() for text in self.header if text]
        if len(set(names)) < len(names):
            twice = next(text for text in self.header if names.count(text.casefold()) > 1)
            raise PavecastError(f"{self.source} has two columns named {twice}. Rename or remove one.")
        if not isinstance(self.data, str):
            if not self.data.num_rows:
                return False
            if original := next(filter(self.is_copy_of, earlier), None):
                self.view, self.types, self.answers = original.view, original.types, original.answers
                return True
            con.register(f"{self.view}_arrow", self.data)
        self._define()
        self.types = [str(kind) for kind in con.sql(f"from {self.view}").types]
        return not isinstance(self.data, str) or bool(self.run(f"select 1 from {self.view} limit 1"))

    def _define(self) -> None:
        names = [*map(cell, range(len(self.header))), *([RAGGED] if self.ragged else [])]
        data = self.data if isinstance(self.data, str) else f"{self.view}_arrow"
        self.run(f"create or replace temp view {self.view} ({', '.join(names)}) as from {data}")

    def is_copy_of(self, other: "Sheet") -> bool:
        """InfoPave puts the same section tables into every download."""
        held = not isinstance(self.data, str) and not isinstance(other.data, str)
        return held and self.header == other.header and self.data.equals(other.data)

    def once(self, statement: str) -> list[tuple[Any, ...]]:
        """Run a statement unless this sheet, or one that it is a copy of, already has."""
        if statement not in self.answers:
            self.answers[statement] = self.run(statement)
        return self.answers[statement]

    def run(self, statement: str) -> list[tuple[Any, ...]]:
        """Run a statement that reads the sheet."""
        try:
            return self.con.execute(statement).fetchall()
        except (
            duckdb.InvalidInputException,
            duckdb.ConversionException,
            duckdb.OutOfRangeException,
        ) as error:
            if not self.repair or self.ragged:
                raise PavecastError(f"Cannot read {self.source}: {str(error).splitlines()[0]}") from None
        self.data, self.ragged = self.repair(), True
        self._define()
        return self.run(statement)

    def find(self, name: str) -> int | None:
        """Position of the column of that name."""
        return self.header.index(name) if name in self.header else self.positions.get(plain(name))

    @cached_property
    def positions(self) -> dict[str, int]:
        return {plain(text): n for n, text in reversed(list(enumerate(self.header))) if plain(text)}

    @cached_property
    def sample(self) -> dict[int, set[str]]:
        """The values in the first rows of each text column."""
        texts = [n for n in range(len(self.header)) if self.types[n] == "VARCHAR"]
        if not texts:
            return {}
        rows = self.once(f"select {', '.join(map(cell, texts))} from {self.view} limit {SAMPLE_ROWS}")
        columns = list(zip(*rows, strict=True)) or [()] * len(texts)
        return {
            n: {text.strip() for text in set(values) if text}
            for n, values in zip(texts, columns, strict=True)
        }
