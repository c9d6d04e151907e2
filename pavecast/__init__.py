"""Pavement records in a SQL warehouse, and forecasts whose error bars hold on unseen roads.

Every function takes `db=`, the warehouse file, and each command calls the function of its name.
"""

import re
from importlib import import_module
from pathlib import Path
from typing import Any

# Importing on first use spares a query the wait for the ML libraries.
_STUB = Path(__file__).with_suffix(".pyi").read_text("utf-8")
_HOMES = {name: module for module, name in re.findall(r"^from (\S+) import (\w+)", _STUB, re.MULTILINE)}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'pavecast' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
