"""The metric units that the warehouse stores, and their US customary twins."""

from typing import Literal, NamedTuple, get_args

from warehouse.errors import PavecastError

System = Literal["metric", "us"]

# The unit of a column in a long table, where each row's measure decides.
BY_MEASURE = "measure"
# The same for a squared error.
BY_MEASURE_SQUARED = "measure2"


class UsUnit(NamedTuple):
    """US value = metric value * factor + offset."""

    name: str
    factor: float
    offset: float = 0.0


US_UNITS = {
    "micron": UsUnit("mil", 1 / 25.4),
    "mm": UsUnit("in", 1 / 25.4),
    "cm": UsUnit("in", 1 / 2.54),
    "m": UsUnit("ft", 1 / 0.3048),
    "km": UsUnit("mi", 1 / 1.609344),
    "m2": UsUnit("ft2", 1 / 0.3048**2),
    "m/km": UsUnit("in/mi", 63.36),
    "(m/km)2": UsUnit("(in/mi)2", 63.36**2),
    "micron2": UsUnit("mil2", 1 / 25.4**2),
    "m/100m2": UsUnit("ft/100ft2", 0.3048),
    "km/h": UsUnit("mph", 1 / 1.609344),
    "degC": UsUnit("degF", 1.8, 32.0),
    "degC-days": UsUnit("degF-days", 1.8),
    "kg/m3": UsUnit("lb/ft3", 0.3048**3 / 0.45359237),
    "kN": UsUnit("lbf", 1000 / 4.4482216152605),
    "kPa": UsUnit("psi", 1 / 6.894757293168),
    "MPa": UsUnit("psi", 1000 / 6.894757293168),
}


# How a unit ends a column's name, where that is not the unit itself in lower case.
_SUFFIXES = {
    "degC": "c",
    "degF": "f",
    "degC-days": "c_days",
    "degF-days": "f_days",
    "m/km": "m_km",
    "in/mi": "in_mi",
    "km/h": "kmh",
    "kg/m3": "kg_m3",
    "lb/ft3": "lb_ft3",
}


def check_units(units: str) -> None:
    if units not in get_args(System):
        raise PavecastError(f"Unknown units {units!r}. Choose metric or us.")


def us_column_name(column: str, unit: str) -> str:
    """thickness_mm becomes thickness_in. LTPP's capitals stay: the M of PATCH_A_M is a severity."""
    if unit not in US_UNITS:
        return column
    metric, us = (f"_{_SUFFIXES.get(name, name.lower())}" for name in (unit, US_UNITS[unit].name))
    # The unit may stand before a word that says which part is meant, as in lane_km_left_out.
    stem = column.removesuffix("_left_out").removesuffix("_measured")
    return stem.removesuffix(metric) + us + column[len(stem) :] if stem.endswith(metric) else column
