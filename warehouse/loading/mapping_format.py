"""What a mapping file may hold. Whether a block's names fit its table is for `blocks` to say."""

import difflib
import re
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    model_validator,
)

# The name of a user's own measure or attribute.
OWN_NAME = re.compile(r"[a-z][a-z0-9_]*")


def _listed(given: Any) -> Any:
    return given if isinstance(given, list) else [given]


def _texts(given: Any) -> Any:
    """A header such as 2021 may be written without quotes."""
    return [str(part) if isinstance(part, int) else part for part in _listed(given)]


def _lower_names(given: Any) -> Any:
    return {name.lower(): value for name, value in given.items()} if isinstance(given, dict) else given


def unknown_name(names: Iterable[str], allowed: Iterable[str]) -> str | None:
    """A complaint about the first of the names that is not allowed."""
    allowed = list(allowed)
    for name in names:
        if name not in allowed:
            close = difflib.get_close_matches(name, allowed, 1)
            hint = f"Did you mean {close[0]}? " if close else ""
            return f"cannot have {name!r}. {hint}It takes {', '.join(allowed)}"
    return None


class _Table(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _has_only_known_names(cls, given: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        closed = isinstance(given, dict) and cls.model_config["extra"] == "forbid"
        if closed and (complaint := unknown_name(given, known)):
            raise ValueError(complaint)
        return given


def _spelt_out(given: Any) -> Any:
    """`lanes = "LANES"` is short for `lanes = { column = "LANES" }`."""
    return given if isinstance(given, dict) else {"column": given}


class Line(_Table):
    """Where one value comes from."""

    column: Annotated[list[str], BeforeValidator(_texts), Field(min_length=1)] | None = None
    sql: str | None = None
    value: Any = None
    year_from: Literal["file name", "header"] | None = Field(None, alias="from")
    unit: str | None = None
    missing: Annotated[list[str | int | float], BeforeValidator(_listed)] = []
    values: dict[str, str | int | float] = {}
    marker: "Annotated[Line, BeforeValidator(_spelt_out)] | None" = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if sum(source is not None for source in (self.column, self.sql, self.value, self.year_from)) != 1:
            raise ValueError("needs just one of column, sql, value and from")
        return self


AnyLine = Annotated[Line, BeforeValidator(_spelt_out)]


class Lines(_Table):
    """One block: a few options, and a line for each column that it fills."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, AnyLine] = Field(init=False)

    files: Annotated[list[str], BeforeValidator(_texts)] = []
    where: str | None = None
    repeats: Literal["refuse", "mean"] = "refuse"


class SurveyLines(Lines):
    carried_forward: bool = False


class DeflectionLines(Lines):
    offsets: dict[str, AnyLine] = {}
    unit: str | None = None
    offset_unit: str = "cm"


class Measure(_Table):
    minimum: float
    maximum: float
    falls_with_wear: bool
    unit: str | None = None
    description: str | None = None
    good: float | None = None
    poor: float | None = None
    resurfacing_step: Annotated[float, Field(gt=0)] | None = None

    @model_validator(mode="after")
    def _has_limits_in_order(self) -> Self:
        if not self.minimum < self.maximum:
            raise ValueError("needs a minimum below its maximum")
        if (self.good is None) != (self.poor is None):
            raise ValueError("needs both good and poor, or neither")
        if (
            self.good is not None
            and self.poor is not None
            and (self.good > self.poor) != self.falls_with_wear
        ):
            raise ValueError("has good on the worse side of poor. Check falls_with_wear")
        return self


class Step(_Table):
    """All that a mapping may say of a built-in measure."""

    resurfacing_step: Annotated[float, Field(gt=0, allow_inf_nan=False)]
    unit: str | None = None


def _measure_or_step(given: Any) -> Measure | Step:
    is_step = isinstance(given, dict) and given.keys() - {"unit"} == {"resurfacing_step"}
    return (Step if is_step else Measure).model_validate(given)


AnyMeasure = Annotated[Measure | Step, PlainValidator(_measure_or_step)]


def _sections_spelt_out(given: Any) -> Any:
    return {"layout": given} if isinstance(given, str) else given


class Sections(_Table):
    """The sections onto which records by milepoint are carried."""

    layout: Literal["latest survey", "own", "fixed"] = "fixed"
    length: Annotated[float, Field(gt=0)] | None = None
    unit: str | None = None

    @model_validator(mode="after")
    def _has_length_if_fixed(self) -> Self:
        if (self.layout == "fixed") != (self.length is not None and self.unit is not None):
            raise ValueError(
                'must be "latest survey", "own", or a length such as { length = 0.1, unit = "mi" }'
            )
        return self


def _repeatable(given: Any) -> Any:
    return [_lower_names(block) for block in _listed(given)]


Blocks = Annotated[list[Lines], BeforeValidator(_repeatable)]


class Document(_Table):
    section_id: AnyLine | None = None
    route: AnyLine | None = None
    begin: AnyLine | None = None
    end: AnyLine | None = None
    length: AnyLine | None = None
    sections: Annotated[Sections, BeforeValidator(_sections_spelt_out)] | None = None
    exact_ids: bool = False
    measure: Annotated[dict[str, AnyMeasure], BeforeValidator(_lower_names)] = {}
    section: Blocks = []
    attribute: Blocks = []
    survey: Annotated[list[SurveyLines], BeforeValidator(_repeatable)] = []
    treatment: Blocks = []
    traffic: Blocks = []
    line: Blocks = []
    deflection: Annotated[list[DeflectionLines], BeforeValidator(_repeatable)] = []
    density: Blocks = []
    laydown: Blocks = []


def first_fault(error: ValidationError) -> str:
    """Pydantic's first complaint, in a mapping's own words."""
    fault = error.errors()[0]
    path = [part for part in fault["loc"] if isinstance(part, str)]
    if fault["type"] == "value_error":
        return f"{_place(path)} {fault['ctx']['error']}"
    if fault["type"] == "missing":
        return f"{_place(path[:-1])} needs {path[-1]}"
    if fault["type"] in ("model_type", "dict_type"):
        return f"{_place(path)} must be a table of name = value"
    return f"{_place(path)} cannot be {fault['input']!r}. {fault['msg']}"


def _place(path: list[str]) -> str:
    if not path:
        return "the top level"
    if Document.model_fields[path[0]].default not in ([], {}):
        return " ".join(path)
    depth = 2 if path[0] == "measure" else 1
    return " ".join([f"[{'.'.join(path[:depth])}]", *path[depth:]])
