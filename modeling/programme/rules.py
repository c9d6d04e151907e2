"""The treatments file: what work can be done, what it costs, and the rules that a plan must keep."""

import os
from collections.abc import Mapping
from numbers import Real
from pathlib import Path
from typing import Annotated, Any, Self, TypeAlias

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, model_validator

from warehouse.errors import PavecastError
from warehouse.loading import unit_names
from warehouse.loading.mapping import CHOICES
from warehouse.toml_files import Table, first_fault, listed, read_toml, unknown_name
from warehouse.units import System

# A treatments file, or what it would hold.
Treatments: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]

MAX_PLAN_YEARS = 30
# What a cost can be `per`: a column of the sections' sizes, and how much of that one unit is.
COST_UNITS = {
    "lane-mi": ("lane_km", 1.609344),
    "lane-km": ("lane_km", 1.0),
    "mi": ("length_km", 1.609344),
    "km": ("length_km", 1.0),
    "yd2": ("area_m2", 0.9144**2),
    "ft2": ("area_m2", 0.3048**2),
    "m2": ("area_m2", 1.0),
    "section": ("one", 1.0),
}


def _one_of(*choices: str) -> AfterValidator:
    def spelt(given: str) -> str:
        if complaint := unknown_name([given.strip().lower()], choices):
            raise ValueError(complaint)
        return given.strip().lower()

    return AfterValidator(spelt)


def _by_year(given: Any) -> dict[int, float] | float:
    """One sum for every year, or a table of year = sum."""
    sums = given.values() if isinstance(given, dict) else [given]
    if not sums or not all(isinstance(money, Real) and 0 <= float(money) < float("inf") for money in sums):
        raise ValueError("must be a sum of money that is not negative, such as 250e6")
    if not isinstance(given, dict):
        return float(given)
    if not all(str(year).isdecimal() for year in given):
        raise ValueError("must be one sum, or a sum for each year, as in { 2030 = 2e6, 2031 = 3e6 }")
    return {int(year): float(money) for year, money in given.items()}


def _as_texts(given: Any) -> Any:
    return [str(one) if type(one) is int else one for one in listed(given)]


def _spelt_out(given: Any) -> Any:
    return given if isinstance(given, dict) else {"value": given}


Number = Annotated[float, Field(allow_inf_nan=False)]
Budget = Annotated[dict[int, float] | float, BeforeValidator(_by_year)]
Names = Annotated[list[str], BeforeValidator(_as_texts), Field(min_length=1)]
Rate = Annotated[float, Field(ge=0, le=0.5)]


class Reading(Table):
    """With no unit, it is in the file's `units`."""

    value: Number
    unit: str | None = None


class Length(Table):
    value: Annotated[Number, Field(ge=0)]
    unit: str

    @model_validator(mode="after")
    def _is_a_length(self) -> Self:
        if not unit_names.conversion(self.unit, "m"):
            raise ValueError(f"cannot be in {self.unit!r}. Use {', '.join(unit_names.family('m'))}")
        return self

    def to(self, unit: str) -> float:
        return (
            self.value * unit_names.family(unit)[unit_names.named(self.unit)] / unit_names.family(unit)[unit]
        )


class Treatment(Table):
    work_class: Annotated[str, _one_of(*CHOICES["work_class"], "unknown")]
    # A what-if needs no cost.
    cost: Annotated[Number, Field(gt=0)] | None = None
    per: Annotated[str, _one_of(*COST_UNITS)] | None = None
    thickness: Length | None = None
    when: str | None = None
    min_gap_years: Annotated[int, Field(ge=0)] = 4
    reset: dict[str, Annotated[Reading, BeforeValidator(_spelt_out)]] = {}
    life_extension_years: Annotated[float, Field(ge=0, le=50)] | None = None

    @property
    def thickness_mm(self) -> float | None:
        return self.thickness.to("mm") if self.thickness else None


class Settings(Table):
    budget: Budget | None = None
    years: Annotated[int, Field(ge=1, le=MAX_PLAN_YEARS)] = 10
    start_year: int | None = None
    measure: str | None = None
    weight: Annotated[str, _one_of("lane-length", "area", "traffic")] = "lane-length"
    poor_counts: Annotated[float, Field(ge=1, le=1000)] = 3
    years_after: Annotated[int, Field(ge=0, le=30)] = 15
    inflation: Rate = 0
    discount: Rate = 0
    carry_over: bool = False
    min_project_length: Length | None = None
    max_treatments: Annotated[int, Field(ge=1)] | None = None


class Scope(Table):
    """Some work on some sections. `treatments` holds names or classes. What is left out means all."""

    where: str | None = None
    treatments: Names | None = None


class Limit(Scope):
    budget: Budget


class Commitment(Table):
    section_id: Names | None = None
    where: str | None = None
    year: int
    treatment: str

    @model_validator(mode="after")
    def _says_where(self) -> Self:
        if (self.section_id is None) == (self.where is None):
            raise ValueError("needs either section_id or where")
        return self


class Rules(Table):
    units: Annotated[System, BeforeValidator(lambda given: str(given).lower())] = "metric"
    treatment: dict[str, Treatment] = {}
    plan: Settings = Field(default_factory=Settings)
    limit: Annotated[list[Limit], BeforeValidator(listed)] = []
    committed: Annotated[list[Commitment], BeforeValidator(listed)] = []
    forbidden: Annotated[list[Scope], BeforeValidator(listed)] = []

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        names = [folded(name) for name in self.treatment]
        if twice := [name for name in self.treatment if names.count(folded(name)) > 1]:
            raise ValueError(f"has the treatment {twice[0]!r} twice")
        known = [*names, *(treatment.work_class for treatment in self.treatment.values())]
        for scope in [*self.limit, *self.forbidden]:
            if complaint := unknown_name(map(folded, scope.treatments or []), dict.fromkeys(known)):
                raise ValueError(f"has a list of treatments that {complaint}")
        return self

    def covered_by(self, scope: Scope) -> list[bool]:
        """Whether each treatment is among the scope's."""
        wanted = set(map(folded, scope.treatments or []))
        return [
            not wanted or bool(wanted & {folded(name), treatment.work_class})
            for name, treatment in self.treatment.items()
        ]


def folded(name: str) -> str:
    """A treatment's name, as names are compared."""
    return " ".join(name.split()).casefold()


def read_rules(given: Treatments, **settings: Any) -> Rules:
    """`settings` that are not None replace those under [plan]."""
    if isinstance(given, Mapping):
        source, document = "The treatments", dict(given)
    else:
        source = str(given)
        document = read_toml(Path(given).expanduser(), "treatments file", "pavecast treatments")
    if isinstance(plan := document.get("plan", {}), dict):
        document["plan"] = plan | {name: value for name, value in settings.items() if value is not None}
    try:
        return Rules.model_validate(document)
    except ValidationError as error:
        raise PavecastError(f"{source}: {first_fault(error, _place)}.") from None


def _place(path: list[str]) -> str:
    if not path or path[0] == "units":
        return " ".join(path) or "the file"
    if path[0] == "treatment" and len(path) > 1:
        return " ".join([f'[treatment."{path[1]}"]', *path[2:]])
    return " ".join([f"[{path[0]}]" if path[0] in ("plan", "treatment") else f"[[{path[0]}]]", *path[1:]])
