"""Recognising LTPP tables in sheets, by name or by columns."""

import logging
import re

from warehouse.attach import Connection
from warehouse.errors import PavecastError
from warehouse.loading.feeds import Feed, Field, Target, declared
from warehouse.loading.sheet import Sheet, plain
from warehouse.tables import METADATA

log = logging.getLogger("pavecast")

TABLES = [table for table in METADATA.tables.values() if table.schema == "ltpp"]
COLUMN_NAMES = {column.name for table in TABLES for column in table.columns}
# Digits in the codes that lose their leading zeros.
WIDTHS = {"SHRP_ID": 4, "VISIT_NO": 8, "VWS_ID": 6, "TEST_TIME": 4, "CN_CHANGE_REASON": 2}
SECTION = ["STATE_CODE", "SHRP_ID"]
EVENT = [*SECTION, "CONSTRUCTION_NO", "IMP_DATE", "IMP_TYPE"]
PROFILE_RUNS, VISITS = "MON_HSS_PROFILE_SECTION", "MON_HSS_VISIT_NO"
# Sheets so named are LTPP tables of their own, however much their columns look like a mirrored one's.
MODULES = r"(AC|ANALYSIS|AWS|BAKCAL|CLM|DLR|GPR|INV|LTE|MEPDG|MERRA|MNT|MON|PCC|RHB|SMP|SPS\d*|TRF|TST)_"
# Columns that many tables have, and so name none.
COMMON = {"CONSTRUCTION_NO", "END_DATE", "GPS_SPS", "EXPERIMENT_NO", "STATUS", "FUNC_CLASS", "DESCRIPTION"}
COMMON |= {"SURVEY_DATE", "SURVEY_WIDTH", "VWS_ID", "ELEVATION", "LAYER_TYPE", "MATL_CODE", "MATL_CODE_EXP"}
COMMON |= {"TRANS_CRACK_NO"}


def targets() -> dict[str, Target]:
    found = {table.name: declared(table.fullname) for table in TABLES}
    events = found["CONSTRUCTION_EVENTS_EXP"]
    events.key, events.same_by = EVENT, "agreement"
    return found


def table_name(sheet: Sheet) -> str:
    """The sheet's name without what marks a view, a column group or a copy."""
    return re.sub(r"^VW_|(_COPY|_\d{1,2})+$", "", plain(sheet.name)) or "UNNAMED"


def _field(sheet: Sheet, position: int, target: Target, name: str) -> Field:
    return Field.at(sheet, position, target.columns[name], ltpp=True, width=WIDTHS.get(name, 0))


def feeds(sheet: Sheet, mirrored: dict[str, Target]) -> list[Feed]:
    """The mirrored tables that the sheet fills: none, one, or two for the sheet that holds two."""
    found: list[Feed] = []
    for target in _by_name(sheet, mirrored) or _by_columns(sheet, mirrored):
        fields = {name: _field(sheet, sheet.positions[name], target, name) for name in _shared(sheet, target)}
        lacking = [name for name in _needed(sheet, target) if name not in fields]
        ours = "READING_NO" in target.key
        if ours and set(fields) <= set(target.key):
            lacking += [name for name in target.columns if name not in target.key]
        # A table whose layout we are unsure of must not stop a whole release.
        if lacking and (ours or target.table.startswith(("MON_DEFL_", "CLM_VWS_"))):
            log.warning(
                "%s has no %s, so it goes to `extra`, not %s.%s",
                sheet.source,
                " or ".join(lacking),
                target.name,
                " A mapping can name its columns." * ours,
            )
        elif lacking:
            raise PavecastError(
                f"{sheet.source} is named like {target.table} but has no column {' or '.join(lacking)}, "
                "which tells its rows apart. Export it again with all its key columns."
            )
        elif not found or set(fields) - set(target.key):
            required = [name for name in target.key if name in fields]
            found.append(Feed(sheet, target, fields, SECTION if target.same_by == "agreement" else required))
    return found


def _shared(sheet: Sheet, target: Target) -> list[str]:
    return [name for name in target.columns if name in sheet.positions]


def _needed(sheet: Sheet, target: Target) -> list[str]:
    supplied = ["READING_NO", *(SECTION if target.table == PROFILE_RUNS else [])]
    return [name for name in target.key if name not in supplied]


def _names(target: Target) -> set[str]:
    return {target.table, *METADATA.tables[target.name].info["aliases"]}


def _by_name(sheet: Sheet, mirrored: dict[str, Target]) -> list[Target]:
    return [target for target in mirrored.values() if table_name(sheet) in _names(target)]


def _by_columns(sheet: Sheet, mirrored: dict[str, Target]) -> list[Target]:
    name = table_name(sheet)
    fitting = [
        target
        for target in mirrored.values()
        if set(_needed(sheet, target)) <= set(sheet.positions)
        and (set(_shared(sheet, target)) - set(target.key) - COMMON or target.same_by == "agreement")
    ]
    if re.match(MODULES, name):
        # TST_L05B_final and TST_L05B_2021 are somebody's copies; ANALYSIS_TST_AC_SUPPORT is a table.
        copy = sheet.name not in (sheet.name.upper(), sheet.name.lower()) or re.search(r"_V?\d+$", name)
        fitting = [target for target in fitting if copy and name.startswith(tuple(_names(target)))]
    if not fitting:
        return []
    best = max(fitting, key=lambda target: (len(_shared(sheet, target)), -len(target.columns)))
    found = [best, *(target for target in fitting if target is not best and _names(target) & _names(best))]
    log.info("%s has the columns of %s.", sheet.source, " and ".join(target.table for target in found))
    return found


def complete_keys(con: Connection, staged: list[Feed]) -> None:
    """Supply the key columns that a delivery leaves out."""
    visits = [f"from ltpp.{VISITS}", *(feed.rows for feed in staged if feed.target.name == f"ltpp.{VISITS}")]
    for feed in staged:
        lacking = [name for name in feed.target.key if name not in feed.fields]
        if lacking == ["READING_NO"]:
            layer = ", ".join(feed.target.key[:-1])
            turn = f'row_number() over (partition by {layer} order by "#row")'
            feed.rows = f"select *, {turn} as READING_NO from ({feed.rows})"
        elif lacking and feed.target.table == PROFILE_RUNS:
            feed.rows = _with_sections(con, feed, lacking, visits)
        else:
            continue
        feed.fields |= {name: Field(feed.target.columns[name], "", "", name) for name in lacking}


def _with_sections(con: Connection, feed: Feed, lacking: list[str], visits: list[str]) -> str:
    known = " union ".join(f"select VISIT_NO, STATE_CODE, SHRP_ID from ({rows})" for rows in visits)
    rows = f"""
        select runs.*, {", ".join(f"visits.{name}" for name in lacking)}
        from ({feed.rows}) as runs
        left join (from ({known}) qualify count(*) over (partition by VISIT_NO) = 1) as visits
        using (VISIT_NO)"""
    if lost := con.execute(f"select VISIT_NO from ({rows}) where {lacking[0]} is null limit 1").fetchall():
        raise PavecastError(
            f"{feed.sheet.source} has no {' or '.join(lacking)}, and no one row of {VISITS} gives "
            f"the section of its VISIT_NO {lost[0][0]}. Load the two tables together."
        )
    return rows
