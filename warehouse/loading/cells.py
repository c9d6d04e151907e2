"""SQL that reads numbers and dates as people and spreadsheets spell them."""

import re
from collections.abc import Iterable
from typing import Literal

from warehouse.quoting import literal

Decimal = Literal["point", "comma"]
DateOrder = Literal["mdy", "dmy"]

NO_VALUE = ("", "na", "n/a", "#n/a", "nan", "null")
# 1,234 or 1.234: a little over one, or over a thousand.
EITHER_MARK = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"
DAY_AND_MONTH = r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d{2})(?:[ T,].*)?"
_MARKED: dict[Decimal, str] = {
    "point": r"[-+]?(\d*\.\d+|[1-9]\d{0,2}(,\d{3})+(\.\d+)?)",
    "comma": r"[-+]?(\d*,\d+|[1-9]\d{0,2}(\.\d{3})+(,\d+)?)",
}
_WORDED_DATES = ["%Y%m%d", "%Y.%m.%d"] + [
    shape.replace("%b", month)
    for shape in ("%d-%b-%y", "%d-%b-%Y", "%d %b %Y", "%b %d, %Y", "%b %d %Y")
    for month in ("%b", "%B")
]

MACROS = rf"""
set timezone = 'UTC';
create temp macro trimmed(x) as trim(x, concat(chr(9), chr(10), chr(13), chr(32), chr(160)));
create temp macro no_value(x) as lower(trimmed(x)) in {NO_VALUE};

create temp macro spelt_number(x, mark) as try_cast(case
    when regexp_full_match(x, '{EITHER_MARK}') then case
        when mark = '' then null
        when contains(x, mark) then replace(x, ',', '.')
        else regexp_replace(x, '[.,]', '') end
    when regexp_full_match(x, '{_MARKED["point"]}') then replace(x, ',', '')
    when regexp_full_match(x, '{_MARKED["comma"]}') then replace(replace(x, '.', ''), ',', '.')
    when regexp_full_match(x, '[-+]?\d{{1,3}}(\pZ\d{{3}})+([.,]\d+)?')
        then replace(regexp_replace(x, '\pZ', '', 'g'), ',', '.')
    else replace(replace(x, ',', '.'), chr(8722), '-')
end as double);

-- A number that has been through a 32-bit float: 23.799999237 was 23.8.
create temp macro denoised(x) as case
    when not abs(x) < 1e5 then x
    when abs(x - x::float) < 6e-10 and (round(x * 1000) / 1000)::float = x::float
        then round(x * 1000) / 1000
    else x end;

create temp macro numeric_date(x, parts) as
    try_strptime(regexp_replace(x, '^{DAY_AND_MONTH}$', parts), ['%m/%d/%y', '%m/%d/%Y']);
create temp macro month_first(x) as numeric_date(x, '\1/\2/\3');
create temp macro day_first(x) as numeric_date(x, '\2/\1/\3');
create temp macro past_century(x, t) as
    if(year(t) > year(current_date) + 1 and not contains(x, year(t)::varchar), t - interval 100 year, t);
create temp macro javascript_date(x) as
    try_strptime(regexp_extract(x, '\w+ \d+ \d+ [\d:]+ GMT[-+]\d+'), '%b %d %Y %H:%M:%S GMT%z')::timestamp;
create temp macro either_first(m, d) as case when m is null then d when d is null or d = m then m end;
"""


def is_number(sql_type: str) -> bool:
    return bool(re.fullmatch(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(.*\)", sql_type))


def is_moment(sql_type: str) -> bool:
    return sql_type.startswith(("DATE", "TIMESTAMP"))


def decimal_mark(texts: Iterable[str]) -> Decimal | None:
    """The mark that these numbers show, if they show just one."""
    clear = [text for text in texts if not re.fullmatch(EITHER_MARK, text)]
    shown = [mark for mark, shape in _MARKED.items() if any(map(re.compile(shape).fullmatch, clear))]
    return shown[0] if len(shown) == 1 else None


def number(raw: str, mark: str, *, point_is_decimal: bool) -> str:
    """Text as a double. `mark` decides 1,234, and with `point_is_decimal` false 1.234 too."""
    spelt = f"spelt_number(trimmed({raw}), {literal(mark)})"
    return f"coalesce(try_cast({raw} as double), {spelt})" if point_is_decimal else spelt


def moment(raw: str, order: DateOrder | None) -> str:
    """Text as a timestamp. Without an `order`, 10/05/1993 is null."""
    text = f"trimmed({raw})"
    numeric = {
        "mdy": f"month_first({text})",
        "dmy": f"day_first({text})",
        None: f"either_first(month_first({text}), day_first({text}))",
    }[order]
    usual = {"mdy": "%m/%d/%Y", "dmy": "%d/%m/%Y"}
    quick = f"when {raw} like '__/__/____' then try_strptime({raw}, '{usual[order]}')" if order else ""
    return f"""case {quick}
        when contains({raw}, 'GMT') then javascript_date({raw})
        when regexp_matches({raw}, '^\\s*\\d{{4}}[-/]') then try_cast({text} as timestamp)
        else past_century({raw}, coalesce({numeric}, try_strptime({text}, {_WORDED_DATES}))) end"""


def text(raw: str, sql_type: str) -> str:
    if sql_type == "VARCHAR":
        # Most text has nothing to trim, and looking is quicker than trimming.
        return f"if({raw} >= '!' and {raw} < '~' and ascii({raw}[-1]) between 33 and 126, {raw}, nullif(trimmed({raw}), ''))"
    if sql_type in ("FLOAT", "DOUBLE"):
        return f"nullif(regexp_replace({raw}::varchar, '\\.0$', ''), 'nan')"
    return f"{raw}::varchar"
