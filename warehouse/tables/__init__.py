"""Every table and column, declared once with its type, unit and description."""

from warehouse.tables import (  # noqa: F401  (importing a module declares its tables)
    agency,
    ltpp_climate,
    ltpp_sections,
    ltpp_structure,
    ltpp_surveys,
    ltpp_traffic,
    meta,
    plans,
    results,
)
from warehouse.tables.declare import METADATA

__all__ = ["METADATA"]
