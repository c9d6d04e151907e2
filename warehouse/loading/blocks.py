"""Matching each block of a mapping to the columns of the table that it fills."""

import re
from dataclasses import dataclass, field, replace

from warehouse.loading import unit_names
from warehouse.loading.feeds import Column, Target
from warehouse.loading.mapping import CHOICES, ROUTE_TABLES, TABLES, Mapping, table_for
from warehouse.loading.mapping_format import OWN_NAME, DeflectionLines, Line, Lines
from warehouse.units import US_UNITS

# The lines that place a row by milepoint, and the columns that they fill.
LIMITS = {"route": "route", "begin": "begin_m", "end": "end_m", "length": "stated_length_m"}
PLACE_COLUMNS = ("section_id", "name", *LIMITS.values(), "begin_marker", "end_marker")
# Key columns that a row may leave empty.
MAY_BE_EMPTY = ("test_date", "point", "drop_id", "READING_NO", "left_out_reason", "name")
# The column that dates the rows of each kind of block.
DATES = {
    **dict.fromkeys(["section", "attribute", "traffic"], "year"),
    "survey": "survey_date",
    "treatment": "treatment_date",
}
NEEDED = {
    "survey": ["survey_date"],
    "treatment": ["treatment_date"],
    "traffic": ["year"],
    "line": ["geometry"],
    "deflection": ["load_kn"],
    "density": ["DENSITY"],
    "laydown": ["LAYDOWN_TEMP"],
}
# What a block of a long table must have at least one of.
LONG_NEEDS = {
    "attribute": "an attribute",
    "survey": "a measure, such as iri",
    "deflection": "[deflection.offsets]",
}
# In a column's name, this stands for each year that the header has.
YEAR = "{year}"


@dataclass(frozen=True)
class Source:
    """One line of a block. It has `columns`, `sql`, a constant `value`, or a place that tells the year."""

    column: Column
    columns: tuple[str, ...] = ()
    sql: str = ""
    value: object = None
    year_from: str | None = None
    conversion: tuple[float, float] = (1.0, 0.0)
    missing: tuple[str | float, ...] = ()
    choices: tuple[tuple[str, str], ...] = ()

    @property
    def is_yearly(self) -> bool:
        return any(YEAR in text for text in (*self.columns, self.sql))


@dataclass(eq=False)
class Block:
    kind: str
    target: Target
    options: Lines
    sources: dict[str, Source] = field(default_factory=dict)


class Targets(dict[tuple[str, bool], Target]):
    """One target for each kind of block and way of placing it, which all its feeds share."""

    def __missing__(self, key: tuple[str, bool]) -> Target:
        return self.setdefault(key, table_for(*key))


def spread(target: Target, column: Column) -> Column:
    """Add a column that the long table keeps as rows."""
    if column.name not in target.spread:
        target.spread.append(column.name)
        target.columns[column.name] = column
    return column


def blocks(mapping: Mapping, measures: dict[str, Column], targets: Targets) -> list[Block]:
    """The mapping's blocks, given the measures that the warehouse knows."""
    reserved = {
        *table_for("survey").columns,
        *table_for("survey", True).columns,
        *LIMITS,
        *Lines.model_fields,
    }
    for name, given in mapping.measures.items():
        if not OWN_NAME.fullmatch(name) or name in reserved:
            mapping.refuse(f"[measure.{name}] needs another name, of letters, digits and underscores")
        measures[name] = Column(name, "DOUBLE", given.unit or "", (given.minimum, given.maximum))
    found = [
        _block(mapping, kind, options, measures, targets)
        for kind in TABLES
        for options in getattr(mapping.document, kind)
    ]
    if not found:
        mapping.refuse("it has no block", f"Add one of {', '.join(f'[{kind}]' for kind in TABLES)}.")
    return found


def _block(
    mapping: Mapping, kind: str, options: Lines, measures: dict[str, Column], targets: Targets
) -> Block:
    lines: dict[str, Line] = dict(options.model_extra or {})
    place = _take_place(mapping, kind, lines)
    target = targets[kind, "begin_m" in place]
    own = {name.lower(): column for name, column in target.columns.items() if name not in target.spread}
    listed = measures if kind == "survey" else {}
    if kind == "attribute":
        listed = {name: _attribute(mapping, name) for name in lines if name not in own}
    allowed = [
        name for name in own if name not in PLACE_COLUMNS or (name == "route" and "route" not in place)
    ]
    advice = "Declare a measure of your own under [measure.NAME]." if kind == "survey" else ""
    mapping.allow_only(lines, [*allowed, *listed], f"[{kind}]", advice)
    if isinstance(options, DeflectionLines):
        sensors = _sensors(mapping, options)
        listed, lines = {name: Column(name, "DOUBLE", "micron") for name in sensors}, lines | sensors
    if target.schema == "ltpp":
        lines = {
            name.lower(): Line.model_validate({"column": name})
            for name in target.key
            if name not in MAY_BE_EMPTY
        } | lines

    block = Block(kind, target, options)
    labels = {column: line for line, column in LIMITS.items()}
    for name, line in (place | lines).items():
        column = own.get(name) or spread(target, listed[name])
        block.sources[column.name] = _source(mapping, column, line, f"[{kind}] {labels.get(name, name)}")
    _date_by_header(mapping, block)
    if lacking := [name for name in NEEDED.get(kind, []) if name not in block.sources]:
        mapping.refuse(f"[{kind}] needs {' and '.join(lacking)}")
    if target.long and not listed.keys() & lines.keys():
        mapping.refuse(f"[{kind}] needs {LONG_NEEDS[kind]}")
    return block


