"""The first part: the network's condition, its outlook, and the sections that fail first."""

import pandas as pd

from modeling.report import listing, places, style
from modeling.report.blocks import Block, Chart, Notes, Part, Tile, Tiles
from modeling.report.source import Source
from modeling.report.style import CLASSES, INK, RATING_COLOURS, amount, axis, layout


def part(source: Source) -> Part | None:
    rows = listing.listed(source)
    if not rows:
        return None
    measure, rated = listing.headline(source), listing.rated(source)
    shares = source.frame("from results.share order by year")
    outlooks = {name: shares[shares["measure"] == name] for name in ["overall", *source.measures]}
    outlooks = {name: years for name, years in outlooks.items() if len(years)}
    counts = source.frame(f"""
        select rating, count(*) as sections, year(min(rated_date)) as first, year(max(rated_date)) as last
        from {rated} where rating != 'Not rated' group by all""").set_index("rating")

    tiles: list[Tile] = []
    summary, caption = "", "No measure has limits, so no section is rated."
    if measure:
        years = style.span([counts["first"].min(), counts["last"].max()])
        caption = (
            f"Rated {_by(source, measure)} at each section's latest survey, {years}, unless repaired since."
        )
        caption += " Concrete has no overall rating." * (measure == "overall")
        summary, tiles = _as_surveyed(source, measure, counts["sections"].reindex(CLASSES, fill_value=0))
    if outlooks:
        main = measure if measure and measure in outlooks else next(iter(outlooks))
        summary, tiles = _outlook(source, main, outlooks[main])

    blocks: list[Block | None] = [Tiles(tiles) if tiles else None, _cautions(source)]
    blocks.append(places.chart(source, rated, caption))
    for place, (name, rows_of_years) in enumerate(outlooks.items()):
        blocks.append(_shares(source, name, rows_of_years, wide=place == 0 and len(outlooks) % 2 == 1))
    blocks.append(listing.roster(source, rows))
    return Part("network", "The network", summary, [block for block in blocks if block])


def _by(source: Source, measure: str) -> str:
    return "by the federal rule" if measure == "overall" else f"by {source.words(measure)}"


def _as_surveyed(source: Source, measure: str, counts: pd.Series) -> tuple[str, list[Tile]]:
    summary = (
        f"Of {counts.sum():,} sections rated {_by(source, measure)}, {counts['Poor']:,} were Poor at their "
        "latest survey."
    )
    shares = (counts / counts.sum()).rename(str.lower).to_frame().T
    tiles = [Tile(f"{shown.iloc[0]:.0f}%", f"of them {name}", name) for name, shown in _whole(shares).items()]
    return summary, tiles


def _outlook(source: Source, measure: str, years: pd.DataFrame) -> tuple[str, list[Tile]]:
    now, then = years.iloc[0], years.iloc[-1]
    length, whole, covered = years.filter(regex="^lane_").iloc[0, 0], "sections", ""
    if pd.notna(length):
        whole, covered = "lane length", f" ({amount(length, 'lane-' + source.scale('km').name)})"
    if left_out := now["sections_left_out"]:
        [outlook] = source.records("from results.outlook")
        covered += (
            f" and leaves out {left_out:,} last surveyed before {now['year'] - outlook['max_gap_years']}"
        )
    summary = (
        f"In {now['year']}, an expected {now['poor']:.0%} of {whole} is Poor {_by(source, measure)}. "
        f"If no work is done, that becomes {then['poor']:.0%} by {then['year']}. "
        f"This covers {now['sections']:,} sections{covered}."
    )
    tiles = [
        Tile(f"{shown.iloc[0]:.0f}%", f"{name} in {now['year']}", name)
        for name, shown in _whole(years).items()
    ]
    return summary, [*tiles, Tile(f"{then['poor']:.0%}", f"Poor in {then['year']}, with no work", "Poor")]


def _whole(years: pd.DataFrame) -> dict[str, pd.Series]:
    """Whole percents that add up to 100. A measure with only a Poor limit has no Good."""
    good, poor = (100 * years["good"]).round(), (100 * years["poor"]).round()
    found = {"Good": good, "Fair": (100 - good.fillna(0) - poor).clip(lower=0), "Poor": poor}
    return {name: percents for name, percents in found.items() if percents.notna().any()}


def _cautions(source: Source) -> Notes | None:
    runs = source.records("""
        select target, case
            when forecast.run_id is null then 'is not forecast yet'
            when forecast.started_at < (select max(loaded_at) from meta.load) then 'has newer data'
            when forecast.parent_run_id != chosen.run_id then 'was not forecast with its chosen model'
        end as fault
        from results.chosen_run as chosen
        semi join core.measure on target = measure
        left join results.forecast_run as forecast using (target)
        order by target""")
    notes = [
        f"{source.title(run['target'])} {run['fault']}. Run “pavecast forecast {run['target']}”."
        for run in runs
        if run["fault"]
    ]
    if not runs:
        notes.append("Nothing is forecast yet. Run “pavecast train” and “pavecast forecast” on a measure.")
    return Notes(notes) if notes else None


def _shares(source: Source, measure: str, years: pd.DataFrame, wide: bool) -> Chart:
    traces = []
    for name, shown in reversed(_whole(years).items()):
        writing = {
            "text": [f"{percent:.0f}" for percent in shown],
            "textposition": "inside",
            "insidetextanchor": "middle",
            "textangle": 0,
            "textfont": {"size": 10, "color": "#fff" if name == "Poor" else INK},
            "hovertemplate": "%{x}: %{y:.1f}%",
            "legendrank": CLASSES.index(name) + 1,
        }
        traces.append(
            style.bars(years["year"], 100 * years[name.lower()], name, RATING_COLOURS[name], **writing)
        )
    if measure == "overall":
        title, caption = "Overall rating", "Good needs all three measures Good. Poor needs two Poor."
    else:
        limits, unit = source.measures[measure], source.unit(measure)
        better, worse = ("over", "under") if limits["falls_with_wear"] else ("under", "over")
        title, caption = source.title(measure), f"Poor is {worse} {amount(limits['poor'], unit)}."
        if limits["good"] is not None:
            caption = f"Good is {better} {amount(limits['good'], unit)}. {caption}"
    x = axis("Year", tickformat="d", showgrid=False, tick0=int(years["year"].iloc[0]), dtick=2)
    look = layout(x, axis("Expected share", "%", range=[0, 100]), 270, barmode="stack", bargap=0.12)
    look["uniformtext"] = {"minsize": 9, "mode": "hide"}
    return Chart(f"network/shares/{measure}", f"{title}, if no work is done", caption, traces, look, wide)
