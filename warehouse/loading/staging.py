"""Typing, converting and checking a sheet's cells, in one pass, into a temporary table."""

import hashlib
import logging
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import partial

from warehouse.loading import cells
from warehouse.loading.feeds import Feed, Field
from warehouse.loading.sheet import RAGGED, Sheet, cell
from warehouse.loading.spelling import Spelling
from warehouse.quoting import identifier, literal

log = logging.getLogger("pavecast")

BLANK = -1
SPREADSHEET_ROW_LIMITS = (2**16, 2**20)
# Dates that cannot lie in the future. Work can: it is planned.
OBSERVED_ON = ("survey_date", "visit_date", "test_date")
ROUGHNESS = ("iri", "MRI")
LARGEST = {"DOUBLE": 1e300, "INTEGER": 2e9, "BIGINT": 9e18}


@dataclass
class Check:
    """A way for a row to be bad. `reason` is given the cell's text and its value, whose SQL is in `shown`."""

    condition: str
    column: str
    shown: str
    reason: Callable[[str, str | None], str]


class Stage:
    """The sheet's rows in order. `fault` is null for a good one, else BLANK or an index into `checks`."""

    def __init__(self, sheet: Sheet, feeds: list[Feed], spelling: Spelling) -> None:
        # A feed that has its rows already reads none of the sheet's.
        feeds = [feed for feed in feeds if not feed.rows]
        self.sheet, self.feeds, self.spelling = sheet, feeds, spelling
        self.derived = list(dict.fromkeys(derived for feed in feeds for derived in feed.derived))
        self.kept = list(dict.fromkeys(field for feed in feeds for field in feed.fields.values()))
        # An expression's inputs are checked too, or a misread one would pass for an empty one.
        inputs = (field for derived in self.derived for field in derived.inputs)
        self.number = {field: n for n, field in enumerate(dict.fromkeys([*inputs, *self.kept]))}
        self.checks: list[Check] = []
        self.faults = 0

    def fill(self) -> None:
        self._create()
        counts = f"count(*) filter (fault is distinct from {BLANK}), count(*) filter (fault >= 0)"
        [(read, self.faults)] = self.sheet.once(f"select {counts} from {self.table}")
        if any(0 <= limit - read <= 2 for limit in SPREADSHEET_ROW_LIMITS):
            log.warning(
                "%s has %s rows, a spreadsheet's limit, so it was probably cut off. Export it in parts.",
                self.sheet.source,
                f"{read:,}",
            )
        for feed in self.feeds:
            fields = feed.fields | ({"#dated": feed.dated_by} if feed.dated_by else {})
            columns = ", ".join(
                f"{self._value(field)} as {identifier(name)}" for name, field in fields.items()
            )
            good = f"fault is null and {self._active(feed)}"
            feed.rows = f'select rowid as "#row", {columns} from {self.table} where {good}'
            feed.rejected, feed.empty = self.faults, self._count_empty(feed)
            feed.read = read - feed.empty

    def _count_empty(self, feed: Feed) -> int:
        if not feed.needs_any:
            return 0
        empty = f"fault is null and not {self._active(feed)}"
        return int(self.sheet.once(f"select count(*) from {self.table} where {empty}")[0][0])

    def _create(self) -> None:
        was_ragged, self.checks = self.sheet.ragged, self._checks()
        used = sorted({position for field in self.number for position in field.positions})
        blank = f"trimmed(concat('', {', '.join(map(cell, used))})) = ''"
        first = self._value(next((field for field in self.kept if field.positions), self.kept[0]))
        faults = " ".join(f"when {check.condition} then {n}" for n, check in enumerate(self.checks))
        values = ", ".join(
            f"try_cast({self._value(f)} as {f.column.type}) as {self._value(f)}" for f in self.kept
        )
        rows = f"""
            select
                {values},
                (case when if({first} is null, {blank}, false) then {BLANK} {faults} end)::smallint as fault
            from ({self.values()})"""
        self.table = f"stage_{hashlib.sha256(rows.encode()).hexdigest()[:16]}"
        self.sheet.once(f"create temp table {self.table} as {rows}")
        # The sheet was repaired on the way, which brings one more check.
        if self.sheet.ragged != was_ragged:
            self.sheet.run(f"drop table {self.table}")
            self._create()

    def values(self) -> str:
        """The sheet's cells, and each field: raw as `r<n>`, read as `p<n>` and ready to store as `v<n>`."""
        rows = f"from {self.sheet.view}"
        for derived in self.derived:
            typed = "".join(f", {self._input(field)}" for field in derived.inputs)
            names = ", ".join(identifier(field.column.name) for field in derived.inputs)
            rows = f"""
                select * {f"exclude ({names})" if names else ""}, ({derived.sql}\n) as {derived.name}
                from (select *{typed} from ({rows}))"""
        raw = ", ".join(f"{_raw(field)} as r{n}" for field, n in self.number.items())
        read = ", ".join(f"{self.spelling.read(field, f'r{n}')} as p{n}" for field, n in self.number.items())
        final = ", ".join(f"{_final(field, f'p{n}')} as v{n}" for field, n in self.number.items())
        return f"select *, {final} from (select *, {read} from (select *, {raw} from ({rows})))"

    def _input(self, field: Field) -> str:
        value = self.spelling.read(field, _raw(field))
        return f"try_cast({value} as {field.column.type}) as {identifier(field.column.name)}"

    def _value(self, field: Field) -> str:
        return f"v{self.number[field]}"

    def _active(self, feed: Feed) -> str:
        filled = [f"{self._value(feed.fields[name])} is not null" for name in feed.needs_any]
        return f"({' or '.join(filled) or 'true'})"

    def _checks(self) -> list[Check]:
        shape = f"it does not have the header's {len(self.sheet.header)} cells"
        checks = [
            Check(f"{RAGGED} is not null" if self.sheet.ragged else "false", "", "[]", lambda *_: shape)
        ]
        for field, n in self.number.items():
            if condition := _fault(field, n):
                checks.append(
                    Check(condition, field.label, f"[r{n}::varchar, v{n}::varchar]", partial(_reason, field))
                )
        empty = {
            f"{self._value(feed.fields[name])} is null and {self._active(feed)}": feed.fields[name].label
            for feed in self.feeds
            for name in feed.required
        }
        return checks + [Check(test, label, "[]", lambda *_: "it is empty") for test, label in empty.items()]


