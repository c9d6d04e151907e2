"""Guessing units: from a column's name, from its values, or from the system that the other columns are in."""

import re
from collections.abc import Iterator

from warehouse.loading import unit_names, unit_systems
from warehouse.loading.drafting import vocabulary
from warehouse.loading.drafting.lines import UNKNOWN, Line
from warehouse.loading.drafting.samples import Sample
from warehouse.units import US_UNITS, System

# A typical row is shorter than this in miles or kilometres, and longer in feet or metres.
LONG_ROW = 20
# A typical road is narrower than this in metres, and wider in feet.
WIDE_ROAD = 16
IN_MILES = vocabulary.has(r"[BE]?MP|\w*MILE\w*|DFO|(FROM|BEG|BEGIN|TO|END)MP")
_SHORT_NAMES = {"SF": "ft2", "SY": "yd2", "MILES": "mi", "INCHES": "in", "FEET": "ft", "IPM": "in/mi"}
# Beyond this many remarks among its numbers, a column is not just numbers with some missing.
MAX_REMARKS = 20


def system(samples: list[Sample]) -> System | None:
    """The one system that the columns point to, if there is just one."""
    shown = {found for sample in samples for found in _evidence(sample)} - {None}
    return shown.pop() if len(shown) == 1 else None


def _evidence(sample: Sample) -> Iterator[System | None]:
    for measure in ("iri", "rutting"):
        if name := sample.find_number(vocabulary.READINGS[measure]):
            yield unit_systems.verdict(measure, sample.typical(name))
    if (name := sample.find_number(vocabulary.WIDTH)) and sample.typical(name) > 0:
        yield "us" if sample.typical(name) > WIDE_ROAD else "metric"
    if sample.find_number(IN_MILES):
        yield "us"


def in_name(sample: Sample, name: str, stored: str) -> str | None:
    parts = sample.words(name).split("_")
    for ending in ("/".join(parts[-2:]), "".join(parts[-2:]), parts[-1]):
        unit = _SHORT_NAMES.get(ending) or unit_names.named(ending)
        if unit in unit_names.family(stored):
            return unit
    return None


def of_distance(sample: Sample, name: str, typical_length: float, known: System | None) -> str:
    """The unit of a length or a milepoint, given how long a typical row is in it."""
    if re.fullmatch(IN_MILES, sample.words(name)):
        return "mi"
    # BEGIN_M is as often a measure as it is metres.
    if (unit := in_name(sample, name, "m")) and (
        unit != "m" or (known != "us" and typical_length >= LONG_ROW)
    ):
        return unit
    # One row's length says nothing of its unit.
    if not known or not typical_length > 0 or len(sample.rows) == 1:
        return UNKNOWN
    return {"us": ("mi", "ft"), "metric": ("km", "m")}[known][int(typical_length >= LONG_ROW)]


def of_amount(sample: Sample, ours: str, name: str, stored: str, known: System | None) -> str:
    if ours == "length_m":
        return of_distance(sample, name, sample.typical(name), known)
    if unit := in_name(sample, name, stored):
        return unit
    found = known if ours == "width_m" else unit_systems.verdict(ours, sample.typical(name))
    # A thickness of 2 may as well be centimetres as inches, unless the rest is in US units.
    if "thickness" in ours and found == "us" and known != "us":
        found = None
    return {"metric": stored, "us": US_UNITS[stored].name, None: UNKNOWN}[found]


def line(sample: Sample, ours: str, name: str, stored: str, known: System | None) -> Line:
    """The line for a column of numbers, with its unit and the remarks that stand for no value."""
    sample.used.add(name)
    value: dict[str, object] = {"column": name}
    if stored in US_UNITS:
        value["unit"] = of_amount(sample, ours, name, stored, known)
    if missing := no_values(sample, name, zero=ours in ("iri", "length_m", "width_m", "lanes", "area_m2")):
        value["missing"] = missing
    return Line(ours, value, ", ".join(unit_names.family(stored)) if value.get("unit") == UNKNOWN else "")


def no_values(sample: Sample, name: str, zero: bool) -> list[str | int]:
    """Codes such as -1, and remarks. `zero` says that 0 is one of them."""
    numbers, remarks = sample.numbers(name), sample.remarks(name)
    codes = [code for code in (0, -1, -9, -99, -999, -9999) if (numbers == code).any() and (zero or code)]
    if sample.words(name).startswith(("LAT", "LON")) or "TEMP" in sample.words(name):
        codes = []
    return [*codes, *(remarks if len(remarks) <= MAX_REMARKS else ())]
