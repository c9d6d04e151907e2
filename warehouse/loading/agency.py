"""Applying a mapping to sheets."""

import fnmatch
import logging
import re
from dataclasses import replace

import duckdb

from warehouse.attach import Connection
from warehouse.errors import PavecastError
from warehouse.loading import cells, extra, ltpp, unit_systems
from warehouse.loading.feeds import Column, Derived, Feed, Field, declared
from warehouse.loading.mapping import OPTIONAL, Block, Mapping, Source
from warehouse.loading.sheet import Sheet, cell
from warehouse.loading.spelling import Spelling
from warehouse.quoting import identifier, literal

log = logging.getLogger("pavecast")

ID_SEPARATOR = "_"


_FAULTING_READINGS = "from agency.survey where measure = 'faulting' limit 1"


def feeds(con: Connection, mapping: Mapping, spellings: dict[Sheet, Spelling]) -> list[Feed]:
    """A feed for each block and each sheet that has its columns."""
    known = con.execute("""
        select measure, unit, minimum, maximum, measure in (select measure from agency.measure)
        from core.measure""").fetchall()
    for name, unit, _, _, ours in known:
        # Agencies score faulting in many ways, so their own scale may take the place of the built-in one.
        if name == "faulting" and not ours and not con.execute(_FAULTING_READINGS).fetchone():
            continue
        if name in mapping.measures and not ours:
            mapping.refuse(
                f"{name} is built in", f"Remove [measure.{name}] and give the column's unit in [survey]."
            )
        if name in mapping.measures and mapping.measures[name].get("unit", "") != (unit or ""):
            mapping.refuse(
                f"{name} is already stored in {unit!r}",
                "Keep that unit, and give the column's own in [survey].",
            )
    blocks = mapping.blocks(
        {name: Column(name, "DOUBLE", unit or "", (low, high)) for name, unit, low, high, _ in known}
    )
    needs = {block: _needs(con, mapping, block) for block in blocks}
    lacks = {
        (sheet, block): [name for name in needs[block] if sheet.find(name) is None]
        for sheet in spellings
        for block in blocks
        if not block.files or any(_named(sheet, pattern) for pattern in block.files)
    }
    fits = [pair for pair, lacking in lacks.items() if not lacking]
    for (sheet, block), lacking in lacks.items():
        others = {name for other in blocks if other.kind != block.kind for name in needs[other]}
        shared = {
            name for key in block.target.key if key in block.sources for name in block.sources[key].columns
        }
        own = (
            set(needs[block])
            - others
            - (shared if block.kind != "treatment" else set(block.sources["section_id"].columns))
        )
        served = any(b.kind == block.kind and (s is sheet or b.kind == "section") for s, b in fits)
        if lacking and (block.files or (own - set(lacking) and not served)):
            raise PavecastError(
                f"{sheet.source} has no column {' or '.join(lacking)}, which [{block.kind}] of "
                f"{mapping.path} reads. Its columns are {', '.join(sheet.header[:40])}. "
                'Correct the name, or limit the block with files = "NAME".'
            )
    for block in blocks:
        if not any(block is fitting for _, fitting in fits):
            log.warning("No file has the columns of [%s]: %s.", block.kind, ", ".join(needs[block]))
    found = [_feed(con, mapping, sheet, block, spellings[sheet]) for sheet, block in fits]
    for feed in found:
        _require(feed, [other for other in found if other.sheet is feed.sheet and other is not feed])
        _check_units(feed, spellings[feed.sheet])
    return found


def declare_measures(con: Connection, mapping: Mapping) -> bool:
    """Store the mapping's own measures. Returns whether that changed anything."""
    names = list(declared("agency.measure").columns)
    stored = con.execute(f"select {', '.join(names)} from agency.measure").fetchall()
    rows = [(name, *(given.get(key) for key in names[1:])) for name, given in mapping.measures.items()]
    for row in (fresh := [row for row in rows if row not in stored]):
        values = ", ".join("null" if value is None else literal(value) for value in row)
        con.execute(f"insert or replace into agency.measure ({', '.join(names)}) values ({values})")
    return bool(fresh)