def _missing_numbers(field: Field) -> list[str | float]:
    return [token for token in field.missing if field.column.type in LARGEST and not isinstance(token, str)]


def _raw(field: Field) -> str:
    texts = [literal(str(token).lower()) for token in field.missing if token not in _missing_numbers(field)]
    raw = field.raw
    if texts:
        raw = f"if(lower({cells.text(raw, field.raw_type)}) in ({', '.join(texts)}), null, {raw})"
    return f"if({field.when}, {raw}, null)" if field.when else raw


def _final(field: Field, value: str) -> str:
    if field.choices:
        cases = [f"when lower({value}) = {literal(text)} then {literal(to)}" for text, to in field.choices]
        cases += [
            f"when regexp_matches({value}, {literal(p)}) then {literal(to)}" for p, to in field.patterns
        ]
        return f"case {' '.join(cases)} end"
    for token in _missing_numbers(field):
        value = f"nullif({value}, {token!r}::double)"
    if field.ltpp and field.column.type == "DOUBLE":
        value = f"denoised({value})"
    if (field.scale, field.shift) != (1, 0):
        # Or 4 in would be 101.60000000000001 mm.
        value = f"round(({value} * {field.scale!r}::double + {field.shift!r}::double) * 1e9) / 1e9"
    return value


def _bounds(field: Field) -> tuple[float, float]:
    (low, high), largest = field.column.bounds, LARGEST[field.column.type]
    return -largest if low is None else low, largest if high is None else high


def _fault(field: Field, n: int) -> str | None:
    """SQL that is true where the field's cell is bad."""
    kind, wrong = field.column.type, "false"
    if not field.checked:
        return None
    if field.column.name == "SHRP_ID":
        return f"not regexp_full_match(v{n}, '[0-9A-Z]{{4}}')"
    if kind == "DATE":
        wrong = f"v{n} not between date '1800-01-01' and date '2100-12-31'"
        if field.column.name.lower() in OBSERVED_ON:
            this_year = f"starts_with(r{n}::varchar, '{date.today().year}') and strlen(r{n}::varchar) <= 6"
            wrong += f" or v{n} > date '{date.today()}' and not ({this_year})"
    elif kind in LARGEST:
        wrong = "v{n} not between {!r}::double and {!r}::double".format(*_bounds(field), n=n)
        wrong += f" or v{n} = 0" if field.column.name in ROUGHNESS else ""
        wrong += "" if kind == "DOUBLE" else f" or v{n} != trunc(v{n})"
    elif not field.choices:
        failed = f"regexp_full_match(v{n}, '{cells.FORMULA_ERROR.pattern}')"
        return f"starts_with(v{n}, '#') and {failed}" if kind == field.raw_type == "VARCHAR" else None
    unread = f"v{n}" if field.choices else f"p{n}"
    return f"""case when {unread} is not null then {wrong}
        when r{n} is not null then not no_value(r{n}::varchar) end"""


def _reason(field: Field, text: str, value: str | None) -> str:
    column = field.column
    if cells.FORMULA_ERROR.fullmatch(text.strip()):
        return f"{text!r} is a spreadsheet's error, not a value"
    if field.choices:
        if field.advice:
            return f"{text!r} {field.advice}"
        listed = ", ".join(choice for choice, _ in field.choices)
        return f"{text!r} is none of {listed}; add it to the mapping's values"
    if column.type == "VARCHAR":
        return f"{text!r} is not four letters or digits"
    if column.type == "DATE":
        if value and column.name.lower() in OBSERVED_ON and value > str(date.today()):
            return f"{text!r} is in the future, so nothing can have been measured then"
        if len(cells.readings(text)) > 1:
            advice = "write the year first, or load with --dates mdy or dmy"
            return f"day and month cannot be told apart in {text!r}; {advice}"
        return f"{text!r} is not a date, such as 1993-10-05"
    if value is None and cells.EITHER_MARK.fullmatch(text.strip()):
        return f"{text!r} may have a decimal or a thousands mark; give --decimal point or comma"
    if value is None or re.search("inf|nan", value):
        return f"{text!r} is not a number"
    if column.name in ROUGHNESS and float(value) == 0:
        fix = "add missing = 0 to the mapping's iri" if column.name == "iri" else "empty the cell"
        return f"no road has an IRI of 0; if it stands for not measured, {fix}"
    low, high = _bounds(field)
    if low <= float(value) <= high:
        return f"{text!r} is not a whole number"
    limit = (
        f"below the least possible, {low:g}" if float(value) < low else f"above the most possible, {high:g}"
    )
    return f"{text!r} is {limit} {column.unit}".strip()
