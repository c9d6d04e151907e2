"""The choices that turn records by milepoint into sections, and the resurfacing steps of built-in measures.

They are loaded as rows, so they unload as rows.
"""

from warehouse.attach import Connection, first_row
from warehouse.errors import PavecastError
from warehouse.loading import hpms, unit_names
from warehouse.loading.feeds import Feed, Field, declared
from warehouse.loading.mapping import Mapping
from warehouse.quoting import literal
from warehouse.units import US_UNITS

# Shorter sections than any survey has would only multiply the rows.
SHORTEST_SECTION_M = 10


def feeds(con: Connection, mapping: Mapping | None, mapped: list[Feed], federal: list[Feed]) -> list[Feed]:
    """A feed of the settings that this load makes, if it makes any."""
    stored = dict(con.execute("select name, value from agency.setting").fetchall())
    by_route = [feed for feed in mapped + federal if "begin_m" in feed.fields]
    chosen = _sections(con, mapping, mapped) | _steps(con, mapping) if mapping else {}
    if by_route:
        # Sections are named by their limits in this unit, so a later load must not change it.
        chosen["limit_unit"] = stored.get("limit_unit") or _unit(by_route[0].fields["begin_m"])
    if federal:
        chosen["hpms_state"] = _one_state(federal, stored.get("hpms_state"))
    if not chosen:
        return []
    target = declared("agency.setting")
    fields = {name: Field(column, "null", "VARCHAR", name) for name, column in target.columns.items()}
    rows = ", ".join(f"({n}, {literal(name)}, {literal(chosen[name])})" for n, name in enumerate(chosen))
    query = f'from (values {rows}) as settings ("#row", name, value)'
    return [Feed((by_route or mapped)[0].sheet, target, fields, rows=query, read=len(chosen))]


def _sections(con: Connection, mapping: Mapping, mapped: list[Feed]) -> dict[str, str]:
    choice = mapping.document.sections
    names_sections = any("name" in feed.fields and "begin_m" in feed.fields for feed in mapped)
    if not choice:
        return {"sections": "own"} if names_sections else {}
    named_before = first_row(con, "select 1 from agency.route_section where name is not null limit 1")
    if choice.layout == "own" and not names_sections and not named_before:
        mapping.refuse(
            'sections = "own" needs your sections',
            "Load them with section_id, route, begin and end under [section].",
        )
    if choice.length is None or choice.unit is None:
        return {"sections": choice.layout}
    length_m = round(choice.length * mapping.conversion(choice.unit, "m", "sections")[0], 9)
    if length_m < SHORTEST_SECTION_M:
        mapping.refuse(f"sections of {length_m:g} m are too short", "Check the unit.")
    return {"sections": "fixed", "section_length_m": repr(length_m)}


def _steps(con: Connection, mapping: Mapping) -> dict[str, str]:
    units = dict(con.execute("select measure, unit from core.measure where built_in").fetchall())
    steps = {}
    for name, step in mapping.steps.items():
        where = f"[measure.{name}]"
        if name not in units:
            mapping.refuse(
                f"{where} needs minimum, maximum and falls_with_wear",
                f"A step alone will do only for {', '.join(sorted(units))}.",
            )
        if step.unit is None and units[name] in US_UNITS:
            mapping.refuse(
                f"{where} needs the unit of its step",
                f"Add unit = one of {', '.join(unit_names.family(units[name]))}.",
            )
        scale, _ = mapping.conversion(step.unit or units[name], units[name], where)
        steps[f"{name}_resurfacing_step"] = repr(round(step.resurfacing_step * scale, 9))
    return steps


def _unit(begin: Field) -> str:
    return next(
        name for name in unit_names.family("m") if unit_names.conversion(name, "m") == (begin.scale, 0)
    )


def _one_state(federal: list[Feed], stored: str | None) -> str:
    states = {state for sheet in {feed.sheet for feed in federal} for state in hpms.states(sheet)}
    states |= {stored} if stored else set()
    if len(states) > 1:
        raise PavecastError(
            f"These are HPMS files of states {' and '.join(sorted(states))}, whose route ids may be the same. "
            "Nothing was loaded. Give each state a warehouse of its own, with --db."
        )
    return states.pop() if states else "unknown"
