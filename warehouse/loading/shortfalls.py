"""Telling what a load cannot give: the columns that its LTPP tables lack, and the rows with no reading."""

import logging
import re

from warehouse import checks
from warehouse.attach import Connection
from warehouse.loading.feeds import Feed

log = logging.getLogger("pavecast")

# For tables other than surveys, which the check missing_column covers: a column, and what is lost without it.
LOST_WITHOUT = {
    "EXPERIMENT_SECTION": {"CN_ASSIGN_DATE": "their periods start at the first survey or work"},
    "SECTION_COORDINATES": {"LATITUDE": "they place no section", "LONGITUDE": "they place no section"},
    "SECTION_GENERAL_EXP": {"SECTION_LENGTH": "their sections are taken to be 152.4 m long"},
    "SHRP_INFO": {"FUNC_CLASS": "they give no functional class"},
    "PROJECT_HIST_AGE_EXP": {"CONSTRUCTION_DATE": "they give no age"},
    "TST_L05B": {
        "LAYER_TYPE": "they give no surface type and no thicknesses",
        "REPR_THICKNESS": "they give no thicknesses",
        "DESCRIPTION": "overlays cannot be told from the original pavement",
    },
    "TRF_TREND": {"ANNUAL_ESAL_TREND": "they give no axle loads"},
    "TRF_ESAL_INPUTS_SUMMARY": {"SN_VALUE": "they give no structural number"},
    "MERRA_GRID_SECTION": {"MERRA_ID": "they link no section to its climate"},
    "CLM_SITE_VWS_LINK": {"VWS_ID": "they link no section to its climate"},
    "MERRA_TEMP_(YEAR|MONTH)": {"TEMP_AVG": "they give no temperature"},
    "MERRA_PRECIP_(YEAR|MONTH)": {"PRECIPITATION": "they give no precipitation"},
    "CLM_VWS_TEMP_ANNUAL": {"MEAN_ANN_TEMP_AVG": "they give no temperature"},
    "CLM_VWS_TEMP_MONTH": {"MEAN_MON_TEMP_AVG": "they give no temperature"},
    "CLM_VWS_PRECIP_ANNUAL": {"TOTAL_ANN_PRECIP": "they give no precipitation"},
    "CLM_VWS_PRECIP_MONTH": {"TOTAL_MON_PRECIP": "they give no precipitation"},
}
# Distresses that core.distress adds up over their severities.
TOTALS = ("GATOR_CRACK_A", "BLK_CRACK_A", "LONG_CRACK_WP_L", "LONG_CRACK_NWP_L", "TRANS_CRACK_L", "PATCH_A")


def tell(con: Connection, feeds: list[Feed]) -> None:
    """Judge the tables that the load filled, as they now stand: an earlier load may have brought the rest."""
    given: dict[str, set[str]] = {}
    for feed in feeds:
        if feed.target.schema == "ltpp":
            given.setdefault(feed.target.table, set()).update(feed.fields)
    if empty := sum(feed.empty for feed in feeds if feed.target.table.endswith("survey")):
        log.info(
            "Rows with no reading, which give no survey: %s. meta.file counts them by file.", f"{empty:,}"
        )
    for table, columns in given.items():
        for column, lost in _losses(table, columns).items():
            [(rows,)] = con.execute(f"select count(*) from ltpp.{table} where {column} is null").fetchall()
            _warn(table, column, lost, rows)
    if given:
        query = f"""
            select table_name, lacks, effect, sum(row_count) from ({checks.offenders("missing_column")})
            where table_name in (select unnest(?)) group by all order by all"""
        for found in con.execute(query, [list(given)]).fetchall():
            _warn(*found)


def _losses(table: str, columns: set[str]) -> dict[str, str]:
    """Each column that matters and was not delivered, with what that costs."""
    losses = next((lost for pattern, lost in LOST_WITHOUT.items() if re.fullmatch(pattern, table)), {})
    for total in TOTALS:
        severities = [f"{total}_{severity}" for severity in "LMH"]
        if total not in columns and columns.intersection(severities):
            losses = losses | dict.fromkeys(severities, "their totals leave that severity out")
    return {column: lost for column, lost in losses.items() if column not in columns}


def _warn(table: str, lacks: str, effect: str, rows: int) -> None:
    if rows:
        log.warning("%s has no %s for %s of its rows, so %s.", table, lacks, f"{rows:,}", effect)
