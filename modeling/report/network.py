"""The first part: the network's condition, its outlook, and the sections that fail first."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from modeling.report import listing, places, style
from modeling.report.blocks import Block, Chart, Notes, Part, Roster, Tile, Tiles
from modeling.report.source import Source
from modeling.report.style import INK, RATING_COLOURS, axis, layout

_CLASSES = ("Good", "Fair", "Poor")


def part(source: Source) -> Part | None:
    rows = listing.listed(source)
    if not rows:
        return None
    measure, rated = listing.headline(source), listing.rated(source)
    by = "the federal rule" if measure == "overall" else source.title(measure or "")
    shares = source.frame("from results.share order by year")
    outlooks = {name: shares[shares["measure"] == name] for name in ["overall", *source.measures]}
    outlooks = {name: years for name, years in outlooks.items() if len(years)}
    counts = source.frame(f"""
        select rating, count(*) as sections, year(min(rated_date)) as first, year(max(rated_date)) as last
        from {rated} where rating != 'Not rated' group by all""").set_index("rating")

    summary, tiles = "", []
    if outlooks:
        main = measure if measure in outlooks else next(iter(outlooks))
        summary, tiles = _outlook(source, main, outlooks[main])
    elif len(counts):
        total = counts["sections"].sum()
        summary = f"Of {total:,} sections rated by {by}, {counts['sections'].get('Poor', 0):,} were Poor at their latest survey."
        tiles = [
            Tile(f"{counts['sections'].get(name, 0) / total:.0%}", f"of sections {name}", name)
            for name in _CLASSES
        ]

    blocks: list[Block | None] = [Tiles(tiles) if tiles else None, _cautions(source)]
    caption = "No measure has limits, so no section is rated."
    if len(counts):
        caption = f"Rated by {by} at each section's latest survey, {style.span(counts['first'].min(), counts['last'].max())}."
    blocks.append(places.chart(source, rated, caption))
    for place, (name, years) in enumerate(outlooks.items()):
        blocks.append(_shares(source, name, years, wide=place == 0 and len(outlooks) % 2 == 1))
    blocks.append(_roster(source, rows))
    return Part("network", "The network", summary, [block for block in blocks if block])


def _outlook(source: Source, measure: str, years: pd.DataFrame) -> tuple[str, list[Tile]]:
    now, then = years.iloc[0], years.iloc[-1]
    length = years.filter(regex="^lane_").iloc[0, 0]
    by = "under the federal rule" if measure == "overall" else f"by {source.title(measure)}"
    summary = (
        f"In {now['year']}, an expected {now['poor']:.0%} of {'lane length' if pd.notna(length) else 'sections'} is "
        f"Poor {by}. If no work is done, that becomes {then['poor']:.0%} by {then['year']}. "
        f"This covers {now['sections']:,} sections"
    )
    summary += f" of {style.amount(length, 'lane-' + source.scale('km').name)}" if pd.notna(length) else ""
    if left_out := now["sections_left_out"]:
        [outlook] = source.records("from results.outlook")
        summary += (
            f", and leaves out {left_out:,} not surveyed since {now['year'] - outlook['max_gap_years'] - 1}"
        )
    shown = [name for name in _CLASSES if pd.notna(now[name.lower()])]
    tiles = [Tile(f"{now[name.lower()]:.0%}", f"{name} in {now['year']}", name) for name in shown]
    tiles.append(Tile(f"{then['poor']:.0%}", f"Poor in {then['year']}, with no work", "Poor"))
    return f"{summary}.", tiles


def _cautions(source: Source) -> Notes | None:
    runs = source.records("""
        select target, forecast.run_id is null as missing,
            forecast.started_at < (select max(loaded_at) from meta.load) as stale
        from results.chosen_run
        semi join core.measure on target = measure
        left join results.forecast_run as forecast using (target)
        order by target""")
    notes = [
        f"{source.title(run['target'])} {'is not forecast yet' if run['missing'] else 'was forecast before the latest load'}. "
        f"Run pavecast forecast {run['target']}, then write the report again."
        for run in runs
        if run["missing"] or run["stale"]
    ]
    if not runs:
        notes.append(
            "Nothing is forecast yet. Run pavecast train and pavecast forecast, then write the report again."
        )
    return Notes(notes) if notes else None


def _shares(source: Source, measure: str, years: pd.DataFrame, wide: bool) -> Chart:
    traces = []
    for name in reversed(_CLASSES):
        percents = 100 * years[name.lower()]
        if percents.notna().any():
            writing = {
                "text": [f"{percent:.0f}" * (percent >= 6) for percent in percents],
                "textposition": "inside",
                "insidetextanchor": "middle",
                "textangle": 0,
                "textfont": {"size": 10, "color": "#fff" if name == "Poor" else INK},
                "hovertemplate": "%{x}: %{y:.1f}%",
                "legendrank": _CLASSES.index(name) + 1,
            }
            traces.append(style.bars(years["year"], percents, name, RATING_COLOURS[name], **writing))
    if measure == "overall":
        title, caption = (
            "Overall rating",
            "Good needs IRI, rutting and cracking all Good. Poor needs two Poor.",
        )
    else:
        limits, unit = source.measures[measure], source.unit(measure)
        better, worse = ("over", "under") if limits.falls_with_wear else ("under", "over")
        title, caption = source.title(measure), f"Poor is {worse} {style.amount(limits.poor, unit)}."
        if pd.notna(limits.good):
            caption = f"Good is {better} {style.amount(limits.good, unit)}. {caption}"
    x = axis("Year", tickformat="d", showgrid=False, dtick=2)
    look = layout(x, axis("Expected share", "%", range=[0, 100]), 250, barmode="stack", bargap=0.12)
    return Chart(f"network/shares/{measure}", f"{title} with no work", caption, traces, look, wide)


def _roster(source: Source, rows: list[dict[str, Any]]) -> Roster:
    columns = {header: cells for header, cells in _columns(source, rows) if any(shown for shown, _ in cells)}
    [(total,)] = source.frame(f"select count(*) from {listing.rated(source)}").to_numpy()
    caption = "Pick a section to open it below."
    if total > len(rows):
        caption = f"The first {len(rows):,} of {total:,}. {caption}"
    if "Years to Poor" in columns:
        base = next(row["base_date"] for row in rows if row["base_date"])
        caption += f" Years run from {base:%B %Y} until the first measure turns Poor; the range is 90%."
    title = "The sections that fail first" if "Years to Poor" in columns else "The sections, worst first"
    return Roster(title, caption, list(columns), [list(row) for row in zip(*columns.values(), strict=True)])


def _columns(source: Source, rows: list[dict[str, Any]]) -> Iterator[tuple[str, list[tuple[str, Any]]]]:
    def text(key: str) -> list[tuple[str, Any]]:
        return [(str(row[key] or ""), row[key]) for row in rows]

    yield "Section", text("section_id")
    yield ("State", text("state")) if any(row["state"] for row in rows) else ("Site", text("site_id"))
    yield "Surveyed", text("survey_year")
    yield (
        "Rating",
        [
            (row["rating"], _CLASSES.index(row["rating"])) if row["rating"] in _CLASSES else ("", None)
            for row in rows
        ],
    )
    for measure in source.measures:
        factor = source.scale_of(measure).factor
        values = [row["readings"][measure] * factor if measure in row["readings"] else None for row in rows]
        largest = max((abs(value) for value in values if value), default=0)
        decimals = 0 if largest >= 70 else 1 if largest >= 15 else 2
        cells = [
            ("" if value is None else f"{value:.{decimals}f}", value and round(value, 3)) for value in values
        ]
        yield style.with_unit(source.title(measure), source.unit(measure)), cells
    for header, spell, key in (
        ("Years to Poor", listing.life, "years"),
        ("Range", listing.life_range, "years_lower"),
    ):
        yield (
            header,
            [
                (spell(row), listing.NEVER if row[key] is None else row[key])
                if row["base_date"]
                else ("", None)
                for row in rows
            ],
        )
    yield "First to fail", [(source.title(name), key) for name, key in text("governing_measure")]
