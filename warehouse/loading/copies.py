"""Copies of rows that a load leaves in meta.undo, so that it can be corrected or taken back.

They are stored as Parquet, which is small, fits a table of any shape, and needs no migration when one changes.
"""

import glob
import json
import tempfile
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Literal, NamedTuple

from warehouse.attach import CATALOG, Connection
from warehouse.loading import cells
from warehouse.loading.feeds import Target
from warehouse.quoting import identifier, literal

# A large copy is stored in parts, as each has to fit in memory.
PART_SIZE = "16MB"
# The load number of rows that were there before any load kept copies.
FOUND = 0


class Role(StrEnum):
    GIVEN = "given"  # What a sheet said, typed and converted, whether or not it was news.
    SAMPLE = "sample"  # Hashes of some of a sheet's rows as they were written.
    RELIED_ON = "relied on"  # Keys of the sections whose stored ratings the load took as carried forward.
    WITHDRAWN = "withdrawn"  # Keys of the records that a corrected file no longer gives in full.
    CHANGED = "changed"  # Keys of the records that the load added, changed or removed.
    BEFORE = "before"  # The rows of those records as they were.
    FILLED = "filled"  # No rows: the table was empty or absent, so all that was given is a change.
    RESHAPED = "reshaped"  # The whole table as it was, before it got new columns or types.


@dataclass
class Layout:
    """How a copy's columns make records. The first four are as in `Target`."""

    key: list[str] = field(default_factory=list)
    same_by: Literal["key", "agreement", "columns"] = "key"
    long: list[str] = field(default_factory=list)
    spread: list[str] = field(default_factory=list)
    # The sheet's columns from which values were read.
    headers: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, target: Target) -> "Layout":
        return cls(list(target.key), target.same_by, list(target.long or ()), list(target.spread))


class Note(NamedTuple):
    """A copy that is yet to be made of the query `rows`."""

    table_name: str
    role: Role
    rows: str
    layout: Layout
    source: str = ""

    def labels(self) -> list[str]:
        return [self.table_name, self.source, self.role, json.dumps(asdict(self.layout))]


@dataclass
class Copy:
    load_id: int
    copy_no: int
    table_name: str
    source: str
    role: Role
    layout: Layout


class Copies:
    def __init__(self, con: Connection, scratch: Path) -> None:
        self.con, self.scratch = con, scratch
        self._unpacked: dict[tuple[int, int], str] = {}

    def keep(self, load_id: int, table_name: str, role: Role, rows: str, layout: Layout) -> None:
        self.keep_all(load_id, [Note(table_name, role, rows, layout)])

    def keep_all(self, load_id: int, notes: list[Note]) -> None:
        """Several sheets often have the same rows, which are then written out only once."""
        parent = Path(tempfile.mkdtemp(dir=self.scratch))
        folders = {rows: n for n, rows in enumerate(dict.fromkeys(note.rows for note in notes))}
        for rows, n in folders.items():
            self.con.execute(f"""
                copy ({rows}) to {literal(parent / str(n))}
                (format parquet, compression zstd, parquet_version v2, file_size_bytes '{PART_SIZE}')""")
        [(last,)] = self.con.execute("select coalesce(max(copy_no), 0) from meta.undo").fetchall()
        labels = ", ".join(
            f"({last + n}, {folders[note.rows]}, {', '.join(map(literal, note.labels()))})"
            for n, note in enumerate(notes, 1)
        )
        self.con.execute(f"""
            insert into meta.undo by name
            select {load_id} as load_id, labels.* exclude (folder), content
            from read_blob({literal(glob.escape(str(parent)) + "/*/*")})
            join (values {labels}) as labels (copy_no, folder, table_name, source, role, layout)
                on folder = parse_path(filename)[-2]::integer""")

    def find(self, where: str) -> list[Copy]:
        """The copies that meet a condition on meta.undo, oldest first."""
        found = self.con.execute(f"""
            select distinct load_id, copy_no, table_name, source, role, layout from meta.undo
            where {where} order by load_id, copy_no""").fetchall()
        return [
            Copy(load_id, copy_no, table_name, source, Role(role), Layout(**json.loads(layout)))
            for load_id, copy_no, table_name, source, role, layout in found
        ]

    def in_force(self, table_name: str) -> list[Copy]:
        """What was given for a table by the files that no later one has replaced."""
        return self.find(f"""
            role = '{Role.GIVEN}' and lower(table_name) = lower({literal(table_name)})
            and (load_id, source, table_name) not in (
                select load_id, source, table_name from meta.file where replaced_by is not null)""")

    def rows(self, copy: Copy) -> str:
        """A query for the copy's rows."""
        number = (copy.load_id, copy.copy_no)
        if number not in self._unpacked:
            folder = tempfile.mkdtemp(dir=self.scratch)
            parts = self.con.execute(
                "select content from meta.undo where load_id = ? and copy_no = ?", number
            )
            for n, (content,) in enumerate(iter(parts.fetchone, None)):
                Path(folder, f"{n:06}.parquet").write_bytes(content)
            files = literal(glob.escape(folder) + "/*")
            self._unpacked[number] = f"from read_parquet({files}, hive_partitioning = false)"
        return self._unpacked[number]


def table(name: str) -> str:
    return identifier(CATALOG, *name.split(".", 1))


def columns(con: Connection, rows: str) -> dict[str, str]:
    """The type of each column of a query."""
    return {name: kind for name, kind, *_ in con.execute(f"describe {rows}").fetchall()}


def stored_columns(con: Connection, name: str) -> dict[str, str]:
    """As `columns`, for a table. There are none if it does not exist."""
    exists = con.execute(f"""
        select 1 from duckdb_tables() where database_name = '{CATALOG}'
        and lower(schema_name || '.' || table_name) = lower({literal(name)})""").fetchall()
    return columns(con, f"from {table(name)}") if exists else {}


def as_types(con: Connection, rows: str, types: dict[str, str]) -> str:
    """The rows with just these columns, null where they have none. In `extra`, types widen over time."""
    held, values = columns(con, rows), []
    for name, kind in types.items():
        value = identifier(name) if name in held else "null"
        if kind == "VARCHAR" and held.get(name, kind) != kind:
            value = cells.text(value, held[name])
        values.append(f"try_cast({value} as {kind}) as {identifier(name)}")
    return f"select {', '.join(values) or 'null as nothing'} from ({rows})"


def union(queries: Iterable[str]) -> str:
    return " union all by name ".join(f"({query})" for query in queries)


def listed(names: Iterable[str]) -> str:
    """Columns for a select. With no key at all, a whole table is one record."""
    return ", ".join(map(identifier, names)) or "null as nothing"


def matching(names: Iterable[str]) -> str:
    """A join of `a` and `b` in which a null is a value like any other."""
    return (
        " and ".join(f"a.{name} is not distinct from b.{name}" for name in map(identifier, names)) or "true"
    )


def count(con: Connection, rows: str) -> int:
    return con.execute(f"select count(*) from ({rows})").fetchall()[0][0]
