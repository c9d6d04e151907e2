"""Pavement records in a SQL warehouse, and forecasts whose error bars hold on unseen roads.

Every function takes `db=`, the warehouse file, and each command calls the function of its name.
"""

from importlib import import_module
from typing import Any

# Names are imported on first use, so that a query does not wait for the ML libraries.
_HOMES = {
    "PavecastError": "warehouse.errors",
    "connect": "warehouse.database",
    "load": "warehouse.loading",
    "draft_mapping": "warehouse.loading",
    "check": "warehouse.checks",
    "sql": "warehouse.query",
    "export": "warehouse.export",
    "simulate": "warehouse.simulator",
    "demo": "pavecast.showcase",
    "train": "modeling.forecasting.training",
    "forecast": "modeling.forecasting.forecasts",
    "explain": "modeling.forecasting.explanation",
    "ratings": "modeling.forecasting.planning",
    "shares": "modeling.forecasting.planning",
    "remaining_life": "modeling.forecasting.planning",
    "experiment": "modeling.workbench",
    "predict": "modeling.workbench",
    "study": "modeling.studies",
    "audit": "modeling.audit",
    "runs": "modeling.runs",
    "show_run": "modeling.runs",
    "compare_runs": "modeling.runs",
    "choose_run": "modeling.runs",
    "remove_runs": "modeling.runs",
    "cluster": "modeling.parallel",
    "report": "modeling.report",
    "figure": "modeling.report",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'pavecast' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