def _take_place(mapping: Mapping, kind: str, lines: dict[str, Line]) -> dict[str, Line]:
    """Take out the lines that say where a row lies, and return them under their columns' names.

    The block's own lines go before those at the top of the file.
    """
    if TABLES[kind].startswith("ltpp"):
        return {}
    top = {name: line for name in ("section_id", *LIMITS) if (line := getattr(mapping.document, name))}
    given = top | lines
    names_its_section = "section_id" in lines and "begin" not in lines and kind != "section"
    if kind in ROUTE_TABLES and given.keys() & {"begin", "end"} and not names_its_section:
        place = _limits(mapping, kind, given)
        if kind == "section" and "section_id" in given:
            place["name"] = given["section_id"]
        for name in ("section_id", *LIMITS):
            lines.pop(name, None)
        return place
    if "section_id" not in given:
        other_way = ", or route, begin and end" if kind in ROUTE_TABLES else ""
        mapping.refuse(f"[{kind}] needs section_id{other_way}")
    if kind == "section" and "route" in given:
        lines["route"] = given["route"]
    lines.pop("section_id", None)
    return {"section_id": given["section_id"]}


def _limits(mapping: Mapping, kind: str, given: dict[str, Line]) -> dict[str, Line]:
    needed = ["route", "begin", "length" if "length" in given else "end"]
    if lacking := [name for name in needed if name not in given]:
        mapping.refuse(f"[{kind}] needs {' and '.join(lacking)} to place its rows by milepoint")
    place = {column: given[name] for name, column in LIMITS.items() if name in given}
    ends = [name for name in ("begin", "end") if name in given]
    markers = {f"{name}_marker": marker for name in ends if (marker := given[name].marker)}
    if markers and len(markers) < len(ends):
        mapping.refuse(f"[{kind}] needs a marker on both begin and end, or on neither")
    if not markers and given.keys() >= {"end", "length"}:
        mapping.refuse(
            f"[{kind}] has both end and length, which only reference markers need",
            "Remove length. If the true length differs from the limits, give length_m under [section].",
        )
    return place | markers


def _attribute(mapping: Mapping, name: str) -> Column:
    if name in table_for("section").columns:
        mapping.refuse(f"[attribute] has {name}, which sections have already", "Move it to [section].")
    if not OWN_NAME.fullmatch(name) or name in ("attribute", "value", *PLACE_COLUMNS):
        mapping.refuse(f"[attribute] {name} needs another name, of letters, digits and underscores")
    return Column(name, "VARCHAR")


def _sensors(mapping: Mapping, options: DeflectionLines) -> dict[str, Line]:
    """A line for each sensor, named by its offset in centimetres."""
    scale, _ = mapping.conversion(options.offset_unit, "cm", "[deflection] offset_unit")
    sensors = {}
    for offset, line in options.offsets.items():
        if not re.fullmatch(r"-?\d+(\.\d+)?", offset):
            mapping.refuse(f"[deflection.offsets] has {offset!r}, which is not a distance from the plate")
        sensors[f"{float(offset) * scale:g}"] = line.model_copy(update={"unit": line.unit or options.unit})
    return sensors


def _date_by_header(mapping: Mapping, block: Block) -> None:
    """A block whose columns have years in their names is dated by them, unless it says otherwise."""
    yearly = any(source.is_yearly for source in block.sources.values())
    if yearly and block.kind not in DATES:
        mapping.refuse(f"[{block.kind}] has no date, so its columns cannot have {YEAR}")
    if yearly:
        dating = block.target.columns[DATES[block.kind]]
        block.sources.setdefault(dating.name, Source(dating, year_from="header"))
    elif any(source.year_from == "header" for source in block.sources.values()):
        mapping.refuse(f"[{block.kind}] takes its year from the header", f'Name a column as in "IRI_{YEAR}".')


def _source(mapping: Mapping, column: Column, line: Line, where: str) -> Source:
    if line.column and len(line.column) > 1 and column.type != "VARCHAR":
        mapping.refuse(f"{where} takes one column", "Combine several with sql.")
    if line.marker and column.name not in ("begin_m", "end_m"):
        mapping.refuse(f"{where} takes no marker", "Only begin and end do.")
    if line.year_from and column.type != "DATE" and column.name != "year":
        mapping.refuse(f"{where} is no date or year, so it cannot come from the {line.year_from}")
    source = Source(
        column,
        tuple(line.column or ()),
        line.sql or "",
        line.value,
        line.year_from,
        missing=tuple(line.missing),
    )
    if line.unit is not None:
        source = replace(source, conversion=mapping.conversion(line.unit, column.unit, where))
    elif column.unit in US_UNITS and column.name not in mapping.measures:
        mapping.refuse(
            f"{where} needs a unit", f"Add unit = one of {', '.join(unit_names.family(column.unit))}."
        )
    allowed = CHOICES.get(column.name, ())
    values = {text.strip().lower(): str(meaning) for text, meaning in line.values.items()}
    if values and column.type != "VARCHAR":
        mapping.refuse(f"{where} is not text, so it takes no values", "Use sql with a case expression.")
    if allowed:
        mapping.allow_only(values.values(), allowed, f"{where} values")
    return replace(source, choices=tuple(({word: word for word in allowed} | values).items()))
