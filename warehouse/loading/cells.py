"""Reading one cell's number, date or code as people and spreadsheets spell it.

DuckDB's own casts read the usual spellings. These functions, called from SQL, get what is left.
"""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import Any, Literal

from warehouse.attach import Connection

Decimal = Literal["point", "comma"]
DateOrder = Literal["mdy", "dmy"]

NO_VALUE = ("", "na", "n/a", "#n/a", "nan", "null")
# What a spreadsheet shows in place of a formula that failed.
FORMULA_ERROR = re.compile(r"#(DIV/?0|VALUE|REF|NAME|NUM|NULL|SPILL|CALC)[!?]")
# 1,234 or 1.234: a little over one, or over a thousand.
EITHER_MARK = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
DAY_AND_MONTH = re.compile(r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d{2})(?:[ T,].*)?")
_MONTH_AND_YEAR = re.compile(
    r"(?P<month>0?[1-9]|1[0-2])[-/](?P<year>[12]\d{3})|(?P<iso_year>[12]\d{3})-(?P<iso_month>0[1-9]|1[0-2])"
)
# The day that stands for a date given as month and year.
MID_MONTH = 15
_MARKED: dict[Decimal, re.Pattern[str]] = {
    "point": re.compile(r"[-+]?(\d*\.\d+|[1-9]\d{0,2}([,\s']\d{3})+\.\d+|[1-9]\d{0,2}(,\d{3})+)"),
    "comma": re.compile(r"[-+]?(\d*,\d+|[1-9]\d{0,2}([.\s']\d{3})+,\d+|[1-9]\d{0,2}(\.\d{3})+)"),
}
_WORDED_DATES = ["%Y%m%d", "%Y.%m.%d", "%Y/%m/%d", "%Y/%m/%d %H:%M:%S", "%Y-%m-%d"] + [
    shape.replace("%b", month) + time
    for shape in ("%d-%b-%y", "%d-%b-%Y", "%d %b %Y", "%b %d, %Y", "%b %d %Y")
    for month in ("%b", "%B")
    for time in ("", " %H:%M:%S", " %H:%M")
]

_MACROS = rf"""
set timezone = 'UTC';
-- It makes each long IN list a join, which is worked out even for rows that a CASE has passed over.
set disabled_optimizers = 'in_clause';
create temp macro trimmed(x) as regexp_replace(x, '^[\s\pZ]+|[\s\pZ]+$', '', 'g');
create temp macro no_value(x) as lower(trimmed(x)) in {NO_VALUE};
-- Most text has nothing to trim, and looking is quicker than trimming.
create temp macro tidied(x) as if(regexp_full_match(x, '[!-~]([ -~]*[!-~])?'), x,
    nullif(nfc_normalize(replace(trimmed(x), chr(160), ' ')), ''));
-- 23.799999237 is 23.8 that has been through a 32-bit float.
create temp macro thousandths(x) as round(x * 1e3) / 1e3;
create temp macro denoised(x) as if(
    abs(x) < 1e5 and abs(x - try_cast(x as float)) < 6e-9 * (1 + abs(x))
    and abs(x - thousandths(x)) < 7e-8 * abs(x),
    thousandths(x), x
);
"""


