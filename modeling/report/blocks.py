"""What a report is made of. Parts hold blocks, and the page template knows how to lay out each kind."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from warehouse.text import spell_numbers

Plotly = dict[str, Any]


@dataclass(frozen=True)
class Chart:
    """A Plotly figure as plain data: checking it would take longer than drawing thousands of sections."""

    name: str
    title: str
    caption: str
    traces: list[Plotly]
    layout: Plotly
    wide: bool = False


@dataclass(frozen=True)
class Table:
    title: str
    caption: str
    rows: pd.DataFrame
    wide: bool = True
    folded: bool = False

    def cells(self) -> list[tuple[str, ...]]:
        def spell(column: pd.Series) -> list[str]:
            if pd.api.types.is_integer_dtype(column):
                return [f"{count:,}" for count in column.fillna(0)]
            return spell_numbers(column.astype(object).where(column.notna(), None).tolist())

        return list(zip(*(spell(column) for _, column in self.rows.items()), strict=True))

    def numeric(self) -> list[bool]:
        return [pd.api.types.is_any_real_numeric_dtype(kind) for kind in self.rows.dtypes]


class Tile(NamedTuple):
    value: str
    label: str
    rating: str = ""


@dataclass(frozen=True)
class Tiles:
    tiles: list[Tile]


@dataclass(frozen=True)
class Heading:
    title: str
    text: str = ""


@dataclass(frozen=True)
class Notes:
    notes: list[str]


@dataclass(frozen=True)
class Timeline:
    title: str
    events: list[tuple[str, str]]
    caption: str = ""


@dataclass(frozen=True)
class Roster:
    """The list of sections. Each cell is what to show and what to sort by; a row starts with its section."""

    title: str
    caption: str
    headers: list[str]
    rows: list[list[tuple[str, Any]]]


Block = Chart | Table | Tiles | Heading | Notes | Timeline | Roster


@dataclass(frozen=True)
class Part:
    """`others` are blocks that take the place of `blocks` when the reader picks a section."""

    name: str
    title: str
    summary: str
    blocks: Sequence[Block]
    others: Iterable[Sequence[Block]] = ()
