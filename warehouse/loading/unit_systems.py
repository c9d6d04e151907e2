"""Deciding which unit each LTPP column is in: the same name comes in millimetres and in inches."""

import logging
import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import NoReturn

from warehouse.errors import PavecastError
from warehouse.loading import unit_names
from warehouse.loading.feeds import Feed, Field
from warehouse.loading.sheet import Sheet, cell, plain
from warehouse.loading.spelling import Spelling
from warehouse.units import US_UNITS, System

log = logging.getLogger("pavecast")

ROWS_JUDGED = 100_000
BIG = float("inf")
Span = tuple[float, float]
# Where a column's median, zeros aside, can lie only if it is metric, and only if it is US customary.
DECISIVE: dict[str, tuple[Span, Span]] = {
    "REPR_THICKNESS|D_VALUE|(asphalt|base)_thickness_mm": ((37, BIG), (0, 19)),
    "IMP_THICKNESS": ((15, BIG), (0, 12)),
    "thickness_mm": ((15, BIG), (0, 4)),
    "SURVEY_WIDTH|LANE_WIDTH": ((2, 6), (7, 20)),
    "SECTION_LENGTH": ((150, 155), (495, 505)),
    r"MRI|IRI_\w+|iri": ((0, 12), (20, BIG)),
    r"\w+_DEPTH_\w+|rutting": ((1.5, BIG), (0, 0.6)),
    "AVG_WHEELPATH_FAULT|faulting": ((0.4, BIG), (0, 0.06)),
    r"TEMP_\w*AVG|MEAN_\w+_TEMP_AVG": ((-BIG, 22), (38, BIG)),
    "TOTAL_ANN_PRECIP": ((200, BIG), (0, 45)),
    "TOTAL_MON_PRECIP": ((25, BIG), (0, 0)),
    "DENSITY": ((1000, BIG), (60, 200)),
    "LAYDOWN_TEMP": ((0, 190), (215, BIG)),
    "DROP_LOAD": ((250, 3000), (0, 150)),
    "PLATE_RADIUS": ((100, BIG), (0, 20)),
    "CENTER_OFFSET": ((150, BIG), (0, 75)),
}
BY_TABLE = {"MERRA_PRECIP_YEAR": "TOTAL_ANN_PRECIP", "MERRA_PRECIP_MONTH": "TOTAL_MON_PRECIP"}
# Seal coats and the like are as thin in millimetres as other layers are in inches; subgrade is the reverse.
ODD_LAYERS = {"DESCRIPTION": (2, 7, 8, 9, 10), "IMP_TYPE": (1, 2, 3, 12, 13, *range(28, 35), 45, 57)}
# The Standard Data Release has surveys and climate in metric units, and what agencies reported in US units.
METRIC_IN_RELEASE = ("MON", "CLM", "MERRA")
US_IN_RELEASE = ("RHB_IMP", "MNT_IMP")
AS_RELEASED = "the Standard Data Release's practice"


def is_decisive(name: str) -> bool:
    return any(re.fullmatch(pattern, name) for pattern in DECISIVE)


def verdict(name: str, median: float | None) -> System | None:
    """The only system in which a column could have this median, if there is just one."""
    for pattern, (metric, us) in DECISIVE.items():
        if median is not None and re.fullmatch(pattern, name):
            return "metric" if metric[0] < median < metric[1] else "us" if us[0] < median < us[1] else None
    return None


def medians(feed: Feed, names: list[str], spelling: Spelling) -> dict[str, float | None]:
    """The median of each of these fields that has values whose unit matters."""
    read = {name: spelling.read(given, given.raw) for name, given in feed.fields.items()}
    odd = [f"{read[name]} in {codes}" for name, codes in ODD_LAYERS.items() if name in read]
    values, figures = f"({' or '.join(odd) or 'false'}) is not true as usual", "count(*)"
    for n, name in enumerate(names):
        telling = f"isfinite(x{n})" + ("" if feed.fields[name].column.unit == "degC" else f" and x{n} != 0")
        values += f", {read[name]} as x{n}"
        figures += f", count(*) filter ({telling}), median(x{n}) filter ({telling} and usual)"
    judged = f"select {values} from {feed.sheet.view} limit {ROWS_JUDGED}"
    [(rows, *found)] = feed.sheet.once(f"select {figures} from ({judged})")
    return {name: found[2 * n + 1] for n, name in enumerate(names) if found[2 * n] or rows == ROWS_JUDGED}


