"""Typing, converting and checking a sheet's cells, in one pass, into a temporary table."""

import datetime
import logging
import re
from collections.abc import Callable
from dataclasses import dataclass

from warehouse.loading import cells
from warehouse.loading.feeds import Feed, Field
from warehouse.loading.sheet import RAGGED, Sheet, cell
from warehouse.loading.spelling import Spelling, absent
from warehouse.quoting import identifier, literal

log = logging.getLogger("pavecast")

BLANK = -1
SPREADSHEET_ROW_LIMITS = (2**16, 2**20)
EARLIEST, LATEST = datetime.date(1800, 1, 1), datetime.date(2100, 12, 31)
SHAPES = {"SHRP_ID": ("[0-9A-Z]{4}", "is not four letters or digits")}


@dataclass
class Check:
    """A way for a row to be bad."""

    condition: str
    column: str
    raw: str
    reason: Callable[[str], str]


class Stage:
    """The sheet's rows in their order, with `fault` null for a good one, else BLANK or an index into `checks`."""

    def __init__(self, sheet: Sheet, feeds: list[Feed], spelling: Spelling) -> None:
        self.sheet, self.feeds, self.spelling = sheet, feeds, spelling
        self.table = f"stage_{sheet.view}"
        self.derived = list(dict.fromkeys(derived for feed in feeds for derived in feed.derived))
        self.kept = list(dict.fromkeys(field for feed in feeds for field in feed.fields.values()))
        # An expression's inputs are checked too, or a misread one would pass for an empty one.
        inputs = (field for derived in self.derived for field in derived.inputs)
        self.number = {field: n for n, field in enumerate(dict.fromkeys([*inputs, *self.kept]))}
        self.checks: list[Check] = []
        self.faults = 0

    def fill(self) -> None:
        was_ragged = self.sheet.ragged
        self.checks = self._checks()
        used = sorted({position for field in self.number for position in field.positions})
        blank = " and ".join(f"coalesce(trimmed({cell(n)}::varchar), '') = ''" for n in used) or "false"
        first = self.number[next((field for field in self.kept if field.positions), self.kept[0])]
        faults = " ".join(f"when {check.condition} then {n}" for n, check in enumerate(self.checks))
        values = ", ".join(
            f"try_cast(v{self.number[f]} as {f.column.type}) as v{self.number[f]}" for f in self.kept
        )
        self.sheet.run(f"""
            create or replace temp table {self.table} as
            select {values}, (case when if(v{first} is null, {blank}, false) then {BLANK} {faults} end)::smallint as fault
            from ({self.values()})""")
        if self.sheet.ragged != was_ragged:
            return self.fill()
        [(read, self.faults)] = self.sheet.run(
            f"select count(*) filter (fault is distinct from {BLANK}), count(*) filter (fault >= 0) from {self.table}"
        )
        if any(0 <= limit - read <= 2 for limit in SPREADSHEET_ROW_LIMITS):
            log.warning(
                "%s has %s rows, a spreadsheet's limit, so it was probably cut off. Export it again in parts.",
                self.sheet.source,
                f"{read:,}",
            )
        for feed in self.feeds:
            columns = ", ".join(
                f"v{self.number[field]} as {identifier(name)}" for name, field in feed.fields.items()
            )
            feed.rows = f'select rowid as "#row", {columns} from {self.table} where fault is null and {self._active(feed)}'
            feed.read, feed.rejected = read, self.faults
        return None

    def raws(self) -> str:
        """The sheet's cells, with each field's as `r<n>`."""
        rows = f"from {self.sheet.view}"
        for derived in self.derived:
            typed = "".join(
                f", ({self.spelling.read(field, field.raw)})::{field.column.type} as {identifier(field.label)}"
                for field in derived.inputs
            )
            names = ", ".join(identifier(field.label) for field in derived.inputs)
            others = f"* exclude ({names})" if names else "*"
            rows = (
                f"select {others}, ({derived.sql}\n) as {derived.name} from (select *{typed} from ({rows}))"
            )
        return (
            f"select *, {', '.join(f'{field.raw} as r{n}' for field, n in self.number.items())} from ({rows})"
        )

    def values(self) -> str:
        """The same with each field as read, `p<n>`, and as it will be stored, `v<n>`."""
        read = ", ".join(f"{self.spelling.read(field, f'r{n}')} as p{n}" for field, n in self.number.items())
        final = ", ".join(f"{_final(field, n)} as v{n}" for field, n in self.number.items())
        return f"select *, {final} from (select *, {read} from ({self.raws()}))"

    def _active(self, feed: Feed) -> str:
        filled = [f"v{self.number[feed.fields[name]]} is not null" for name in feed.needs_any]
        return f"({' or '.join(filled) or 'true'})"

    def _checks(self) -> list[Check]:
        checks = []
        if self.sheet.ragged:
            width = len(self.sheet.header)
            checks.append(
                Check(f"{RAGGED} is not null", "", RAGGED, _is(f"does not have the header's {width} cells"))
            )
        for field, n in self.number.items():
            checks += (Check(test, field.label, f"r{n}", reason) for test, reason in _tests(field, n))
        empty: dict[str, Check] = {}
        for feed in self.feeds:
            for field in (feed.fields[name] for name in feed.required):
                test = f"v{self.number[field]} is null and {self._active(feed)}"
                empty[test] = Check(test, field.label, "''", lambda _: "it is empty, and the row needs it")
        return [*checks, *empty.values()] or [Check("false", "", "''", str)]


