"""Reading a TOML file that a person wrote, and saying in its own words what is wrong with it."""

import difflib
import tomllib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from warehouse.errors import PavecastError


def read_toml(path: Path, kind: str, drafted_by: str) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except FileNotFoundError:
        raise PavecastError(f"There is no {kind} {path}. `{drafted_by}` drafts one.") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise PavecastError(f"{path} is not valid TOML in UTF-8: {error}") from None


def unknown_name(names: Iterable[str], allowed: Iterable[str]) -> str | None:
    """A complaint about the first of the names that is not allowed."""
    allowed = list(allowed)
    for name in names:
        if name not in allowed:
            close = difflib.get_close_matches(name, allowed, 1)
            hint = f"Did you mean {close[0]}? " if close else ""
            return f"cannot have {name!r}. {hint}It takes {', '.join(allowed)}"
    return None


def listed(given: Any) -> Any:
    """One value may stand for a list of one."""
    return given if isinstance(given, list) else [given]


class Table(BaseModel):
    """A table of `name = value` lines. A name that it does not know is refused."""

    model_config = ConfigDict(strict=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _has_only_known_names(cls, given: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        closed = isinstance(given, dict) and cls.model_config["extra"] == "forbid"
        if closed and (complaint := unknown_name(given, known)):
            raise ValueError(complaint)
        return given


def first_fault(error: ValidationError, place: Callable[[list[str]], str]) -> str:
    """Pydantic's first complaint. `place` spells the names that lead to a value as the file does."""
    fault = error.errors()[0]
    path = [part for part in fault["loc"] if isinstance(part, str)]
    if fault["type"] == "value_error":
        return f"{place(path)} {fault['ctx']['error']}"
    if fault["type"] == "missing":
        return f"{place(path[:-1])} needs {path[-1]}"
    if fault["type"] in ("model_type", "dict_type"):
        return f"{place(path)} must be a table of name = value"
    return f"{place(path)} cannot be {fault['input']!r}. {fault['msg']}"
