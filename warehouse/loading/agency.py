"""Applying a mapping to sheets."""

import fnmatch
import logging
from dataclasses import replace

from warehouse.attach import Connection, first_row
from warehouse.errors import PavecastError
from warehouse.loading import cells, expressions, ltpp, plausibility, work_names, years
from warehouse.loading.blocks import MAY_BE_EMPTY, PLACE_COLUMNS, YEAR, Block, Source, Targets, blocks
from warehouse.loading.feeds import Column, Feed, Field, declared
from warehouse.loading.mapping import Mapping
from warehouse.loading.sheet import Sheet, cell
from warehouse.loading.spelling import Spelling
from warehouse.quoting import literal

log = logging.getLogger("pavecast")

ID_SEPARATOR = "_"
_FAULTING_READINGS = """
    select 1 from agency.survey where measure = 'faulting'
    union all select 1 from agency.route_survey where measure = 'faulting' limit 1"""


def feeds(
    con: Connection, mapping: Mapping, spellings: dict[Sheet, Spelling], targets: Targets
) -> list[Feed]:
    """A feed for each block and each sheet that has its columns."""
    _refuse_redefined_measures(con, mapping)
    fits = _fits(con, mapping, blocks(mapping, known_measures(con), targets), list(spellings))
    found = [_feed(con, mapping, sheet, block) for sheet, block in fits]
    for sheet, spelling in spellings.items():
        ours = [feed for feed in found if feed.sheet is sheet]
        for feed in ours:
            others = [other for other in ours if other is not feed]
            _require(feed, others)
            _date_by_survey(feed, others)
            if "treatment_date" in feed.fields:
                work_names.classify(con, feed, spelling)
        plausibility.refuse_belied_units(ours, spelling)
    return found


def known_measures(con: Connection) -> dict[str, Column]:
    known = con.execute("select measure, unit, minimum, maximum from core.measure").fetchall()
    return {name: Column(name, "DOUBLE", unit or "", (low, high)) for name, unit, low, high in known}


def _refuse_redefined_measures(con: Connection, mapping: Mapping) -> None:
    for name, unit, built_in in con.execute("select measure, unit, built_in from core.measure").fetchall():
        # Agencies score faulting in many ways, so their own scale may take the place of the built-in one.
        free = name == "faulting" and built_in and not first_row(con, _FAULTING_READINGS)
        if name not in mapping.measures or free:
            continue
        if built_in:
            mapping.refuse(
                f"{name} is built in",
                f"Remove [measure.{name}] and give the column's unit in [survey]. "
                "Only resurfacing_step, with its unit, may stay.",
            )
        if (mapping.measures[name].unit or "") != (unit or ""):
            mapping.refuse(
                f"{name} is already stored in {unit!r}",
                "Keep that unit, and give the column's own in [survey].",
            )


def _fits(
    con: Connection, mapping: Mapping, given: list[Block], sheets: list[Sheet]
) -> list[tuple[Sheet, Block]]:
    """Each sheet with each block whose columns it has. A sheet that has only some of them is refused."""
    fits, used = [], set()
    needs = {block: _needs(con, mapping, block) for block in given}
    misfits = []
    for sheet in sheets:
        for block in given:
            if block.options.files and not any(_named(sheet, pattern) for pattern in block.options.files):
                continue
            for yearly in years.by_header(block, sheet):
                wanted = needs[block] if yearly is block else _needs(con, mapping, yearly)
                if lacking := [name for name in wanted if sheet.find(name) is None]:
                    misfits.append((sheet, yearly, wanted, lacking))
                else:
                    fits.append((sheet, yearly))
                    used.add(block)
    for sheet, block, wanted, lacking in misfits:
        shared = {name for other in given if other.kind != block.kind for name in needs[other]}
        keys = PLACE_COLUMNS if block.kind == "treatment" else block.target.key
        shared |= {name for key in keys if key in block.sources for name in block.sources[key].columns}
        served = any(b.kind == block.kind and (s is sheet or b.kind in ("section", "line")) for s, b in fits)
        one_year_short = block not in given
        if block.options.files or one_year_short or (set(wanted) - shared - set(lacking) and not served):
            raise PavecastError(
                f"{sheet.source} has no column {' or '.join(lacking)}, which [{block.kind}] of "
                f"{mapping.path} reads. Its columns are {', '.join(sheet.header[:40])}. "
                'Correct the name, or limit the block with files = "NAME".'
            )
    for block in given:
        if block not in used:
            log.warning("No file has the columns of [%s]: %s.", block.kind, ", ".join(needs[block]))
    return fits