def is_number(sql_type: str) -> bool:
    return bool(re.fullmatch(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(.*\)", sql_type))


def is_moment(sql_type: str) -> bool:
    return sql_type.startswith(("DATE", "TIMESTAMP"))


def text(raw: str, sql_type: str) -> str:
    """SQL for a cell as text. A workbook's 508 is a double, and must not become 508.0."""
    if sql_type in ("FLOAT", "DOUBLE"):
        return f"nullif(regexp_replace({raw}::varchar, '\\.0$', ''), 'nan')"
    return f"tidied({raw})" if sql_type == "VARCHAR" else f"{raw}::varchar"


def decimal_mark(texts: Iterable[str]) -> Decimal | None:
    """The mark that these numbers show, if they show just one."""
    clear = [text for text in texts if ("." in text or "," in text) and not EITHER_MARK.fullmatch(text)]
    shown = [mark for mark, shape in _MARKED.items() if any(map(shape.fullmatch, clear))]
    return shown[0] if len(shown) == 1 else None


def spelt_number(text: str, decimal: str) -> float | None:
    """`decimal` decides 1,234 and 1.234, which are no numbers without it. "," decides only the first."""
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    mark = decimal if EITHER_MARK.fullmatch(text) else decimal_mark([text])
    if mark and not (mark == "," and "." in text):
        kept = "." if mark == "point" else ","
        return float(re.sub(rf"[^-\d{kept}]", "", text).replace(",", "."))
    plain = re.fullmatch(r"[-+]?(\d+|\d{1,3}([\s']\d{3})+|\d+([.,]\d+)?[eE][-+]?\d+)", text)
    return float(re.sub(r"[\s']", "", text).replace(",", ".")) if plain else None


def _in_the_past(moment: datetime, text: str) -> datetime:
    """05/19/62 was 1962."""
    late = moment.year > date.today().year + 1 and str(moment.year) not in text
    return moment.replace(year=moment.year - 100) if late else moment


def full_year(year: int) -> int:
    """21 is 2021, and 98 is 1998."""
    return year if year > 99 else _in_the_past(datetime(2000 + year, 1, 1), "").year


def readings(text: str) -> dict[DateOrder, datetime]:
    """What a date such as 10/05/1993 is in each order that makes one of it."""
    found: dict[DateOrder, datetime] = {}
    if parts := DAY_AND_MONTH.fullmatch(text.strip()):
        first, second, year = map(int, parts.groups())
        year += 2000 * (len(parts[3]) == 2)
        with suppress(ValueError):
            found["mdy"] = _in_the_past(datetime(year, first, second), text)
        with suppress(ValueError):
            found["dmy"] = _in_the_past(datetime(year, second, first), text)
    return found


def spelt_moment(text: str, order: Any) -> datetime | None:
    """Without an `order`, 10/05/1993 is no date."""
    text = text.strip()
    if found := readings(text):
        return found.get(order) if order or len(set(found.values())) > 1 else found.popitem()[1]
    with suppress(ValueError):
        # JavaScript prints midnight UTC in local time, which in America is the day before.
        if local := re.match(r"\w+ (\w+ \d+ \d+ [\d:]+) GMT([-+]\d+)", text):
            return (
                datetime.strptime(local[1] + local[2], "%b %d %Y %H:%M:%S%z")
                .astimezone(UTC)
                .replace(tzinfo=None)
            )
        if re.match(r"\d{4}-\d\d-\d\d", text):
            return datetime.fromisoformat(text).replace(tzinfo=None)
    if month := _MONTH_AND_YEAR.fullmatch(text):
        first = datetime(
            int(month["year"] or month["iso_year"]), int(month["month"] or month["iso_month"]), 1
        )
        # A survey of this month is not in the future.
        return first if first.date() == date.today().replace(day=1) else first.replace(day=MID_MONTH)
    # strptime would take 20103 for the third of January.
    for shape in _WORDED_DATES if len(text) >= 8 else ():
        with suppress(ValueError):
            return _in_the_past(datetime.strptime(text, shape), text)
    return None


def spelt_code(text: str, width: str) -> str:
    """An LTPP code as FHWA writes it: 508 and 508.0 were 0508, and visit 4100101 was 04100101."""
    if not (digits := re.fullmatch(r"(\d+)([.,]0)?", text)):
        return text.upper() if int(width) else text
    return digits[1].zfill(int(width)) if int(width) <= 4 or len(digits[1]) == int(width) - 1 else digits[1]


def define(con: Connection) -> None:
    """Make the macros and the spelt_ functions callable in this connection's SQL."""
    import pyarrow as pa

    def register(function: Callable[[str, Any], Any], sql_type: Any, arrow_type: pa.DataType) -> None:
        remembered = lru_cache(100_000)(function)

        def on_column(texts: pa.ChunkedArray, settings: pa.ChunkedArray) -> pa.Array:
            coded, setting = texts.combine_chunks().dictionary_encode(), settings[0].as_py()
            distinct = [remembered(text, setting) for text in coded.dictionary.to_pylist()]
            return pa.array(distinct, arrow_type).take(coded.indices)

        options: dict[str, Any] = {"type": "arrow", "null_handling": "special"}
        con.create_function(function.__name__, on_column, [con.type("varchar")] * 2, sql_type, **options)

    register(spelt_number, "double", pa.float64())
    register(spelt_moment, "timestamp", pa.timestamp("us"))
    register(spelt_code, "varchar", pa.string())
    con.execute(_MACROS)
