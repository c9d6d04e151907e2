"""The plan of a load: which cells of a sheet feed which columns of which table."""

from dataclasses import dataclass, field
from typing import Any, Literal

from warehouse.loading.sheet import Sheet, cell
from warehouse.tables import METADATA
from warehouse.tables.declare import UNBOUNDED, Bounds

SqlType = str


@dataclass(frozen=True)
class Column:
    name: str
    type: SqlType
    unit: str = ""
    bounds: Bounds = UNBOUNDED


@dataclass(eq=False)
class Target:
    """A table as the load sees it."""

    schema: str
    table: str
    key: list[str]
    columns: dict[str, Column]
    # What makes two rows the same record: their `key`; their key, and values that `agree`;
    # or, where no key is known, the `columns` that their sheets share.
    same_by: Literal["key", "agreement", "columns"] = "key"
    # A long table keeps each `spread` column as a row, with its name and its value under these two columns.
    long: tuple[str, str] | None = None
    spread: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return f"{self.schema}.{self.table}"


def declared(name: str) -> Target:
    table = METADATA.tables[name]
    columns = {c.name: Column(c.name, str(c.type), c.info["unit"], c.info["bounds"]) for c in table.columns}
    return Target(str(table.schema), table.name, list(table.info["key"]), columns)


@dataclass(frozen=True)
class Field:
    """Where one column's values come from, and how to read them."""

    column: Column
    # SQL over the sheet's cells, its type, and what to call it in a message.
    raw: str
    raw_type: SqlType
    label: str
    # The cells behind `raw`.
    positions: tuple[int, ...] = ()
    # Stored value = value read * scale + shift.
    scale: float = 1.0
    shift: float = 0.0
    missing: tuple[str | float, ...] = ()
    # Lower-case text read, and what to store for it. Any other text is a fault.
    choices: tuple[tuple[str, str], ...] = ()
    # Patterns for text that is none of the `choices`, and what to store for it. The first that matches counts.
    patterns: tuple[tuple[str, str], ...] = ()
    # What to do about text that fits neither.
    advice: str = ""
    # SQL that is true for the rows to read. In the others the field is empty.
    when: str = ""
    # LTPP's values are rid of float noise, and its codes get back the zeros that fill their `width`.
    ltpp: bool = False
    width: int = 0
    bare_years: bool = False
    # False in `extra`, which takes values as they came.
    checked: bool = True

    @classmethod
    def at(cls, sheet: Sheet, position: int, column: Column, **settings: Any) -> "Field":
        return cls(
            column, cell(position), sheet.types[position], sheet.header[position], (position,), **settings
        )


@dataclass(frozen=True)
class Derived:
    """A user's SQL expression, and the typed inputs that it calls by their names in the header."""

    name: str
    sql: str
    inputs: tuple[Field, ...]


@dataclass(eq=False)
class Feed:
    sheet: Sheet
    target: Target
    fields: dict[str, Field]
    # Key columns that a row must fill.
    required: list[str] = field(default_factory=list)
    # A row that fills none of these has nothing for this table. With none listed, every row has.
    needs_any: list[str] = field(default_factory=list)
    derived: list[Derived] = field(default_factory=list)
    units: str | None = None
    # The date of the survey on the same row, for a feed with no year of its own. It is staged as `"#dated"`.
    dated_by: Field | None = None
    # The mapping's options of these names.
    exact_ids: bool = False
    repeats: str = "refuse"
    carried_forward: bool = False
    # Set by staging: the query of its good rows, with each row's position in the sheet as `"#row"`.
    rows: str = ""
    read: int = 0
    # Rows with nothing for this table. They are not among those read.
    empty: int = 0
    stored: int = 0
    rejected: int = 0
    changed: int = 0
