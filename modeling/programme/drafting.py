"""Drafting a treatments file from the work that the warehouse has on record."""

import json
import re
import textwrap
from typing import Any, NamedTuple

from modeling.programme.rules import COST_UNITS, Treatment, folded
from modeling.programme.usual_limits import usual_limits
from warehouse.database import Db, connect
from warehouse.units import System, check_units


class Example(NamedTuple):
    name: str
    work_class: str
    # Recorded work of the class whose name has this in it is such a treatment.
    pattern: str
    dollars_a_lane_mile: int
    inches: float = 0

    def matches(self, work: "Recorded") -> bool:
        named = work.work_class == self.work_class and bool(re.search(self.pattern, work.name, re.I))
        return named or folded(work.name) == folded(self.name)


# Arizona DOT's costs for 2025, as published in Okte-Research-Group/Pavement_Management. Recorded work goes to the
# first example that it matches.
EXAMPLES = [
    Example("Crack seal", "sealing", "crack", 9_200),
    Example("Diamond grinding", "skin", "grind", 104_000),
    Example("Chip seal", "skin", "", 51_400),
    Example("Thin overlay", "overlay", r"\bthin", 125_600, 1),
    Example("Mill and overlay", "overlay", "", 236_100, 2),
    Example("Reconstruction", "rebuild", "", 1_033_600),
]
LANE_MILE_M2 = 1609.344 * 12 * 0.3048
# Other kinds of work are listed, commented out, if they were done this often; and no more of them than this.
OFTEN, LISTED = 5, 12

_RECORDED = """
    select work, work_class, count(*) as pieces, median(thickness_mm)
    from core.treatment where not inferred and work is not null and work_class not in ('off lane', 'unknown')
    group by work, work_class order by pieces desc, work, work_class"""
_NETWORK = """
    select
        count(lanes) < count(area_m2), count(length_m) > 0, count(begin_m) > 0,
        (select count(*) > 0 from core.period where surface = 'concrete')
    from core.section"""
_HEAD = """\
# Treatments for `pavecast plan`. The costs are EXAMPLES, Arizona DOT's for 2025 in dollars: put in your own.
# An effect is learned from recorded work of the same name, else of the same class; `pavecast effects` shows them.
# To state one yourself, add a line such as reset = {{ iri = {reset} }} or life_extension_years = 3.
# Unless your records show that they help, crack sealing changes no measure and seals do not change IRI.

units = "{units}"    # of the readings in `when` and `reset`

[plan]
years = 10
# budget = 10e6    # for each year
# inflation = 0.03
# carry_over = true
"""


class Recorded(NamedTuple):
    name: str
    work_class: str
    pieces: int
    thickness_mm: float | None


def treatments(db: Db = None, *, units: System = "metric") -> str:
    """The text of a treatments file: the usual treatments, under the names that the warehouse's own work has."""
    check_units(units)
    with connect(db) as con:
        recorded = [Recorded(*row) for row in con.execute(_RECORDED).fetchall()]
        [(by_area, has_lengths, has_milepoints, has_concrete)] = con.execute(_NETWORK).fetchall()
    # Of names that differ only in their spelling, the commonest stands for all.
    unused = list({folded(work.name): work for work in reversed(recorded)}.values())
    unused.sort(key=lambda work: -work.pieces)
    us = units == "us"
    area, length = ("yd2", "lane-mi") if us else ("m2", "lane-km")
    per = area if by_area else length if has_lengths else "section"
    parts = [_HEAD.format(units=units, reset=55 if us else 0.9)]
    if has_milepoints:
        parts[0] += f"min_project_length = {_quantity(1, 'mi') if us else _quantity(1.6, 'km')}\n"

    for example in EXAMPLES:
        work = next(filter(example.matches, unused), Recorded(example.name, example.work_class, 0, None))
        unused = [other for other in unused if folded(other.name) != folded(work.name)]
        if has_concrete or example.pattern != "grind":
            note = f"# {work.pieces:,} on record by this name. The cost is that of: {example.name}.\n"
            thickness_mm = work.thickness_mm or 25.4 * example.inches
            cost = _cost(example.dollars_a_lane_mile, per)
            parts.append(
                note * bool(work.pieces) + _block(work.name, work.work_class, cost, per, thickness_mm, units)
            )
    for work in [work for work in unused if work.pieces >= OFTEN][:LISTED]:
        block = _block(work.name, work.work_class, "?", per, work.thickness_mm, units)
        parts.append(
            f"# {work.pieces:,} on record. To use it, give it a cost.\n" + textwrap.indent(block, "# ")
        )
    return "\n".join(parts)


def _block(name: str, work_class: str, cost: str, per: str, thickness_mm: float | None, units: System) -> str:
    stated: dict[str, Any] = {"work_class": work_class}
    lines = [
        f"[treatment.{json.dumps(name, ensure_ascii=False)}]",
        f'work_class = "{work_class}"',
        f"cost = {cost}",
        f'per = "{per}"',
    ]
    if thickness_mm and work_class == "overlay":
        value, unit = (round(thickness_mm / 25.4, 1), "in") if units == "us" else (round(thickness_mm), "mm")
        stated["thickness"] = {"value": value, "unit": unit}
        lines.append(f"thickness = {_quantity(value, unit)}")
    treatment = Treatment.model_validate(stated)
    lines += [f'when = "{usual_limits(name, treatment)}"', f"min_gap_years = {treatment.min_gap_years}"]
    return "\n".join(lines) + "\n"


def _cost(dollars_a_lane_mile: int, per: str) -> str:
    size, one = COST_UNITS[per]
    if size == "area_m2":
        return f"{dollars_a_lane_mile * one / LANE_MILE_M2:.2f}    # EXAMPLE"
    if size == "one":
        return f"{dollars_a_lane_mile}    # EXAMPLE, for a lane-mile: no section has a length"
    return f"{round(dollars_a_lane_mile * one / 1.609344, -2):.0f}    # EXAMPLE"


def _quantity(value: float, unit: str) -> str:
    return f'{{ value = {value:g}, unit = "{unit}" }}'
