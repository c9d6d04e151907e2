"""What a mapping file may hold. Whether a block's names fit its table is for `blocks` to say."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    model_validator,
)

from warehouse.toml_files import Table, listed

# The name of a user's own measure or attribute.
OWN_NAME = re.compile(r"[a-z][a-z0-9_]*")


def _texts(given: Any) -> Any:
    """A header such as 2021 may be written without quotes."""
    return [str(part) if isinstance(part, int) else part for part in listed(given)]


def _lower_names(given: Any) -> Any:
    return {name.lower(): value for name, value in given.items()} if isinstance(given, dict) else given


def _spelt_out(given: Any) -> Any:
    """`lanes = "LANES"` is short for `lanes = { column = "LANES" }`."""
    return given if isinstance(given, dict) else {"column": given}


class Line(Table):
    """Where one value comes from."""

    column: Annotated[list[str], BeforeValidator(_texts), Field(min_length=1)] | None = None
    sql: str | None = None
    value: Any = None
    year_from: Literal["file name", "header"] | None = Field(None, alias="from")
    unit: str | None = None
    missing: Annotated[list[str | int | float], BeforeValidator(listed)] = []
    values: dict[str, str | int | float] = {}
    marker: "Annotated[Line, BeforeValidator(_spelt_out)] | None" = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if sum(source is not None for source in (self.column, self.sql, self.value, self.year_from)) != 1:
            raise ValueError("needs just one of column, sql, value and from")
        return self


AnyLine = Annotated[Line, BeforeValidator(_spelt_out)]


class Lines(Table):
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


class Measure(Table):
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


class Step(Table):
    """All that a mapping may say of a built-in measure."""

    resurfacing_step: Annotated[float, Field(gt=0, allow_inf_nan=False)]
    unit: str | None = None


def _measure_or_step(given: Any) -> Measure | Step:
    is_step = isinstance(given, dict) and given.keys() - {"unit"} == {"resurfacing_step"}
    return (Step if is_step else Measure).model_validate(given)


AnyMeasure = Annotated[Measure | Step, PlainValidator(_measure_or_step)]


def _sections_spelt_out(given: Any) -> Any:
    return {"layout": given} if isinstance(given, str) else given


class Sections(Table):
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
    return [_lower_names(block) for block in listed(given)]


Blocks = Annotated[list[Lines], BeforeValidator(_repeatable)]


class Document(Table):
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


def place(path: list[str]) -> str:
    """Where a value is, in a mapping's own words."""
    if not path:
        return "the top level"
    if Document.model_fields[path[0]].default not in ([], {}):
        return " ".join(path)
    depth = 2 if path[0] == "measure" else 1
    return " ".join([f"[{'.'.join(path[:depth])}]", *path[depth:]])
