"""Reading a mapping: the TOML file that says what an agency's columns hold."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NoReturn

from pydantic import ValidationError

from warehouse.errors import PavecastError
from warehouse.loading import unit_names
from warehouse.loading.feeds import Target, declared
from warehouse.loading.mapping_format import Document, Measure, Step, place
from warehouse.toml_files import first_fault, read_toml, unknown_name

# The table that each kind of block fills, where its rows name their section and where they have milepoints.
TABLES = {
    **{
        kind: f"agency.{kind}"
        for kind in ("section", "attribute", "survey", "treatment", "traffic", "line", "deflection")
    },
    "density": "ltpp.AC_DENSITY_MEAS",
    "laydown": "ltpp.AC_CONSTRUCTION_TEMPS_EXP",
}
ROUTE_TABLES = {
    kind: f"agency.route_{kind}"
    for kind in ("section", "attribute", "survey", "treatment", "traffic", "line")
}
LONG = {
    "attribute": ("attribute", "value"),
    "survey": ("measure", "value"),
    "deflection": ("offset_cm", "deflection_micron"),
}
CHOICES = {
    "surface": ("asphalt", "concrete", "jointed", "continuous"),
    "work_class": ("rebuild", "overlay", "skin", "sealing", "patching", "concrete repair", "off lane"),
}


class Mapping:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.toml = read_toml(path, "mapping", "pavecast mapping FILE")
        try:
            self.document = Document.model_validate(self.toml)
        except ValidationError as error:
            self.refuse(first_fault(error, place))
        given = self.document.measure
        self.measures = {name: block for name, block in given.items() if isinstance(block, Measure)}
        self.steps = {name: block for name, block in given.items() if isinstance(block, Step)}

    def words(self) -> set[str]:
        """Every text and word in the mapping: column names are among them."""
        texts = re.findall(
            r"'([^']*)'", repr([part for name, part in self.toml.items() if name != "measure"])
        )
        return {*texts, *re.findall(r"\w+", " ".join(texts))}

    def refuse(self, fault: str, advice: str = "") -> NoReturn:
        raise PavecastError(f"{self.path}: {fault}. {advice}".strip()) from None

    def allow_only(self, names: Iterable[str], allowed: Iterable[str], where: str, advice: str = "") -> None:
        if complaint := unknown_name(names, allowed):
            self.refuse(f"{where} {complaint}", advice)

    def conversion(self, unit: str, stored: str, where: str) -> tuple[float, float]:
        """The scale and shift that take values in the mapping's unit to the stored one."""
        advice = f"Use {', '.join(unit_names.family(stored))}." if stored else "It takes no unit."
        return unit_names.conversion(unit, stored) or self.refuse(f"{where} cannot be in {unit!r}", advice)


def table_for(kind: str, by_route: bool = False) -> Target:
    """The table that a kind of block fills."""
    target = declared((ROUTE_TABLES if by_route else TABLES)[kind])
    target.long = LONG.get(kind)
    for name in target.long or ():
        del target.columns[name]
    target.key = [name for name in target.key if name in target.columns]
    return target
