"""Working out how each sheet spells its numbers and dates, and reading its fields accordingly."""

import logging
from dataclasses import dataclass

from warehouse.loading import cells
from warehouse.loading.cells import DateOrder, Decimal
from warehouse.loading.feeds import Field
from warehouse.loading.sheet import Sheet, cell

log = logging.getLogger("pavecast")

# Nobody writes these to three decimals, so 1.234 in one of them may well be over a thousand.
COUNTED_UNITS = ("ESAL", "trucks/day")
# Its 51,10 is two codes, not a decimal comma.
CODE_LIST = "CN_CHANGE_REASON"


@dataclass
class Spelling:
    sheet: Sheet
    # What the user said, which goes before what the values show.
    stated_decimal: Decimal | None = None
    order: DateOrder | None = None

    def __post_init__(self) -> None:
        sample = {n: texts for n, texts in self.sheet.sample.items() if n != self.sheet.find(CODE_LIST)}
        self.marks = {cell(n): cells.decimal_mark(texts) for n, texts in sample.items()}
        shown = set(self.marks.values()) - {None}
        self.decimal = shown.pop() if len(shown) == 1 else None
        # One column of 1,2 and 3,10 may well hold lists.
        commas = list(self.marks.values()).count("comma")
        self.decimal_commas = self.stated_decimal == "comma" or self.sheet.semicolons or commas > 1
        self.dated = [n for n, texts in sample.items() if any(map(cells.DAY_AND_MONTH.fullmatch, texts))]
        self.orders_shown: set[DateOrder] = set()
        if self.dated and not self.order:
            days = f"split_part(trim(unnest([{', '.join(map(cell, self.dated))}])), ' ', 1)"
            for (text,) in self.sheet.run(f"select distinct {days} from {self.sheet.view}"):
                if len(found := cells.readings(text or "")) == 1:
                    self.orders_shown |= found.keys()
            self.order = min(self.orders_shown) if len(self.orders_shown) == 1 else None

    def read(self, field: Field, raw: str) -> str:
        """SQL for the field's value before units and checks: null where `raw` cannot be read."""
        kind = field.column.type
        if kind == "VARCHAR":
            return _code(field, raw)
        if kind in ("DATE", "TIMESTAMP"):
            return f"{raw}::{kind}" if cells.is_moment(field.raw_type) else self._moment(field, raw)
        if not cells.is_number(field.raw_type):
            return self._number(field, f"{raw}::varchar")
        if field.raw_type in ("FLOAT", "DOUBLE"):
            return f"nullif({raw}::double, 'nan')"
        return f"{raw}::double" if kind != "BIGINT" else raw

    def _number(self, field: Field, raw: str) -> str:
        decimal: str = self.stated_decimal or self.marks.get(field.raw) or self.decimal or ""
        counted = field.column.unit in COUNTED_UNITS or field.column.type != "DOUBLE"
        plain = raw
        if decimal == "comma":
            plain = f"replace(replace({raw}, '.', '?'), ',', '.')"
            # Outside a semicolon file, a few commas are too little to make 1.234 a thousand.
            decimal = decimal if self.stated_decimal or self.sheet.semicolons else ","
        elif not decimal and self.sheet.semicolons and counted:
            plain = f"replace({raw}, '.', '?')"
        elif not decimal and self.sheet.semicolons:
            decimal = ","
        spelt = f"case when {raw} is not null then spelt_number({raw}, '{decimal}') end"
        return f"coalesce(nullif(try_cast({plain} as double), 'nan'), {spelt})"

    def _moment(self, field: Field, raw: str) -> str:
        kind = field.column.type
        text = raw if field.raw_type == "VARCHAR" else cells.text(raw, field.raw_type)
        padded = f"strlen({text}) < 10 and regexp_full_match(tidied({text}), '\\d{{4}}([.,]0+)?')"
        year = f"""when strlen({text}) = 4 then make_date(try_cast({text} as smallint), 7, 1)
            when {padded} then make_date(left(tidied({text}), 4)::smallint, 7, 1)"""
        return f"""case when {text} is null then null {year if field.bare_years else ""}
            when {text} like '____-__-__' then try_cast({text} as {kind})
            else spelt_moment({text}, '{self.order or ""}')::{kind} end"""


def _code(field: Field, raw: str) -> str:
    text = cells.text(raw, field.raw_type)
    if not field.ltpp:
        return text
    whole = f"[0-9A-Z]{{{field.width or '1,'}}}"
    return f"""case when regexp_full_match({raw}::varchar, '{whole}') then {raw}::varchar
        when {raw} is not null then spelt_code({text}, '{field.width}') end"""


def settle(sheets: list[Sheet], decimal: Decimal | None, dates: DateOrder | None) -> dict[Sheet, Spelling]:
    """Each sheet's spelling. One whose dates all read both ways follows those beside it, if they agree."""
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