def _named(sheet: Sheet, pattern: str) -> bool:
    parts = [sheet.name, *sheet.source.replace("\\", "/").split("/")[-2:]]
    return any(part == pattern or fnmatch.fnmatchcase(part.lower(), pattern.lower()) for part in parts)


def _reads(con: Connection, mapping: Mapping, sql: str) -> list[str]:
    """The columns that an expression names."""
    try:
        duckdb.SQLExpression(sql)
    except duckdb.Error as error:
        mapping.refuse(f"{sql!r} is not one SQL expression", str(error).splitlines()[0])
    [(names,)] = con.execute(f"""
        select list(distinct value ->> '$[0]') from json_tree(json_serialize_sql({literal(f"select {sql}")}))
        where key = 'column_names'""").fetchall()
    return sorted(name for name in names or () if name.lower() != "current_date")


def _needs(con: Connection, mapping: Mapping, block: Block) -> list[str]:
    named = (
        _reads(con, mapping, source.sql) if source.sql else source.columns
        for source in block.sources.values()
    )
    return list(dict.fromkeys(name for names in named for name in names))


def _feed(con: Connection, mapping: Mapping, sheet: Sheet, block: Block, spelling: Spelling) -> Feed:
    feed = Feed(sheet, block.target, {}, units="from the mapping")
    for name, source in block.sources.items():
        positions = tuple(n for n in map(sheet.find, source.columns) if n is not None)
        if source.sql:
            derived, kind = _derive(con, mapping, sheet, source)
            feed.derived.append(derived)
            used = tuple(n for given in derived.inputs for n in given.positions)
            field = Field(source.column, derived.name, kind, f"{name} = {source.sql}", used)
        elif len(positions) > 1:
            parts = f" || '{ID_SEPARATOR}' || ".join(_id_part(sheet, n) for n in positions)
            field = Field(source.column, f"({parts})", "VARCHAR", " + ".join(source.columns), positions)
        elif positions:
            field = Field.at(sheet, positions[0], source.column)
        else:
            field = Field(source.column, literal(source.value), "VARCHAR", name)
        scale, shift = source.conversion
        field = replace(field, ltpp=name in ltpp.WIDTHS, width=ltpp.WIDTHS.get(name, 0))
        feed.fields[name] = replace(
            field,
            scale=scale,
            shift=shift,
            missing=source.missing,
            choices=source.choices,
            bare_years=True,
        )
    if block.kind == "treatment" and "work" not in feed.fields:
        work = Field(block.target.columns["work"], "'unspecified'", "VARCHAR", "work")
        feed.fields["work"] = replace(feed.fields.get("work_class", work), column=work.column)
    return feed


def _id_part(sheet: Sheet, position: int) -> str:
    """Milepost 2.50 in one file is 2.5 or 2,5 in the next."""
    text = cells.text(cell(position), sheet.types[position])
    short = f"rtrim(rtrim(replace({text}, ',', '.'), '0'), '.')"
    return f"""case when regexp_full_match({text}, '\\d+[.,]\\d+') then {short}
        when not regexp_full_match({text}, '(?i)nan|n/a|null|#.*!') then {text} end"""


def _derive(con: Connection, mapping: Mapping, sheet: Sheet, source: Source) -> tuple[Derived, str]:
    """Type an expression's inputs. Columns that hold numbers are numbers, unless it only works on text."""
    names = {
        name.lower(): n for name in _reads(con, mapping, source.sql) if (n := sheet.find(name)) is not None
    }
    numbers = {n: _number_type(sheet, n) for n in names.values()}
    typings = [
        {n: "DOUBLE" if kind else "VARCHAR" for n, kind in numbers.items()},
        {n: kind or "VARCHAR" for n, kind in numbers.items()},
        dict.fromkeys(numbers, "VARCHAR"),
    ]
    # An id made of text is the same whatever the file; a double would put `.0` into text and dates.
    order = (
        [2, 1]
        if source.column.name.endswith("_id")
        else [0, 1, 2]
        if source.column.type == "DOUBLE"
        else [1, 2]
    )
    errors = []
    for types in (typings[n] for n in order):
        types |= {n: "DATE" for n in types if cells.is_moment(sheet.types[n])}
        nulls = "".join(f", null::{types[n]} as {identifier(name)}" for name, n in names.items())
        try:
            # In a `where`, a sum or a window is refused: each row's value must come from that row.
            expression, row = f"({source.sql}\n)", f'select 1 as "#one"{nulls}'
            [kind] = con.sql(f"select {expression} from ({row}) where {expression} is null").types
        except duckdb.Error as error:
            errors.append(str(error).splitlines()[0])
            continue
        words = tuple(token for token in source.missing if isinstance(token, str))
        inputs = tuple(Field.at(sheet, n, Column(name, types[n]), missing=words) for name, n in names.items())
        return Derived(identifier(f"#{source.column.name} {source.sql}"), source.sql, inputs), str(kind)
    return mapping.refuse(f"{source.sql!r} does not work on {sheet.source}", errors[0])


