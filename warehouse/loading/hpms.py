"""A state's HPMS section files, which need no mapping: one row for each data item and stretch of route.

The older layout has Year_Record, State_Code and Route_ID. The newer has BeginDate, StateID and RouteID.
"""

import logging
import re
from dataclasses import replace
from typing import NamedTuple

from warehouse.attach import Connection, first_row
from warehouse.errors import PavecastError
from warehouse.loading import agency, cells, plausibility, unit_names
from warehouse.loading.blocks import DATES, Targets, spread
from warehouse.loading.feeds import Column, Feed, Field
from warehouse.loading.sheet import Sheet, cell, plain
from warehouse.loading.spelling import Spelling
from warehouse.quoting import literal

log = logging.getLogger("pavecast")

# The headers of each column, in the older layout and the newer. Files mix them.
HEADERS = {
    "year": ("Year_Record", "BeginDate", "DataYear"),
    "state": ("State_Code", "StateID"),
    "route": ("Route_ID", "RouteID"),
    "begin": ("Begin_Point", "BeginPoint"),
    "end": ("End_Point", "EndPoint"),
    "item": ("Data_Item", "DataItem"),
    "number": ("Value_Numeric", "ValueNumeric"),
    "date": ("Value_Date", "ValueDate"),
}
COLUMN_NAMES = {plain(name) for names in HEADERS.values() for name in names}
IDENTIFYING = {"year", "route", "begin", "end", "item", "number"}


class Item(NamedTuple):
    """Where a data item goes: the kind of block that would map it, and the column."""

    kind: str
    column: str
    unit: str = ""
    # What the item's codes stand for. Rows with `other_codes` have nothing for this column.
    codes: dict[int, str] | None = None
    other_codes: tuple[int, ...] = ()


# The attribute that holds the latest year in which a stretch of road was submitted.
SUBMISSION = "hpms_year"
SURFACES = {
    **dict.fromkeys([2, 6, 7, 8], "asphalt"),
    **dict.fromkeys([3, 4, 9, 10], "jointed"),
    5: "continuous",
}
FUNCTIONAL_SYSTEMS = {
    1: "Interstate",
    2: "Other freeway or expressway",
    3: "Other principal arterial",
    4: "Minor arterial",
    5: "Major collector",
    6: "Minor collector",
    7: "Local",
}
ATTRIBUTES = (
    "NHS OWNERSHIP COUNTY_CODE COUNTY_ID URBAN_CODE URBAN_ID ROUTE_NUMBER SPEED_LIMIT AADT AADT_SINGLE_UNIT"
)
ITEMS = {
    "IRI": [Item("survey", "iri", "in/mi", other_codes=(0,)), Item("attribute", SUBMISSION)],
    "RUTTING": [Item("survey", "rutting", "in")],
    "FAULTING": [Item("survey", "faulting", "in")],
    "CRACKING_PERCENT": [Item("survey", "cracking")],
    "SURFACE_TYPE": [
        Item("section", "surface", codes=SURFACES, other_codes=(1, 11)),
        Item(
            "section", "left_out_reason", codes={1: "unpaved", 11: "other surface"}, other_codes=(*SURFACES,)
        ),
    ],
    "STRUCTURE_TYPE": [Item("section", "left_out_reason", codes={1: "bridge"}, other_codes=(0, 2, 3))],
    "FACILITY_TYPE": [
        Item(
            "section",
            "left_out_reason",
            codes={4: "ramp", 5: "not mainline", 7: "unbuilt"},
            other_codes=(1, 2, 6),
        )
    ],
    "DIR_THROUGH_LANES": [Item("section", "lanes", other_codes=(0,))],
    "THROUGH_LANES": [Item("section", "two_way_lanes", other_codes=(0,))],
    "F_SYSTEM": [Item("section", "functional_class", codes=FUNCTIONAL_SYSTEMS)],
    "AADT_COMBINATION": [Item("traffic", "trucks_per_day")],
    # HPMS counts as an improvement only work that lays half an inch or more.
    "YEAR_LAST_IMPROVEMENT": [Item("treatment", "overlay")],
    "YEAR_LAST_CONSTRUCTION": [Item("treatment", "rebuild")],
    **{name: [Item("attribute", name.lower())] for name in ATTRIBUTES.split()},
}
ITEMS["YEAR_LAST_IMPROV"] = ITEMS["YEAR_LAST_IMPROVEMENT"]
WORK = {"overlay": "Improvement", "rebuild": "Construction"}


def feeds(con: Connection, spellings: dict[Sheet, Spelling], targets: Targets) -> list[Feed]:
    """A feed for each data item that pavecast uses, in each of the sheets that are HPMS's."""
    found, unused = [], set()
    for sheet, spelling in spellings.items():
        if not _is_hpms(sheet):
            continue
        spelling.order = spelling.order or "mdy"
        names = _items(sheet)
        unused |= names - ITEMS.keys()
        measures = _measures(con, names)
        ours = [
            _feed(sheet, name, item, targets, measures)
            for name in sorted(names & ITEMS.keys())
            for item in ITEMS[name]
        ]
        plausibility.refuse_belied_units(ours, spelling, "HPMS asks for", "Correct the file.")
        found += ours
    if unused:
        log.info("HPMS items that pavecast does not use: %s.", ", ".join(sorted(unused)))
    return found


def states(sheet: Sheet) -> list[str]:
    if "state" not in _columns(sheet):
        return []
    codes = f"select distinct try_cast({_text(sheet, 'state')} as integer) from {sheet.view}"
    return [str(code) for (code,) in sheet.run(codes) if code is not None]


