"""The limits between families, and the name of each family."""

import math
from collections.abc import Mapping

import pandas as pd

from modeling.curves.design import FAMILY
from modeling.curves.scurve import UNKNOWN
from warehouse.attach import Connection
from warehouse.errors import PavecastError

RISING = [
    ("medium_traffic_esal", "high_traffic_esal"),
    ("high_traffic_esal", "heavy_traffic_esal"),
    ("dry_mm", "wet_mm"),
    ("cold_c", "hot_c"),
    ("medium_overlay_mm", "heavy_overlay_mm"),
]


def set_limits(con: Connection, changes: Mapping[str, float]) -> dict[str, float]:
    """Change columns of mart.family_limit for this connection, and return them all."""
    names = con.sql("from mart.family_limit").columns
    for name, value in changes.items():
        if name not in names:
            raise PavecastError(f"There is no limit {name!r}. Choose from {', '.join(names)}.")
        if not isinstance(value, int | float) or not math.isfinite(value):
            raise PavecastError(f"The limit {name} cannot be {value!r}. Give a number.")
        con.execute(f"set variable {name} = ?", [float(value)])
    [limits] = con.sql("from mart.family_limit").df().to_dict("records")
    for lower, upper in RISING:
        if limits[lower] > limits[upper]:
            raise PavecastError(f"{lower} ({limits[lower]:g}) exceeds {upper} ({limits[upper]:g}). Set both.")
    return limits


def family_of(rows: pd.DataFrame) -> pd.Series:
    """Such as `interstate, thick, heavy traffic, east, after light`."""
    road, kind, traffic, zone, treatment = (rows[name].astype("str").fillna(UNKNOWN) for name in FAMILY)
    return road + ", " + kind + ", " + traffic + " traffic, " + zone + ", after " + treatment