@dataclass
class _Evidence:
    feed: Feed
    medians: dict[str, float | None]
    stated: dict[str, str]
    shown: dict[str, System] = field(default_factory=dict)

    @property
    def systems(self) -> set[System]:
        return {*self.shown.values(), *map(_system, self.stated.values())}


def settle(feeds: list[Feed], spellings: dict[Sheet, Spelling], units: System | None) -> None:
    """Give every field of these feeds its conversion to metric, and every feed the grounds for it."""
    references = _references(list(spellings))
    found = []
    for feed in feeds:
        if names := [name for name, given in feed.fields.items() if given.column.unit in US_UNITS]:
            found.append(_evidence(feed, medians(feed, names, spellings[feed.sheet]), references))
    # Where a release mixes the systems, `units` speaks only for the tables that cannot speak for themselves.
    judged = [(e, name) for e in found for name in e.shown if name not in e.stated]
    if units == "metric" and any(_is_metric_in_release(e.feed) for e in found):
        judged = [(e, name) for e, name in judged if _is_metric_in_release(e.feed) or _is_export(e.feed)]
    if units and judged and not any(e.shown[name] == units for e, name in judged):
        _contradicted(*judged[0], f"--units says {units}")
    for evidence in found:
        _convert(evidence, found, units)
    inferred = defaultdict(list)
    for feed in (evidence.feed for evidence in found):
        if feed.units and "Field Reference" not in feed.units and "--units" not in feed.units:
            inferred[feed.units].append(feed.target.table)
    for grounds, tables in inferred.items():
        assumed = AS_RELEASED in grounds
        log.log(
            logging.WARNING if assumed else logging.INFO,
            "Units of %s: %s.%s",
            ", ".join(dict.fromkeys(tables)),
            grounds,
            " If that is wrong, unload and give --units." * assumed,
        )


def _module(feed: Feed) -> str:
    """The family of LTPP tables: MON, CLM, TST and so on."""
    table = feed.target.table
    return "MON" if table.startswith("ANALYSIS_DIS") else table.removeprefix("ANALYSIS_").split("_")[0]


def _is_metric_in_release(feed: Feed) -> bool:
    return _module(feed) in METRIC_IN_RELEASE


def _is_export(feed: Feed) -> bool:
    """Whether the sheet has InfoPave's labels. An export is all in one system, and the release has no labels."""
    return "STATE_CODE_EXP" in feed.sheet.positions


def _evidence(
    feed: Feed, found: dict[str, float | None], references: dict[tuple[str, ...], dict]
) -> _Evidence:
    evidence, place = _Evidence(feed, found, {}), feed.sheet.place
    nearest = [references[place[:n]] for n in range(len(place), 0, -1) if place[:n] in references]
    for name, median in found.items():
        keys = [(table, name) for table in (_table(feed.sheet.name), feed.target.table)]
        units = next(
            (reference[key] for reference in nearest for key in keys if key in reference), set[str]()
        )
        if len(units) == 1:
            [evidence.stated[name]] = units
        if system := verdict(
            BY_TABLE.get(feed.target.table, name) if name == "PRECIPITATION" else name, median
        ):
            evidence.shown[name] = system
    return evidence


