"""The units that values arrive in, by the many ways that people spell them."""

import re

from warehouse.units import US_UNITS

# Each unit's size in the first of its family.
_MM = {"mm": 1, "micron": 1e-3, "cm": 10, "m": 1e3, "km": 1e6, "mil": 0.0254, "in": 25.4, "ft": 304.8}
_PSI = 1 / US_UNITS["kPa"].factor
_LBF = 1 / US_UNITS["kN"].factor
_FAMILIES: list[dict[str, float]] = [
    {**_MM, "yd": 914.4, "mi": 1_609_344},
    {"m2": 1, "ft2": 1 / US_UNITS["m2"].factor, "yd2": 9 / US_UNITS["m2"].factor},
    {"m/km": 1, "mm/m": 1, "in/mi": 1 / US_UNITS["m/km"].factor},
    {"km/h": 1, "mph": 1 / US_UNITS["km/h"].factor},
    {"degC-days": 1, "degF-days": 1 / 1.8},
    {"degC": 1, "degF": 1 / 1.8},
    {"kg/m3": 1, "g/cm3": 1e3, "lb/ft3": 1 / US_UNITS["kg/m3"].factor},
    {"kN": 1, "N": 1e-3, "lbf": _LBF, "kip": 1e3 * _LBF},
    {"kPa": 1, "MPa": 1e3, "psi": _PSI, "ksi": 1e3 * _PSI},
    {"ESAL": 1, "kESAL": 1e3},
    {"%": 1, "fraction": 100},
]
_SPELLINGS = {
    "mm": "millimeter millimetre",
    "micron": "um µm μm micrometer micrometre",
    "m": "meter metre",
    "km": "kilometer kilometre",
    "in": "inch inche",
    "ft": "foot feet",
    "mi": "mile",
    "m2": "sqm m²",
    "ft2": "sqft ft²",
    "yd2": "sqyd yd²",
    "in/mi": "in/mile inch/mile inches/mile inches/mi",
    "km/h": "kph",
    "mph": "mi/h mi/hr",
    "degC": "c °c celsius",
    "degF": "f °f fahrenheit",
    "degC-days": "degcdegreeday",
    "degF-days": "degfdegreeday",
    "kg/m3": "kg/cum",
    "lb/ft3": "pcf lb/cuft",
    "lbf": "lb",
    "%": "percent pct",
}


def _bare(spelling: str) -> str:
    return re.sub(r"[\s.^-]|s$", "", spelling.strip().lower())


_NAMES = {
    _bare(text): unit
    for units in _FAMILIES
    for unit in units
    for text in [unit, *_SPELLINGS.get(unit, "").split()]
}


def family(unit: str) -> dict[str, float]:
    """The units that can be converted to this one."""
    return next((units for units in _FAMILIES if unit in units), {unit: 1})


def named(spelling: str) -> str:
    """Our name for a unit, or the spelling itself if we have none."""
    return spelling if re.search(r"^\.\d", spelling) else _NAMES.get(_bare(spelling), spelling)


def conversion(spelling: str, stored: str) -> tuple[float, float] | None:
    """The scale and shift that take values in one unit to the `stored` one, if there are any."""
    unit, sizes = named(spelling), family(named(stored))
    if unit not in sizes:
        return None
    scale = sizes[unit] / sizes[named(stored)]
    return scale, -32 * scale if (unit, stored) == ("degF", "degC") else 0.0
