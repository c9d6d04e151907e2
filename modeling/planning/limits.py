"""A user's own limits of Good and Poor."""

import math
from collections.abc import Mapping

from warehouse.attach import Connection
from warehouse.errors import PavecastError
from warehouse.quoting import literal
from warehouse.units import US_UNITS, System, UsUnit

Limits = Mapping[str, float] | None

# The two systems' units differ by a factor of 25 or more. No agency's limit is this far from the usual one.
WRONG_UNIT_FACTOR = 10


def metric_map(con: Connection, rating: str, given: Limits, units: System) -> str | None:
    """The limits of `good` or `poor` as an SQL map in metric units. One that no road could have is refused."""
    if not given:
        return None
    query = f"select measure, coalesce(unit, ''), minimum, maximum, {rating} from core.measure"
    known = {measure: rest for measure, *rest in con.execute(query).fetchall()}
    entries = []
    for name, limit in given.items():
        if name.lower() not in known:
            raise PavecastError(
                f"There is no measure {name!r} to set a limit for. Choose from {', '.join(known)}."
            )
        if not math.isfinite(limit):
            raise PavecastError("A limit must be a number.")
        unit, lowest, highest, usual = known[name.lower()]
        shown = US_UNITS[unit] if units == "us" and unit in US_UNITS else UsUnit(unit, 1.0)
        metric = (limit - shown.offset) / shown.factor
        far_off = (
            unit in US_UNITS and usual and not 1 / WRONG_UNIT_FACTOR < metric / usual < WRONG_UNIT_FACTOR
        )
        if far_off or (lowest is not None and metric < lowest) or (highest is not None and metric > highest):
            advice = (
                "Limits are in the units of the output: check --units."
                if unit in US_UNITS
                else "Check its scale."
            )
            raise PavecastError(
                f"{f'{limit:g} {shown.name}'.strip()} cannot be a {rating.title()} limit of {name}. {advice}"
            )
        entries.append(f"{literal(name.lower())}: {float(metric)!r}::double")
    return "map {" + ", ".join(entries) + "}"
