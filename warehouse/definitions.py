"""Reading the views in `sql/`.

A file `sql/<schema>/<name>.sql` holds one query under a comment header. The header's prose describes the
view. Its indented lines declare the columns that the view introduces:

    -- One row per section and year.
    --
    --   esal [ESAL]: Equivalent single axle loads in the year

A column that the view only passes on keeps the declaration that it has upstream.

Large networks are worked out a batch of sections at a time. A view whose rows for one section depend on other
sections says so in its header, with a line that starts `-- Batches: whole`.
"""

import re
from dataclasses import dataclass
from graphlib import TopologicalSorter
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from warehouse import sources

REFERENCE = re.compile(r"\b(from|join)(\s+)(ltpp|agency|extra|meta|core|mart|results)\.(\w+)\b(?!\()")
_COLUMN = re.compile(r"--   (\w+)(?: \[(.+?)\])?: (.+)")


class Meaning(NamedTuple):
    """What a column holds. The database keeps it as the comment `Description [unit]`."""

    description: str
    unit: str = ""

    def comment(self) -> str:
        return f"{self.description} [{self.unit}]" if self.unit else self.description

    @classmethod
    def from_comment(cls, comment: str | None) -> "Meaning":
        found = re.fullmatch(r"(.*) \[([^\[\]]+)\]", comment or "", re.DOTALL)
        return cls(found[1], found[2]) if found else cls(comment or "")


@dataclass(frozen=True)
class Definition:
    name: str
    description: str
    columns: dict[str, Meaning]
    query: str

    @property
    def needs_every_section(self) -> bool:
        return "Batches: whole" in self.description

    @property
    def reads(self) -> list[str]:
        """Tables and views that the query names, in order of appearance."""
        return list(dict.fromkeys(f"{found[3]}.{found[4]}" for found in REFERENCE.finditer(self.query)))


def read(name: str, path: Path) -> Definition:
    lines = path.read_text("utf-8").splitlines()
    header = list(takewhile(lambda line: line.startswith("--"), lines))
    declared = [_COLUMN.fullmatch(line) for line in header]
    prose = (line[2:].strip() for line, found in zip(header, declared, strict=True) if not found)
    return Definition(
        name=name,
        description=" ".join(filter(None, prose)),
        columns={found[1]: Meaning(found[3], found[2] or "") for found in declared if found},
        query="\n".join(lines[len(header) :]).strip().removesuffix(";"),
    )


def views() -> list[Definition]:
    """Every view, each after those that it reads."""
    found = {name: read(name, path) for name, path in sources.view_files().items()}
    order = TopologicalSorter({name: view.reads for name, view in found.items()}).static_order()
    return [found[name] for name in order if name in found]
