"""Reading a mapping: the TOML file that says what an agency's columns hold."""

import difflib
import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NoReturn

from warehouse.errors import PavecastError
from warehouse.loading import unit_names
from warehouse.loading.feeds import Column, Target, declared
from warehouse.units import US_UNITS

TABLES = {
    **{
        kind: f"agency.{kind}"
        for kind in ("section", "attribute", "survey", "treatment", "traffic", "deflection")
    },
    "density": "ltpp.AC_DENSITY_MEAS",
    "laydown": "ltpp.AC_CONSTRUCTION_TEMPS_EXP",
}
LONG = {
    "attribute": ("attribute", "value"),
    "survey": ("measure", "value"),
    "deflection": ("offset_cm", "deflection_micron"),
}
# What a block of a long table must have at least one of.
LONG_NEEDS = {
    "attribute": "an attribute",
    "survey": "a measure, such as iri",
    "deflection": "[deflection.offsets]",
}
# The name of a user's own measure or attribute.
OWN_NAME = re.compile(r"[a-z][a-z0-9_]*")
CHOICES = {
    "surface": ("asphalt", "concrete", "jointed", "continuous"),
    "work_class": ("rebuild", "overlay", "skin", "sealing", "patching", "concrete repair", "off lane"),
}
# Key columns that a block may leave out.
OPTIONAL = ("work", "test_date", "point", "drop_id", "READING_NO")
MEASURE_KEYS: dict[str, Any] = {
    **dict.fromkeys(["unit", "description"], str),
    **dict.fromkeys(["minimum", "maximum", "good", "poor", "resurfacing_step"], int | float),
    "falls_with_wear": bool,
}
SOURCE_KEYS: dict[str, Any] = {
    "column": str | list,
    "sql": str,
    "value": object,
    "unit": str,
    "missing": list | str | int | float,
    "values": dict,
}


@dataclass(frozen=True)
class Source:
    """One line of a block. It has `columns`, `sql` or a constant `value`."""

    column: Column
    columns: tuple[str, ...] = ()
    sql: str = ""
    value: object = None
    conversion: tuple[float, float] = (1.0, 0.0)
    missing: tuple[str | float, ...] = ()
    choices: tuple[tuple[str, str], ...] = ()


@dataclass(eq=False)
class Block:
    kind: str
    target: Target
    files: list[str]
    sources: dict[str, Source] = field(default_factory=dict)


