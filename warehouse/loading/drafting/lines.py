"""The lines and blocks of a draft, as TOML."""

import json
import re
from dataclasses import dataclass, field
from functools import cache

import duckdb

from warehouse.loading.blocks import YEAR
from warehouse.quoting import identifier

UNKNOWN = "?"


@dataclass(eq=False)
class Line:
    name: str
    # A text, a list, or a table such as {"column": "IRI", "unit": "in/mi"}.
    value: object
    note: str = ""
    # A line that cannot be completed, and that the mapping can do without, is written as a comment.
    active: bool = True
    # The columns that its `sql` reads.
    reads: list[str] = field(default_factory=list)

    @property
    def settings(self) -> dict[str, object]:
        return self.value if isinstance(self.value, dict) else {"column": self.value}

    @property
    def columns(self) -> list[str]:
        return [str(self.settings["column"])] if "column" in self.settings else self.reads

    def __str__(self) -> str:
        value = self.value
        if isinstance(value, dict) and list(value) == ["column"]:
            value = value["column"]
        return f"{'# ' * (not self.active)}{self.name} = {toml(value)}{f'  # {self.note}' * bool(self.note)}"


@dataclass
class Block:
    kind: str
    lines: list[Line] = field(default_factory=list)


def toml(value: object) -> str:
    """Wherever a mapping takes a list, it takes a lone item too."""
    if isinstance(value, list) and len(value) == 1:
        return toml(value[0])
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{_key(key)} = {toml(part)}' for key, part in value.items())} }}"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _key(text: str) -> str:
    return text if re.fullmatch(r"[A-Za-z0-9_-]+", text) else toml(text)


def in_sql(name: str) -> str:
    """A column's name in an expression, quoted only if it has to be."""
    bare = re.fullmatch(r"[A-Za-z]\w*", name.replace(YEAR, "0"), re.ASCII) and name.lower() not in _keywords()
    return name if bare else identifier(name)


@cache
def _keywords() -> set[str]:
    return {word for (word,) in duckdb.connect().sql("select keyword_name from duckdb_keywords()").fetchall()}
