"""The list of sections: which are on it, in what order, and the measure that rates them."""

from collections.abc import Iterator
from typing import Any

from modeling.report import style
from modeling.report.blocks import Roster
from modeling.report.source import Row, Source
from modeling.report.style import CLASSES
from warehouse.quoting import literal

# All of LTPP fits. A larger network is listed worst first, up to here.
LISTED = 2600
# Beyond this many years a forecast says little, so no figure is given.
FAR_OFF = 20

_SECTIONS = """
    with latest as (
        select section_id, measure, arg_max(value, survey_date) as value, max(survey_date) as survey_date
        from core.survey group by all
    ),
    readings as (
        select section_id, map(list(measure), list(value)) as readings, year(max(survey_date)) as survey_year
        from latest group by section_id
    ),
    ratings as (
        select section_id,
            any_value(rating) filter (measure = {headline}) as rating,
            any_value(survey_date) filter (measure = {headline}) as rated_date,
            count(*) filter (rating = 'Poor' and measure != 'overall') as poor_measures,
            max(t.sign * (value - t.poor) / abs(nullif(t.poor, 0))) as excess
        from results.condition left join results.threshold as t using (measure)
        group by section_id
    )
    select section_id, site_id, state, functional_class, latitude, longitude, readings, survey_year,
        coalesce(rating, 'Not rated') as rating, rated_date, poor_measures, excess
    from core.section
    left join readings using (section_id)
    left join ratings using (section_id)"""


def headline(source: Source) -> str | None:
    """The federal rule if it rates half as many sections as any measure does, else a forecast measure."""
    query = """
        select measure from results.condition group by measure
        order by measure = 'overall' and 2 * count(*) >= max(count(*)) over () desc,
            measure not in (select target from results.forecast_run), count(*) desc, measure != 'iri', measure
        limit 1"""
    found = source.records(source.snapshot.sql(query))
    return found[0]["measure"] if found else None


def rated(source: Source) -> str:
    """A table of every section, with its latest readings in metric units, its rating and its life."""
    sections = source.snapshot.sql(_SECTIONS).replace("{headline}", literal(headline(source) or ""))
    lives = """select section_id, base_date, years, years_lower, years_upper, governing_measure
        from results.remaining_life"""
    return source.keep("report_section", f"from ({sections}) left join ({lives}) using (section_id)")


def listed(source: Source) -> list[Row]:
    """Among sections that fail as soon, those with stored drivers come first: a forecast stores the worst."""
    order = """base_date is null, years, section_id not in (select section_id from results.explanation),
        poor_measures desc, years_upper, excess desc, section_id"""
    query = f"from {rated(source)} where readings is not null order by {order} limit {LISTED}"
    rows = source.records(f"from {source.keep('report_listed', query)}")
    return [row | {"readings": dict(row["readings"])} for row in rows]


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
