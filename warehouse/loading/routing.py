"""Deciding which tables each sheet of a load fills."""

import logging

from warehouse import standby, views
from warehouse.attach import Connection
from warehouse.loading import (
    agency,
    extra,
    hpms,
    identifiers,
    ltpp,
    ltpp_keys,
    repeats,
    settings,
    unit_systems,
)
from warehouse.loading.blocks import Targets
from warehouse.loading.feeds import Feed
from warehouse.loading.mapping import Mapping
from warehouse.loading.sheet import Sheet, plain
from warehouse.loading.spelling import Spelling
from warehouse.units import System

log = logging.getLogger("pavecast")


def header_words(mapping: Mapping | None) -> set[str]:
    """Column names by which a header can be told from a title above it."""
    return ltpp.COLUMN_NAMES | hpms.COLUMN_NAMES | set(map(plain, mapping.words() if mapping else ()))


def plan(
    con: Connection, spellings: dict[Sheet, Spelling], mapping: Mapping | None, units: System | None
) -> list[Feed]:
    """A feed for each sheet and each table that it fills."""
    tables = Targets()
    mapped = agency.feeds(con, mapping, spellings, tables) if mapping else []
    unmapped = {
        sheet: found for sheet, found in spellings.items() if all(f.sheet is not sheet for f in mapped)
    }
    federal = hpms.feeds(con, unmapped, tables)
    targets = ltpp.targets()
    taken = {sheet: [feed for feed in mapped + federal if feed.sheet is sheet] for sheet in spellings}
    recognised = {sheet: ltpp.feeds(sheet, targets) for sheet in spellings if not taken[sheet]}
    mirrored = [feed for feeds in recognised.values() for feed in feeds]
    if mapping and not mapped:
        mapping.refuse(
            "it fits none of the files",
            f"The first has the columns {', '.join(next(iter(spellings)).header[:40])}.",
        )
    for sheet, feeds in recognised.items():
        if not feeds and not {"STATE_CODE", "MERRA_ID", "TABLE_NAME", "CODETYPE", "SQL_QUERY"} & set(
            sheet.positions
        ):
            advice = (
                "No block of the mapping fits it"
                if mapping
                else "To forecast from it, see `pavecast mapping --help`"
            )
            log.warning("%s is no LTPP table, so it goes to `extra`. %s.", sheet.source, advice)
    unit_systems.settle(mirrored, spellings, units)
    partly = {sheet: feeds for sheet, feeds in taken.items() if feeds and feeds[0].target.schema == "ltpp"}
    chosen = settings.feeds(con, mapping, mapped, federal)
    return [*mapped, *federal, *chosen, *mirrored, *extra.feeds(con, recognised | partly, spellings)]


def complete(con: Connection, feeds: list[Feed]) -> None:
    """Give staged rows what only the whole load can tell, before they are merged."""
    ltpp_keys.complete(con, feeds)
    identifiers.respell(con, feeds)
    repeats.date_changing_attributes(con, feeds)
    repeats.average(con, feeds)
    if any("begin_m" in feed.fields for feed in feeds) and standby.is_standing_in(con):
        con.begin()
        views.start_overlay(con)
        con.commit()