def _convert(evidence: _Evidence, everyone: list[_Evidence], units: System | None) -> None:
    feed, grounds = evidence.feed, []
    for name in evidence.medians:
        given = feed.fields[name]
        if unit := evidence.stated.get(name):
            system = _system(unit)
            if evidence.shown.get(name, system) != system and unit in _twins(given):
                _contradicted(evidence, name, f"the Field Reference says {unit}")
            why = "the Field Reference"
        else:
            system, why = _infer(evidence, name, everyone, units)
            unit = _twins(given)[system == "us"]
        if not (conversion := unit_names.conversion(unit, given.column.unit)):
            raise PavecastError(
                f"{feed.sheet.source}: the Field Reference gives {name} in {unit!r}, "
                f"which pavecast cannot convert to {given.column.unit}. Correct it there."
            )
        feed.fields[name] = replace(given, scale=conversion[0], shift=conversion[1])
        grounds.append(f"{system}, from {why}")
    feed.units = "; ".join(dict.fromkeys(grounds)) or None


def _infer(
    evidence: _Evidence, name: str, everyone: list[_Evidence], units: System | None
) -> tuple[System, str]:
    if name in evidence.shown or len(set(evidence.shown.values())) == 1:
        system = evidence.shown.get(name) or next(iter(evidence.shown.values()))
        return system, "--units" if system == units else "its values"
    feed, place = evidence.feed, evidence.feed.sheet.place
    if _table(feed.sheet.name) in US_IN_RELEASE:
        return "us", AS_RELEASED
    if units:
        return units, "--units"
    for depth in range(len(place), -1, -1):
        near = [
            other for other in everyone if other.feed.sheet.place[:depth] == place[:depth] and other.systems
        ]
        # In a release that mixes the systems, tables of one module (MON, CLM, TST) share theirs.
        module = [other for other in near if _module(other.feed) == _module(feed)]
        telling = [other for other in near if _speaks_for(other, feed)]
        for others in (module, telling):
            if len(systems := {system for other in others for system in other.systems}) == 1:
                return systems.pop(), "the rest of the delivery"
        if near and not telling:
            return "metric", AS_RELEASED
        if near:
            break
    raise PavecastError(
        f"{feed.sheet.source}: nothing tells whether {name} is in {' or '.join(_twins(feed.fields[name]))}. "
        "Load it with the delivery's Field Reference, or give --units metric or --units us."
    )


def _speaks_for(other: _Evidence, feed: Feed) -> bool:
    """Layers in inches say nothing of surveys and climate, unless both come from one InfoPave export."""
    as_released = other.systems == {"us"} and not _is_metric_in_release(other.feed)
    return not (as_released and _is_metric_in_release(feed)) or _is_export(feed)


def _system(unit: str) -> System:
    return "us" if any(unit == twin.name for twin in US_UNITS.values()) else "metric"


def _twins(given: Field) -> tuple[str, str]:
    return given.column.unit, US_UNITS[given.column.unit].name


def _contradicted(evidence: _Evidence, name: str, claim: str) -> NoReturn:
    unit = _twins(evidence.feed.fields[name])[evidence.shown[name] == "us"]
    raise PavecastError(
        f"{evidence.feed.sheet.source}: {claim}, but {name} has a median of {evidence.medians[name]:g}, "
        f"which can only be {unit}. Nothing was loaded. Correct that, or leave it out."
    )


def _table(name: str) -> str:
    return re.sub(r"^VW_|_\d{1,2}$", "", plain(name))


def _references(sheets: list[Sheet]) -> dict[tuple[str, ...], dict]:
    """The units that each Field Reference states, by the folder or workbook that it speaks for."""
    found: dict[tuple[str, ...], dict] = {}
    for sheet in sheets:
        at = sheet.positions
        columns = [at.get("TABLE_NAME"), at.get("FIELD_NAME"), at.get("FIELD_UNIT", at.get("UNITS"))]
        if None not in columns:
            stated = found.setdefault(sheet.place, {})
            names = ", ".join(f"trimmed({cell(n)}::varchar)" for n in columns if n is not None)
            for table, name, unit in sheet.run(f"select {names} from {sheet.view}"):
                if table and name and unit:
                    stated.setdefault((_table(table), plain(name)), set()).add(unit_names.named(unit))
    return found
