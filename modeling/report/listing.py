"""The list of sections: which are on it, in what order, and the measure that rates them."""

from collections.abc import Iterator
from typing import Any

from modeling.report import style
from modeling.report.blocks import Roster
from modeling.report.source import Row, Source
from modeling.report.style import CLASSES
from warehouse.attach import first_row
from warehouse.quoting import literal

# All of LTPP fits. A larger network is listed worst first, up to here.
LISTED = 2600
# Beyond this many years a forecast says little, so no figure is given.
FAR_OFF = 20
# The temporary table of the listed sections.
TABLE = "report_listed"
OF_THE_OUTLOOK = "run_id in (select run_id from results.outlook_run)"


def headline(source: Source) -> str | None:
    """The federal rule if it rates half as many sections as any measure does, else a forecast measure."""
    query = f"""
        select measure from (select unnest(map_keys(ratings)) as measure from {_summaries(source)}) group by measure
        order by measure = 'overall' and 2 * count(*) >= max(count(*)) over () desc,
            measure not in (select target from results.chosen_run), count(*) desc, measure != 'iri', measure
        limit 1"""
    found = first_row(source.con, query)
    return found[0] if found else None


def rated(source: Source) -> str:
    """A table of every section, with its latest readings in metric units, its rating and its life."""

    def query() -> str:
        measure = literal(headline(source) or "")
        return f"""select *, coalesce(ratings[{measure}], 'Not rated') as rating, rated_dates[{measure}] as rated_date
            from {_summaries(source)}"""

    return source.keep("report_section", query)


def listed(source: Source) -> list[Row]:
    """Among sections that fail as soon, those with stored drivers come first: the outlook stores the worst."""
    explained = f"select section_id from results.importance where {OF_THE_OUTLOOK}"
    order = f"""base_date is null, years, section_id not in ({explained}),
        poor_measures desc, years_upper, excess desc, section_id"""
    query = f"""select * exclude (ratings, rated_dates), null as group_name from {rated(source)}
        where readings is not null order by {order} limit {LISTED}"""
    rows = source.records(f"from {source.keep(TABLE, lambda: query)}")
    return [row | {"readings": dict(row["readings"])} for row in rows]


def _summaries(source: Source) -> str:
    return source.keep("report_summary", lambda: source.snapshot.sql_of("results.section_summary"))


def roster(source: Source, rows: list[Row]) -> Roster:
    columns = {header: cells for header, cells in _columns(source, rows) if any(shown for shown, _ in cells)}
    title, caption = "The sections, worst first", "Pick a section to open it below."
    if len(rows) == LISTED:
        [(total,)] = source.frame(f"select count(*) from {rated(source)}").to_numpy()
        caption = f"The first {LISTED:,} of {total:,}. {caption}"
    if base := rows[0]["base_date"]:
        title = "The sections that fail first"
        caption += f" Life runs from {base:%B %Y} until any measure turns Poor."
    return Roster(title, caption, list(columns), [list(row) for row in zip(*columns.values(), strict=True)])


def life(row: Row, end: str = "years") -> str:
    years = row[end]
    return f"over {FAR_OFF}" if years is None or years > FAR_OFF else f"{years:.1f}".removesuffix(".0")


def life_range(row: Row) -> str:
    return " to ".join(dict.fromkeys([life(row, "years_lower"), life(row, "years_upper")]))


def _columns(source: Source, rows: list[Row]) -> Iterator[tuple[str, list[tuple[str, Any]]]]:
    """Each cell is what to show and what to sort by."""

    def text(key: str) -> list[tuple[str, Any]]:
        return [(str(row[key] or ""), row[key]) for row in rows]

    yield "Section", text("section_id")
    yield ("State", text("state")) if any(row["state"] for row in rows) else ("Site", text("site_id"))
    for header, spell, key in (("Life (years)", life, "years"), ("90% range", life_range, "years_lower")):
        lives = [(spell(row), 1000 if row[key] is None else row[key]) for row in rows]
        yield (
            header,
            [cell if row["base_date"] else ("", None) for row, cell in zip(rows, lives, strict=True)],
        )
    yield "Fails by", [(source.title(name), key) for name, key in text("governing_measure")]
    yield "Surveyed", text("survey_year")
    order = {name: str(place) for place, name in enumerate(reversed(CLASSES))}
    yield "Rating", [(name, order[name]) if name in order else ("", None) for name, _ in text("rating")]
    for measure in source.measures:
        scale, stored = source.scale_of(measure), [row["readings"].get(measure) for row in rows]
        values = [
            None if value is None else round(value * scale.factor + scale.offset, 3) for value in stored
        ]
        decimals = min(style.decimals(max(filter(None, values), default=1) / 2), 2)
        cells = [("" if value is None else f"{value:.{decimals}f}", value) for value in values]
        yield style.with_unit(source.title(measure), scale.name), cells