def _columns(sheet: Sheet) -> dict[str, int]:
    """The position of each column that the sheet has, however its header is spaced."""
    found = {header.replace("_", ""): n for header, n in sheet.positions.items()}
    return {
        role: found[name]
        for role, names in HEADERS.items()
        for name in (plain(name).replace("_", "") for name in names)
        if name in found
    }


def _is_hpms(sheet: Sheet) -> bool:
    lacking = IDENTIFYING - _columns(sheet).keys()
    if len(lacking) == 1:
        raise PavecastError(
            f"{sheet.source} is like an HPMS file, but has no column {' or '.join(HEADERS[lacking.pop()])}. "
            "Add it, or describe the file in a mapping."
        )
    return not lacking


def _items(sheet: Sheet) -> set[str]:
    """The data items that the sheet has. A garbled one would be passed over as unused, so it is refused."""
    placed = (
        f"{_text(sheet, 'route')} is not null and try_cast({_text(sheet, 'begin')} as double) is not null"
    )
    found = sheet.run(f"select {_item(sheet)}, bool_or({placed}) from {sheet.view} group by 1 order by 1")
    for name, has_place in found:
        if has_place and not re.fullmatch(r"[A-Z0-9_]+", name or ""):
            raise PavecastError(f"{sheet.source} has rows whose data item is {name or ''!r}. Correct them.")
    return {name for name, _ in found if name}


def _text(sheet: Sheet, role: str) -> str:
    n = _columns(sheet).get(role)
    return "null" if n is None else cells.text(cell(n), sheet.types[n])


def _item(sheet: Sheet) -> str:
    return f"upper(replace({_text(sheet, 'item')}, ' ', '_'))"


def _measures(con: Connection, items: set[str]) -> dict[str, Column]:
    if "FAULTING" in items and first_row(con, "from agency.measure where measure = 'faulting'"):
        raise PavecastError(
            "faulting names both HPMS's measure and one of yours. Use another warehouse, with --db."
        )
    return agency.known_measures(con)


def _feed(sheet: Sheet, name: str, item: Item, targets: Targets, measures: dict[str, Column]) -> Feed:
    target, at = targets[item.kind, True], _columns(sheet)
    columns = target.columns
    fields = {
        "route": Field.at(sheet, at["route"], columns["route"]),
        "begin_m": _in_unit(Field.at(sheet, at["begin"], columns["begin_m"]), "mi"),
        "end_m": _in_unit(Field.at(sheet, at["end"], columns["end_m"]), "mi"),
        DATES[item.kind]: _date(sheet, columns[DATES[item.kind]]),
    }
    required = list(fields)
    if item.kind == "treatment":
        for column, text in (("work", WORK[item.column]), ("work_class", item.column)):
            fields[column] = Field(columns[column], literal(text), "VARCHAR", column)
        telling = "treatment_date"
    else:
        if item.kind in ("survey", "attribute"):
            spread(target, measures[item.column] if item.kind == "survey" else Column(item.column, "VARCHAR"))
        if item.column == SUBMISSION:
            fields[SUBMISSION] = replace(fields["year"], column=columns[SUBMISSION])
        else:
            fields[item.column] = _value(sheet, name, item, columns[item.column])
        telling = item.column
    when = f"{_item(sheet)} = {literal(name)}"
    # Every row has a place, so all the items of a sheet share those fields and read them once.
    fields |= {column: replace(fields[column], when=when) for column in list(fields)[3:]}
    return Feed(sheet, target, fields, required, [telling], units="HPMS")


def _in_unit(field: Field, unit: str) -> Field:
    scale, _ = unit_names.conversion(unit, field.column.unit) or (1.0, 0.0)
    return replace(field, scale=scale)


def _date(sheet: Sheet, column: Column) -> Field:
    """A reading has its own date or else the record's year. Work has its year as a date or as a number."""
    at, record = _columns(sheet), _text(sheet, "year")
    year = rf"coalesce(nullif(regexp_extract({record}, '\d{{4}}'), ''), '20' || right({record}, 2))"
    given = f"if(no_value({_text(sheet, 'date')}), null, {_text(sheet, 'date')})"
    dated = at.get("date", at["year"])
    if column.name == "year":
        raw, dated = year, at["year"]
    elif column.name == "survey_date":
        raw = f"coalesce({given}, {year})"
    else:
        # The day and month of a year of work mean nothing: most states write 1 January.
        text = f"coalesce({given}, {_text(sheet, 'number')})"
        raw = rf"nullif(coalesce(nullif(regexp_extract({text}, '\d{{4}}'), ''), {text}), '0')"
    return Field(column, raw, "VARCHAR", sheet.header[dated], (dated,), bare_years=True)


def _value(sheet: Sheet, name: str, item: Item, column: Column) -> Field:
    n = _columns(sheet)["number"]
    field = replace(Field.at(sheet, n, column), label=f"{sheet.header[n]} of {name}")
    if column.type != "VARCHAR":
        return replace(_in_unit(field, item.unit), missing=item.other_codes)
    code = rf"regexp_replace({_text(sheet, 'number')}, '[.,]0+$', '')"
    choices = tuple((str(number), meaning) for number, meaning in (item.codes or {}).items())
    return replace(
        field,
        raw=code,
        raw_type="VARCHAR",
        choices=choices,
        missing=item.other_codes,
        advice="is no such code",
    )
