"""Learners, validation, tuning, metrics, intervals and explanation, for any mart or view."""

from importlib import import_module
from typing import Any

# Imported on first use, so that the forecaster can take one part without waiting for the rest.
_HOMES = {"experiment": "experiments", "predict": "stored"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