class Mapping:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self.toml = tomllib.loads(path.read_text("utf-8-sig"))
        except FileNotFoundError:
            raise PavecastError(f"There is no mapping {path}. `pavecast mapping FILE` drafts one.") from None
        except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
            raise PavecastError(f"{path} is not valid TOML in UTF-8: {error}") from None
        self._only(self.toml, ["section_id", "measure", *TABLES], "the top level")
        declarations = self._table(self.toml.get("measure", {}), "[measure]")
        self.measures = {name.lower(): self._measure(name, given) for name, given in declarations.items()}

    def words(self) -> set[str]:
        """Every text and word in the mapping: column names are among them."""
        texts = re.findall(r"'([^']*)'", repr([self.toml.get(kind) for kind in ("section_id", *TABLES)]))
        return {*texts, *re.findall(r"\w+", " ".join(texts))}

    def blocks(self, measures: dict[str, Column]) -> list[Block]:
        """The blocks, given the measures that the warehouse knows."""
        for name, given in self.measures.items():
            measures[name] = Column(
                name, "DOUBLE", given.get("unit", ""), (given["minimum"], given["maximum"])
            )
        found = []
        for kind in TABLES:
            target, given = table_for(kind), self.toml.get(kind, [])
            for lines in given if isinstance(given, list) else [given]:
                found.append(self._block(kind, target, dict(self._table(lines, f"[{kind}]")), measures))
        if not found:
            self.refuse("it has no block", f"Add one of {', '.join(f'[{kind}]' for kind in TABLES)}.")
        return found

    def refuse(self, fault: str, advice: str = "") -> NoReturn:
        raise PavecastError(f"{self.path}: {fault}. {advice}".strip())

    def _block(self, kind: str, target: Target, lines: dict[str, Any], measures: dict[str, Column]) -> Block:
        files = lines.pop("files", [])
        block = Block(kind, target, [str(name) for name in (files if isinstance(files, list) else [files])])
        own = {name.lower(): column for name, column in target.columns.items() if name not in target.spread}
        lines = {name.lower(): line for name, line in lines.items()}
        if target.schema == "ltpp":
            lines = {name.lower(): name for name in target.key if name not in OPTIONAL} | lines
        elif "section_id" in self.toml:
            lines = {"section_id": self.toml["section_id"]} | lines
        spread = measures if kind == "survey" else {}
        if kind == "attribute":
            spread = {name: self._attribute(name) for name in lines if name not in own}
        if kind == "deflection":
            offsets = self._table(lines.pop("offsets", {}), "[deflection.offsets]")
            common = {"unit": lines.pop("unit")} if "unit" in lines else {}
            scale, _ = self._conversion(lines.pop("offset_unit", "cm"), "cm", "[deflection] offset_unit")
            for offset, line in offsets.items():
                if not re.fullmatch(r"-?\d+(\.\d+)?", offset):
                    self.refuse(
                        f"[deflection.offsets] has {offset!r}, which is not a distance from the plate"
                    )
                name = f"{float(offset) * scale:g}"
                spread[name] = Column(name, "DOUBLE", "micron")
                lines[name] = common | (line if isinstance(line, dict) else {"column": line})
        advice = "Declare a measure of your own under [measure.NAME]." if kind == "survey" else ""
        self._only(lines, [*own, *spread], f"[{kind}]", advice)
        for name, line in lines.items():
            column = own.get(name) or spread[name]
            block.sources[column.name] = self._source(column, line, f"[{kind}] {name}", name in self.measures)
            if name in spread and name not in target.spread:
                target.spread.append(name)
                target.columns[name] = column
        needed = [name for name in target.key if name not in OPTIONAL]
        needed += {"deflection": ["load_kn"], "density": ["DENSITY"], "laydown": ["LAYDOWN_TEMP"]}.get(
            kind, []
        )
        if lacking := [name for name in needed if name not in block.sources]:
            self.refuse(f"[{kind}] needs {' and '.join(lacking)}")
        if target.long and not spread.keys() & lines.keys():
            self.refuse(f"[{kind}] needs {LONG_NEEDS[kind]}")
        return block

    def _attribute(self, name: str) -> Column:
        if name in table_for("section").columns:
            self.refuse(f"[attribute] has {name}, which sections have already", "Move it to [section].")
        if not OWN_NAME.fullmatch(name) or name in LONG["attribute"]:
            self.refuse(f"[attribute] {name} needs another name, of letters, digits and underscores")
        return Column(name, "VARCHAR")

    def _source(self, column: Column, line: Any, where: str, own_measure: bool) -> Source:
        line = line if isinstance(line, dict) else {"column": line}
        self._typed(line, SOURCE_KEYS, where)
        if len(line.keys() & {"column", "sql", "value"}) != 1:
            self.refuse(f"{where} needs just one of column, sql and value")
        names, missing = (_listed(line.get(key, [])) for key in ("column", "missing"))
        if "column" in line and (not names or (len(names) > 1 and column.type != "VARCHAR")):
            self.refuse(f"{where} takes one column", "Combine several with sql.")
        source = Source(
            column, tuple(map(str, names)), line.get("sql", ""), line.get("value"), missing=missing
        )
        if "unit" in line:
            source = replace(source, conversion=self._conversion(line["unit"], column.unit, where))
        elif column.unit in US_UNITS and not own_measure:
            self.refuse(f"{where} needs a unit", f"Add unit = one of {_units(column.unit)}.")
        allowed = CHOICES.get(column.name, ())
        values = {text.strip().lower(): str(meaning) for text, meaning in line.get("values", {}).items()}
        if values and column.type != "VARCHAR":
            self.refuse(f"{where} is not text, so it takes no values", "Use sql with a case expression.")
        if allowed:
            self._only(values.values(), allowed, f"{where} values")
        return replace(source, choices=tuple(({word: word for word in allowed} | values).items()))

    def _conversion(self, unit: object, stored: str, where: str) -> tuple[float, float]:
        advice = f"Use {_units(stored)}." if stored else "It takes no unit."
        conversion = unit_names.conversion(str(unit), stored)
        return conversion or self.refuse(f"{where} cannot be in {unit!r}", advice)

    def _measure(self, name: str, given: Any) -> dict[str, Any]:
        where = f"[measure.{name}]"
        self._typed(self._table(given, where), MEASURE_KEYS, where)
        if not OWN_NAME.fullmatch(name.lower()) or name.lower() in (
            "files",
            *table_for("survey").columns,
        ):
            self.refuse(f"{where} needs another name, of letters, digits and underscores")
        if lacking := [key for key in ("minimum", "maximum", "falls_with_wear") if key not in given]:
            self.refuse(f"{where} needs {' and '.join(lacking)}")
        if not given["minimum"] < given["maximum"]:
            self.refuse(f"{where} needs a minimum below its maximum")
        if ("good" in given) != ("poor" in given):
            self.refuse(f"{where} needs both good and poor, or neither")
        if "good" in given and (given["good"] > given["poor"]) != given["falls_with_wear"]:
            self.refuse(f"{where} has good on the worse side of poor", "Check falls_with_wear.")
        return given

    def _table(self, given: Any, where: str) -> dict[str, Any]:
        return given if isinstance(given, dict) else self.refuse(f"{where} must be a table of name = value")

    def _typed(self, given: dict[str, Any], kinds: dict[str, Any], where: str) -> None:
        self._only(given, kinds, where)
        for key, value in given.items():
            if not isinstance(value, kinds[key]):
                self.refuse(f"{where} cannot have {key} = {value!r}")

    def _only(self, names: Iterable[str], allowed: Iterable[str], where: str, advice: str = "") -> None:
        allowed = list(allowed)
        for name in names:
            if name not in allowed:
                close = difflib.get_close_matches(name, allowed, 1)
                hint = f"Did you mean {close[0]}? " if close else ""
                self.refuse(f"{where} cannot have {name!r}", f"{hint}It takes {', '.join(allowed)}. {advice}")


def table_for(kind: str) -> Target:
    """The table that a kind of block fills."""
    target = declared(TABLES[kind])
    target.long = LONG.get(kind)
    for name in target.long or ():
        del target.columns[name]
    target.key = [name for name in target.key if name in target.columns]
    return target


def _listed(given: Any) -> tuple[Any, ...]:
    return tuple(given) if isinstance(given, list) else (given,)


def _units(stored: str) -> str:
    return ", ".join(unit_names.family(stored))
