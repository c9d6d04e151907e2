"""Recognising LTPP tables in sheets, by name or by columns."""

import logging
import re
from dataclasses import replace

from warehouse.errors import PavecastError
from warehouse.loading import cells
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
COMMON |= {"TRANS_CRACK_NO", "TRANS_CRACK_L", "PATCH_A"}
# The columns that surveys are made from. A sheet that has one fills that table, or the load says why not.
READINGS = {
    PROFILE_RUNS: "MRI|IRI_(LEFT|RIGHT)_WHEEL_PATH|IRI_CENTER_LANE",
    "MON_T_PROF_INDEX_SECTION": "[LR]LH_DEPTH_(1_8|WIRE_REF)_MEAN|MAX_MEAN_DEPTH_(1_8|WIRE_REF)",
    "MON_DIS_AC_REV": "WP_LENGTH_CRACKED|(GATOR_CRACK_A|LONG_CRACK_WP_L)(_[LMH])?",
    "MON_DIS_AC_CRACK_INDEX": "HPMS16_CRACKING_PERCENT_AC",
    "ANALYSIS_DIS_JPCC": "HPMS16_CRACKING_PERCENT_JPCC|AVG_WHEELPATH_FAULT",
    "ANALYSIS_DIS_CRCP": "HPMS16_CRACKING_PERCENT_CRCP|PUNCHOUTS_NO",
    "MON_DEFL_DROP_DATA": "PEAK_DEFL_1",
}
# What the tables of surveys call their date. In a sheet of readings, one stands for another.
SURVEY_DATES = ("SURVEY_DATE", "VISIT_DATE", "PROFILE_DATE")
# Names of tables whose columns no FHWA export at hand confirms.
UNVERIFIED = ("MON_DEFL_", "CLM_", "RHB_IMP", "MNT_IMP")


def targets() -> dict[str, Target]:
    found = {table.name: declared(table.fullname) for table in TABLES}
    events = found["CONSTRUCTION_EVENTS_EXP"]
    events.key, events.same_by = EVENT, "agreement"
    return found


def table_name(sheet: Sheet) -> str:
    """The sheet's name without what marks a view, a column group or a copy."""
    return re.sub(r"^VW_|(_COPY|_\d{1,2})+$", "", plain(sheet.name)) or "UNNAMED"


def feeds(sheet: Sheet, mirrored: dict[str, Target]) -> list[Feed]:
    """The mirrored tables that the sheet fills: the one that it is, and any other whose readings it holds."""
    found: list[Feed] = []
    for target in _recognise(sheet, mirrored):
        fields = _fields(sheet, target)
        lacking = _lacking(sheet, target)
        ours = "READING_NO" in target.key
        if ours and set(fields) <= set(target.key):
            lacking += [name for name in target.columns if name not in target.key]
        # A table whose layout we are unsure of must not stop a whole release.
        if lacking and (ours or table_name(sheet).startswith(UNVERIFIED)):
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


def _readings(sheet: Sheet, target: Target) -> list[str]:
    pattern = READINGS.get(target.table)
    return [name for name in sheet.positions if pattern and re.fullmatch(pattern, name)]


def _fields(sheet: Sheet, target: Target) -> dict[str, Field]:
    """The target's columns that the sheet has, or has something to stand for."""
    at = {name: sheet.positions[name] for name in target.columns if name in sheet.positions}
    dates = [sheet.positions[name] for name in SURVEY_DATES if name in sheet.positions]
    dated = bool(dates and _readings(sheet, target))
    if dated:
        at = {name: dates[0] for name in SURVEY_DATES if name in target.columns} | at
    fields = {
        name: Field.at(sheet, at[name], column, ltpp=True, width=WIDTHS.get(name, 0))
        for name, column in target.columns.items()
        if name in at
    }
    if dated and "VISIT_NO" in target.key and "VISIT_NO" not in at and set(SECTION) <= set(at):
        # The date tells a section's visits apart just as well.
        fields["VISIT_NO"] = Field.at(sheet, dates[0], target.columns["VISIT_NO"])
    if target.table.startswith("CLM_VWS_") and "VWS_ID" in at and not set(SECTION) & set(at):
        fields |= _station_keys(fields["VWS_ID"], target)
    return fields


def _station_keys(station: Field, target: Target) -> dict[str, Field]:
    """A station's id is the state code and SHRP_ID of the place that it was made for."""
    text = cells.text(station.raw, station.raw_type)
    parts = {"STATE_CODE": f"left({text}, -4)", "SHRP_ID": f"right({text}, 4)"}
    return {
        name: replace(
            station, column=target.columns[name], raw=raw, raw_type="VARCHAR", width=WIDTHS.get(name, 0)
        )
        for name, raw in parts.items()
    }


def _lacking(sheet: Sheet, target: Target) -> list[str]:
    """The key columns that neither the sheet nor the rest of the load can supply."""
    supplied = {"READING_NO", *_fields(sheet, target)}
    if _readings(sheet, target):
        supplied.add("RUN_NUMBER")
    if target.table == PROFILE_RUNS and "VISIT_NO" in sheet.positions:
        supplied.update(SECTION)
    return [name for name in target.key if name not in supplied]


def _names(target: Target) -> set[str]:
    return {target.table, *METADATA.tables[target.name].info["aliases"]}


def _recognise(sheet: Sheet, mirrored: dict[str, Target]) -> list[Target]:
    name = table_name(sheet)
    named = [target for target in mirrored.values() if name in _names(target)]
    allowed = list(mirrored.values())
    if not named and re.match(MODULES, name):
        # TST_L05B_final and TST_L05B_2021 are somebody's copies; ANALYSIS_TST_AC_SUPPORT is a table.
        copy = sheet.name not in (sheet.name.upper(), sheet.name.lower()) or re.search(r"_V?\d+$", name)
        allowed = [target for target in allowed if copy and name.startswith(tuple(_names(target)))]
    fitting = [
        target
        for target in allowed
        if not _lacking(sheet, target)
        and (set(_fields(sheet, target)) - set(target.key) - COMMON or target.same_by == "agreement")
    ]
    holding = [mirrored[table] for table in READINGS if _readings(sheet, mirrored[table])]
    found = [target for target in holding if target in fitting and target not in named]
    if fitting and not (named or holding):
        found = [max(fitting, key=lambda target: (len(_fields(sheet, target)), -len(target.columns)))]
    # One delivered table can hold two of ours.
    twins = {name for target in found for name in _names(target)}
    found += [target for target in fitting if _names(target) & twins and target not in named + found]
    if found:
        log.info("%s has the columns of %s.", sheet.source, " and ".join(target.table for target in found))
    for target in holding:
        if target not in named + found:
            _warn_of_unused(sheet, target)
    return named + found


def _warn_of_unused(sheet: Sheet, target: Target) -> None:
    lacking = _lacking(sheet, target)
    log.warning(
        "%s holds readings of %s, but %s. They go to `extra` and give no surveys.",
        sheet.source,
        ", ".join(_readings(sheet, target)),
        f"has no {' or '.join(lacking)}"
        if lacking
        else f"is named like another LTPP table; to use them, name it {target.table}",
    )
