"""Working out how each sheet spells its numbers and dates, and reading its fields accordingly."""

import logging
import re
from dataclasses import dataclass

from warehouse.loading import cells
from warehouse.loading.cells import DateOrder, Decimal
from warehouse.loading.feeds import Field
from warehouse.loading.sheet import Sheet, cell
from warehouse.quoting import literal

log = logging.getLogger("pavecast")

# Nobody writes these to three decimals, so 1.234 in one of them may well be over a thousand.
COUNTED_UNITS = ("ESAL", "trucks/day")
LISTS = ("CN_CHANGE_REASON",)


@dataclass
class Spelling:
    sheet: Sheet
    # What the user said, which goes before what the values show.
    stated_decimal: Decimal | None = None
    order: DateOrder | None = None

    def __post_init__(self) -> None:
        sample = {
            n: texts for n, texts in self.sheet.sample.items() if self.sheet.header[n].upper() not in LISTS
        }
        self.marks = {n: cells.decimal_mark(texts) for n, texts in sample.items()}
        shown = set(self.marks.values()) - {None}
        self.decimal = shown.pop() if len(shown) == 1 else None
        shape = re.compile(cells.DAY_AND_MONTH)
        self.dated = [n for n, texts in sample.items() if any(map(shape.fullmatch, texts))]
        self.orders_shown = self._orders_shown() if self.dated and not self.order else set()
        if len(self.orders_shown) == 1:
            [self.order] = self.orders_shown

    def _orders_shown(self) -> set[DateOrder]:
        [(mdy, dmy)] = self.sheet.run(f"""
            select bool_or(m is not null and d is null), bool_or(d is not null and m is null)
            from (
                select month_first(x) as m, day_first(x) as d
                from (select distinct trimmed(unnest([{", ".join(map(cell, self.dated))}])) as x from {self.sheet.view})
                where regexp_full_match(x, '{cells.DAY_AND_MONTH}')
            )""")
        shown: dict[DateOrder, bool] = {"mdy": mdy, "dmy": dmy}
        return {order for order in shown if shown[order]}

    def number(self, field: Field, raw: str) -> str:
        if cells.is_number(field.raw_type):
            return f"{raw}::double"
        raw = f"{raw}::varchar"
        if not field.raw.startswith('"#') or len(field.positions) != 1:
            return cells.number(raw, "", point_is_decimal=True)
        if decimal := self.stated_decimal or self.marks.get(field.positions[0]) or self.decimal:
            return cells.number(raw, "." if decimal == "point" else ",", point_is_decimal=decimal == "point")
        if self.sheet.semicolons and (field.column.unit in COUNTED_UNITS or field.column.type != "DOUBLE"):
            return cells.number(raw, "", point_is_decimal=False)
        return cells.number(raw, "," if self.sheet.semicolons else "", point_is_decimal=True)

    def read(self, field: Field, raw: str) -> str:
        """SQL for the field's value before units and checks: null where `raw` cannot be read."""
        kind = field.column.type
        if kind == "VARCHAR":
            text = cells.text(raw, field.raw_type)
            return text if field.width is None else _code(text, field.width)
        if kind == "BIGINT" and cells.is_number(field.raw_type):
            return f"try_cast({raw} as bigint)"
        if kind not in ("DATE", "TIMESTAMP"):
            return self.number(field, raw)
        if cells.is_moment(field.raw_type):
            return f"{raw}::{kind}"
        text = raw if field.raw_type == "VARCHAR" else cells.text(raw, field.raw_type)
        spelt = f"({cells.moment(text, self.order)})::{kind}"
        if kind == "DATE":
            # The day as written, whatever time zone follows it.
            spelt = f"coalesce(if({text} like '____-%', try_cast({text} as date), null), {spelt})"
        if not field.bare_years:
            return spelt
        year = f"try_cast(regexp_extract({text}, '^\\s*(\\d{{4}})([.,]0+)?\\s*$', 1) as int)"
        return f"""case when strlen({text}) = 4 then make_date(try_cast({text} as int), 7, 1)
            else coalesce({spelt}, make_date({year}, 7, 1)) end"""


def _code(text: str, width: int) -> str:
    """An LTPP code as FHWA writes it: 508 and 508.0 were 0508."""
    digits = f"regexp_extract({text}, '^(\\d+)(\\.0)?$', 1)"
    if not width:
        return f"if({text} like '%.0', coalesce(nullif({digits}, ''), {text}), {text})"
    padded = f"lpad({digits}, greatest({width}, strlen({digits}))::int, '0')"
    lost_zeros = f"strlen({digits}) >= {1 if width <= 4 else width - 1}"
    return f"if(strlen({text}) = {width} and {text} not like '%.0', upper({text}), if({lost_zeros}, {padded}, upper({text})))"


def absent(field: Field, raw: str, value: str) -> str:
    """SQL that is true where the cell says `not measured` in the way that its mapping names."""
    texts = [literal(str(token).lower()) for token in field.missing]
    tests = [f"lower(trimmed({raw}::varchar)) in ({', '.join(texts)})"]
    numbers = [repr(token) for token in field.missing if not isinstance(token, str)]
    if field.column.type in ("DOUBLE", "INTEGER") and numbers:
        return f"if({value} is null, {tests[0]}, {value} in ({', '.join(numbers)}))"
    return tests[0]


def settle(sheets: list[Sheet], decimal: Decimal | None, dates: DateOrder | None) -> dict[Sheet, Spelling]:
    """Each sheet's spelling. One whose dates all read both ways follows the sheets beside it, if they agree."""
    found = {sheet: Spelling(sheet, decimal, dates) for sheet in sheets}
    for sheet, spelling in found.items():
        if spelling.dated and not spelling.order and not spelling.orders_shown:
            beside = {o for other in sheets if other.place == sheet.place for o in found[other].orders_shown}
            if len(beside) == 1:
                [spelling.order] = beside
                log.warning(
                    "%s: day and month cannot be told apart; read as %s, like the files beside it.",
                    sheet.source,
                    spelling.order,
                )
    return found