def _final(field: Field, n: int) -> str:
    value = f"p{n}"
    if field.choices:
        value = f"case lower(p{n}) {' '.join(f'when {literal(k)} then {literal(v)}' for k, v in field.choices)} end"
    elif field.column.type in ("DOUBLE", "INTEGER"):
        if field.column.type == "DOUBLE":
            value = f"denoised({value})"
        if (field.scale, field.shift) != (1, 0):
            value = f"round({value} * {field.scale!r}::double + {field.shift!r}::double, 9)"
        value = f"if(isnan(p{n}), null, {value})"
    return f"if({absent(field, f'r{n}', f'p{n}')}, null, {value})" if field.missing else value


def _tests(field: Field, n: int) -> list[tuple[str, Callable[[str], str]]]:
    column, tests = field.column, []
    if not field.checked:
        return []
    said = f"not no_value(r{n}::varchar)" + (
        f" and not {absent(field, f'r{n}', f'p{n}')}" if field.missing else ""
    )
    unread = f"if(v{n} is null and r{n} is not null, {said}, false)"
    if field.choices:
        tests.append((unread, _is(f"is none of {', '.join(text for text, _ in field.choices)}")))
    elif column.type == "VARCHAR":
        if column.name in SHAPES:
            shape, reason = SHAPES[column.name]
            tests.append((f"not regexp_full_match(v{n}, '{shape}')", _is(reason)))
    elif column.type == "DATE":
        tests.append((f"{unread} or v{n} not between '{EARLIEST}' and '{LATEST}'", _not_a_date))
    else:
        tests.append((f"{unread} or isinf(v{n})", _not_a_number))
        if column.type != "DOUBLE":
            tests.append(
                (
                    f"v{n} != trunc(v{n}) or try_cast(v{n} as {column.type}) is null and v{n} is not null",
                    _is("is not a whole number"),
                )
            )
        low, high = column.bounds
        if low is not None:
            tests.append(
                (f"v{n} < {low}", _is(f"is below the least possible, {low:g} {column.unit}".strip()))
            )
        if high is not None:
            tests.append(
                (f"v{n} > {high}", _is(f"is above the most possible, {high:g} {column.unit}".strip()))
            )
    return tests


def _is(reason: str) -> Callable[[str], str]:
    return lambda text: f"{text!r} {reason}"


def _not_a_number(text: str) -> str:
    if re.fullmatch(cells.EITHER_MARK, text.strip()):
        return (
            f"{text!r} may have a decimal mark or a thousands mark; say which with --decimal point or comma"
        )
    return f"{text!r} is not a number"


def _not_a_date(text: str) -> str:
    found = re.fullmatch(cells.DAY_AND_MONTH, text.strip())
    if found and all(1 <= int(part) <= 12 for part in found.groups()[:2]):
        return f"day and month cannot be told apart in {text!r}; say which is first with --dates mdy or dmy"
    return f"{text!r} is not a date, such as 1993-10-05"
