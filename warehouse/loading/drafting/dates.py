"""Guessing what dates a sheet's rows: a column, the headers, or the name of the file."""

import re

from warehouse.loading import cells
from warehouse.loading.blocks import YEAR
from warehouse.loading.drafting import vocabulary
from warehouse.loading.drafting.lines import UNKNOWN, Line, in_sql
from warehouse.loading.drafting.samples import MOSTLY, NAMED_YEAR, Sample

BARE_YEAR = r"(1[89]|20)\d\d([.,]0+)?"
# 4/15, which alone could as well be the fifteenth of April.
MONTH_AND_YEAR = r"(0?[1-9]|1[0-2])/\d\d"
FROM_NAME = {"from": "file name"}


def _is_readable(text: str) -> bool:
    return bool(re.fullmatch(BARE_YEAR, text) or cells.readings(text) or cells.spelt_moment(text, None))


def _unreadable(sample: Sample, name: str) -> list[str]:
    return sorted(text for text in sample.values(name).unique() if not _is_readable(text))


def is_date(sample: Sample, name: str) -> bool:
    values = sample.values(name)
    return values[values != "0"].isin(_unreadable(sample, name)).mean() <= 1 - MOSTLY


def _is_month(sample: Sample, name: str) -> bool:
    return sample.values(name).str.fullmatch(MONTH_AND_YEAR).mean() >= MOSTLY


def survey_column(sample: Sample) -> str | None:
    """Of several columns, one that every row fills goes before a finer one that some leave empty."""
    found = sample.all(vocabulary.SURVEY_DATE, lambda name: is_date(sample, name) or _is_month(sample, name))
    return next(
        (name for name in found if sample.rows[name].notna().mean() >= MOSTLY), found[0] if found else None
    )


def columns(sample: Sample) -> list[str]:
    """What tells one row of a section from its next."""
    found = [survey_column(sample), sample.find(vocabulary.WORK_DATE)]
    return [name for name in (*found, NAMED_YEAR) if name and name in sample.rows]


def survey_lines(sample: Sample, yearly: bool) -> tuple[list[Line], list[str]]:
    """The lines that date a survey, and the columns that they read. `yearly` readings have years in their names."""
    name = survey_column(sample)
    if yearly and YEAR not in (name or ""):
        return [], [NAMED_YEAR]
    if not name and sample.year_in_name:
        return [Line("survey_date", FROM_NAME)], [NAMED_YEAR]
    if not name and (unread := sample.find(vocabulary.SURVEY_DATE)):
        sample.used.add(unread)
        return [Line("survey_date", unread, "some of these cannot be read as dates")], [unread]
    if not name:
        return [Line("survey_date", UNKNOWN, 'a column, or a year as in { value = "2024" }')], []
    sample.used.add(name)
    if is_date(sample, name):
        return [Line("survey_date", name)], [name]
    month = f"try_strptime(trim({in_sql(name)}), '%m/%y')"
    lines = [Line("survey_date", {"sql": f"strftime({month}, '%Y-%m')"}, "read as month/year")]
    if unread := (~sample.rows[name].str.fullmatch(MONTH_AND_YEAR)).sum():
        lines.append(Line("where", f"{month} is not null", f"leaves out {unread:,} rows with no such date"))
    return lines, [name]


def optional_line(sample: Sample, ours: str, name: str) -> Line:
    """A date that rows may lack, and may have a 0 or a remark in place of."""
    sample.used.add(name)
    return Line(ours, {"column": name} | ({"missing": odd} if (odd := _unreadable(sample, name)) else {}))


def year_line(sample: Sample) -> Line | None:
    if name := sample.find(vocabulary.YEAR, lambda name: sample.values(name).str.fullmatch(BARE_YEAR).all()):
        sample.used.add(name)
        return Line("year", name)
    return Line("year", FROM_NAME) if sample.year_in_name else None