def declare_measures(con: Connection, mapping: Mapping) -> bool:
    """Store the mapping's own measures. Returns whether that changed anything."""
    names = list(declared("agency.measure").columns)
    stored = con.execute(f"select {', '.join(names)} from agency.measure").fetchall()
    rows = [(name, *(getattr(given, key) for key in names[1:])) for name, given in mapping.measures.items()]
    for row in (fresh := [row for row in rows if row not in stored]):
        values = ", ".join("null" if value is None else literal(value) for value in row)
        con.execute(f"insert or replace into agency.measure ({', '.join(names)}) values ({values})")
    return bool(fresh)


def _named(sheet: Sheet, pattern: str) -> bool:
    parts = [sheet.name, *sheet.source.replace("\\", "/").split("/")[-2:]]
    return any(part == pattern or fnmatch.fnmatchcase(part.lower(), pattern.lower()) for part in parts)


def _needs(con: Connection, mapping: Mapping, block: Block) -> list[str]:
    """The columns that a block reads."""
    names = [name for source in block.sources.values() for name in source.columns]
    for sql in filter(None, [*(source.sql for source in block.sources.values()), block.options.where]):
        # The braces are no SQL, so a stand-in takes their place while the expression is parsed.
        read = expressions.columns_read(con, mapping, sql.replace(YEAR, "_any_year_"))
        names += [name.replace("_any_year_", YEAR) for name in read]
    return list(dict.fromkeys(names))


def _feed(con: Connection, mapping: Mapping, sheet: Sheet, block: Block) -> Feed:
    feed = Feed(sheet, block.target, {}, units="from the mapping")
    feed.exact_ids, feed.repeats = mapping.document.exact_ids, block.options.repeats
    feed.carried_forward = getattr(block.options, "carried_forward", False)
    when = ""
    if where := block.options.where:
        condition, kind = expressions.derive(
            con, mapping, sheet, Source(Column("where", "BOOLEAN"), sql=where)
        )
        if kind != "BOOLEAN":
            mapping.refuse(
                f"[{block.kind}] where must be true or false", 'Write it as in where = "LANE = 1".'
            )
        feed.derived.append(condition)
        when = condition.name
    for name, source in block.sources.items():
        positions = tuple(n for n in map(sheet.find, source.columns) if n is not None)
        if source.sql:
            derived, kind = expressions.derive(con, mapping, sheet, source, when)
            feed.derived.append(derived)
            used = tuple(n for given in derived.inputs for n in given.positions)
            field = Field(source.column, derived.name, kind, f"{name} = {source.sql}", used)
        elif len(positions) > 1:
            parts = f" || '{ID_SEPARATOR}' || ".join(_id_part(sheet, n) for n in positions)
            field = Field(source.column, f"({parts})", "VARCHAR", " + ".join(source.columns), positions)
        elif positions:
            field = Field.at(sheet, positions[0], source.column)
        else:
            value = years.of_name(sheet) if source.year_from else source.value
            field = Field(source.column, literal(value), "VARCHAR", name)
        scale, shift = source.conversion
        field = replace(field, ltpp=name in ltpp.WIDTHS, width=ltpp.WIDTHS.get(name, 0))
        feed.fields[name] = replace(
            field,
            scale=scale,
            shift=shift,
            missing=source.missing,
            choices=source.choices,
            bare_years=True,
            when=when,
        )
    return feed


def _id_part(sheet: Sheet, position: int) -> str:
    """Milepost 2.50 in one file is 2.5 or 2,5 in the next."""
    text = cells.text(cell(position), sheet.types[position])
    short = f"rtrim(rtrim(replace({text}, ',', '.'), '0'), '.')"
    return f"""case when regexp_full_match({text}, '\\d+[.,]\\d+') then {short}
        when not regexp_full_match({text}, '(?i)nan|n/a|null|#.*!') then {text} end"""


def _require(feed: Feed, others: list[Feed]) -> None:
    """Say which rows have something for this table, and what those must not lack."""
    target, fields = feed.target, feed.fields
    feed.required = [name for name in target.key if name in fields and name not in MAY_BE_EMPTY]
    if target.long:
        feed.needs_any = [name for name in fields if name in target.spread]
    elif target.table.endswith(("treatment", "traffic")):
        # On a sheet of yearly surveys, most rows tell of no work.
        elsewhere = {n for other in others for field in other.fields.values() for n in field.positions}
        own = [
            name
            for name, field in fields.items()
            if set(field.positions) - elsewhere and name not in PLACE_COLUMNS
        ]
        feed.needs_any = own or [
            name for name, field in fields.items() if field.positions and name not in target.key
        ]
    elif "geometry" in fields:
        feed.needs_any = ["geometry"]
    if not feed.needs_any and any(field.when for field in fields.values()):
        feed.needs_any = list(fields)


def _date_by_survey(feed: Feed, others: list[Feed]) -> None:
    """What a survey's row says of the road held in the year of that survey."""
    dates = {other.fields["survey_date"] for other in others if "survey_date" in other.fields}
    if feed.target.table.endswith(("section", "attribute")) and "year" not in feed.fields and len(dates) == 1:
        feed.dated_by = dates.pop()
