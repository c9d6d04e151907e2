"""Which sections the report lists, in what order, and the measure that rates them."""

from typing import Any

from modeling.report.source import Source
from warehouse.quoting import literal

Row = dict[str, Any]

# LTPP's asphalt and concrete sections all fit. A larger network is listed worst first, up to here.
LISTED = 2600
# Forecasts reach this many years.
NEVER = 50


def headline(source: Source) -> str | None:
    """The federal overall rating where at least half of the rated sections have one, else the commonest measure."""
    found = source.records(
        source.snapshot.sql("""
        select measure from results.condition group by measure
        order by count(*) * if(measure = 'overall', 2, 1) desc, measure != 'iri', measure limit 1""")
    )
    return found[0]["measure"] if found else None


def rated(source: Source) -> str:
    """A table of every section, with its latest readings in metric units, its rating and its remaining life."""
    sections = source.snapshot.sql(f"""
        with readings as (
            select section_id, map(list(measure), list(value)) as readings, year(max(survey_date)) as survey_year
            from (
                select section_id, measure, arg_max(value, survey_date) as value, max(survey_date) as survey_date
                from core.survey group by all
            )
            group by section_id
        ),
        ratings as (
            select section_id,
                any_value(rating) filter (measure = {literal(headline(source))}) as rating,
                any_value(survey_date) filter (measure = {literal(headline(source))}) as rated_date,
                count(*) filter (rating = 'Poor' and measure != 'overall') as poor_measures,
                max(t.sign * (value - t.poor) / abs(nullif(t.poor, 0))) as excess
            from results.condition left join results.threshold as t using (measure)
            group by section_id
        )
        select section_id, site_id, state, functional_class, latitude, longitude, readings, survey_year,
            coalesce(rating, 'Not rated') as rating, rated_date, poor_measures, excess
        from core.section
        left join readings using (section_id)
        left join ratings using (section_id)
        semi join chosen_section using (section_id)""")
    lives = "select * exclude (measures, origin_date, monitored) from results.remaining_life"
    return source.keep("report_section", f"from ({sections}) left join ({lives}) using (section_id)")


def listed(source: Source) -> list[Row]:
    """Among sections that fail as soon, those with stored drivers come first: a forecast stores the worst."""
    table = source.keep(
        "report_listed",
        f"""
        select *, row_number() over (
            order by base_date is null, years, section_id not in (select section_id from results.explanation),
                poor_measures desc, years_upper, excess desc, section_id
        ) as place
        from {rated(source)} where readings is not null
        order by place limit {LISTED}""",
    )
    rows = source.records(f"from {table} order by place")
    return [row | {"readings": dict(row["readings"])} for row in rows]


def life(row: Row) -> str:
    return _years(row["years"])


def life_range(row: Row) -> str:
    return " to ".join(dict.fromkeys(_years(row[end]) for end in ("years_lower", "years_upper")))


def _years(years: float | None) -> str:
    """Beyond twenty years a forecast says little, so no figure is given."""
    return "over 20" if years is None or years > 20 else f"{years:.1f}".removesuffix(".0")