def _number_type(sheet: Sheet, position: int) -> str | None:
    if sheet.types[position] != "VARCHAR":
        if not cells.is_number(sheet.types[position]):
            return None
        [(whole,)] = sheet.run(f"select bool_and({cell(position)} % 1 = 0) from {sheet.view}")
        return "DOUBLE" if whole is False else "BIGINT"
    texts = [text for text in sheet.sample[position] if text.lower() not in cells.NO_VALUE]
    numbers = [text for text in texts if re.fullmatch(rf"{extra.NUMBER}|[1-9][\d.,\s]+", text)]
    # A stray word among numbers is a bad cell, not a reason to take them all for text.
    if 2 * len(numbers) < len(texts):
        return None
    return "BIGINT" if numbers and all(text.lstrip("-+").isdigit() for text in numbers) else "DOUBLE"


def _require(feed: Feed, others: list[Feed]) -> None:
    """Say which rows have something for this table, and what those must not lack."""
    target, fields = feed.target, feed.fields
    feed.required = [name for name in target.key if name in fields and name not in OPTIONAL[1:]]
    if target.long:
        feed.needs_any = [name for name in fields if name in target.spread]
    elif target.name in ("agency.treatment", "agency.traffic"):
        # On a sheet of yearly surveys, most rows tell of no work.
        elsewhere = {n for other in others for field in other.fields.values() for n in field.positions}
        own = [
            name
            for name, field in fields.items()
            if set(field.positions) - elsewhere and name != "section_id"
        ]
        feed.needs_any = own or [
            name for name, field in fields.items() if field.positions and name not in target.key
        ]


def _check_units(feed: Feed, spelling: Spelling) -> None:
    """Refuse a unit that the values belie, such as rut depths of 0.2 said to be millimetres."""
    names = [
        name
        for name, field in feed.fields.items()
        if unit_systems.is_decisive(name) and field.raw in map(cell, field.positions)
    ]
    for name, median in (unit_systems.medians(feed, names, spelling) if names else {}).items():
        field = feed.fields[name]
        stored = None if median is None else median * field.scale + field.shift
        if unit_systems.verdict(name, stored) == "us" or (
            field.scale > 20 and unit_systems.verdict(name, median) == "metric"
        ):
            raise PavecastError(
                f"{feed.sheet.source}: in the unit that the mapping gives, {field.label} has a median of "
                f"{stored:g} {field.column.unit}, which no road has. Correct the unit of {name}."
            )


def refuse_clashes_with_ltpp(con: Connection) -> None:
    """The views join on section_id and measure alone, so a shared name would blend two things."""
    if con.execute("""
        from agency.measure where measure = 'faulting'
            and exists (from ltpp.analysis_dis_jpcc where avg_wheelpath_fault is not null)""").fetchone():
        raise PavecastError(
            "faulting names both LTPP's measure and one of yours. Nothing was loaded. "
            "Rename yours in the mapping, or use a warehouse of its own."
        )
    query = "from core.agency_section semi join core.ltpp_section using (section_id) limit 1"
    if shared := con.execute(query).fetchone():
        raise PavecastError(
            f"{shared[0]} names both an LTPP section and one of yours. Nothing was loaded. "
            "Give yours a prefix in the mapping, or use a warehouse of their own."
        )
