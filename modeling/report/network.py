"""The first part: the network's condition, its outlook, and the sections that fail first."""

import pandas as pd

from modeling.report import listing, places, style
from modeling.report.blocks import Block, Chart, Notes, Part, Plotly, Table, Tile, Tiles
from modeling.report.source import Row, Source
from modeling.report.style import CLASSES, INK, RATING_COLOURS, amount, axis, layout


def part(source: Source) -> Part | None:
    rows = listing.listed(source)
    if not rows:
        return None
    measure, rated = listing.headline(source), listing.rated(source)
    shares = _metric_names(source.frame("from results.share where sections > 0 order by year"))
    outlooks = {name: shares[shares["measure"] == name] for name in ["overall", *source.measures]}
    modelled = set(source.frame("select measure from results.rated_measure where has_curves")["measure"])
    # Without a model, the years after the base year only carry its readings.
    outlooks = {
        name: years if name in modelled else years[:1] for name, years in outlooks.items() if len(years)
    }
    forecast = {name: years for name, years in outlooks.items() if len(years) > 1}

    caption = "No measure has limits, so no section is rated."
    if measure:
        [span] = source.records(
            f"select year(min(rated_date)) as first, year(max(rated_date)) as last from {rated}"
        )
        years = style.span([span["first"], span["last"]])
        caption = (
            f"Rated {_by(source, measure)} at each section's latest survey, {years}, unless resurfaced since."
        )
    summary, blocks = "", list[Block | None]()
    if leading := forecast or outlooks:
        main = measure if measure and measure in leading else next(iter(leading))
        summary = _summary(source, main, leading[main])
        blocks += [Tiles(_tiles(leading[main])), _untrained(source, outlooks.keys() - forecast.keys())]
    blocks.append(places.chart(source, rated, caption))
    for place, (name, rows_of_years) in enumerate(forecast.items()):
        blocks.append(_shares(source, name, rows_of_years, wide=place == 0 and len(forecast) % 2 == 1))
    if outlooks:
        blocks += [_base_year(source, outlooks), _left_out(source, main, int(leading[main]["year"].iloc[0]))]
    blocks.append(listing.roster(source, rows))
    return Part("network", "The network", summary, [block for block in blocks if block])


def _metric_names(rows: pd.DataFrame) -> pd.DataFrame:
    """Lengths under one name, whatever their unit."""
    return rows.rename(columns=lambda name: name.replace("lane_km", "length").replace("lane_mi", "length"))


def _by(source: Source, measure: str) -> str:
    return "by the federal rule" if measure == "overall" else f"by {source.words(measure)}"


def _length_unit(source: Source) -> str:
    return f"lane-{source.scale('km').name}"


def _summary(source: Source, measure: str, years: pd.DataFrame) -> str:
    now, then, unit = years.iloc[0], years.iloc[-1], _length_unit(source)
    has_length = pd.notna(now["length"])

    def sections(count: int, length: float) -> str:
        return f"{count:,} section{'s' * int(count != 1)}" + (
            f" ({amount(length, unit)})" if has_length else ""
        )

    whole = "lane length" if has_length else "sections"
    sentences = [f"In {now['year']}, {now['poor']:.1%} of {whole} is Poor {_by(source, measure)}."]
    if len(years) > 1:
        reach = style.span([100 * then["poor_lower"], 100 * then["poor_upper"]])
        sentences.append(
            f"If no work is done, that becomes {then['poor']:.0%} by {then['year']} (90% range {reach}%)."
        )
    covered = f"This covers {sections(now['sections'], now['length'])}"
    if now["sections_left_out"]:
        covered += f" and leaves out {sections(now['sections_left_out'], now['length_left_out'])}"
    sentences.append(f"{covered}.")
    if then["sections"] != now["sections"]:
        sentences.append(
            f"The figure for {then['year']} covers {sections(then['sections'], then['length'])}."
        )
    if has_length and not now["length_measured"]:
        sentences.append(f"The figure for {now['year']} is estimated from earlier surveys.")
    elif has_length and now["length_measured"] < now["length"]:
        surveyed = now["length_measured"] / now["length"]
        sentences.append(
            f"{surveyed:.1%} of it was measured in {now['year']}; the rest is estimated from earlier surveys."
        )
    return " ".join(sentences)


def _tiles(years: pd.DataFrame) -> list[Tile]:
    now, then = years.iloc[0], years.iloc[-1]
    tiles = [
        Tile(f"{shown.iloc[0]:.0f}%", f"{name} in {now['year']}", name)
        for name, shown in _whole(years).items()
    ]
    return tiles + [Tile(f"{then['poor']:.0%}", f"Poor in {then['year']}, with no work", "Poor")] * (
        len(years) > 1
    )


def _whole(years: pd.DataFrame) -> dict[str, pd.Series]:
    """Whole percents that add up to 100. A measure with only a Poor limit has no Good."""
    good, poor = (100 * years["good"]).round(), (100 * years["poor"]).round()
    found = {"Good": good, "Fair": (100 - good.fillna(0) - poor).clip(lower=0), "Poor": poor}
    return {name: percents for name, percents in found.items() if percents.notna().any()}


def _untrained(source: Source, measures: set[str]) -> Notes | None:
    notes = [
        f"{source.title(name)} is not forecast. Run “pavecast train {name}”."
        for name in sorted(measures - {"overall"})
    ]
    return Notes(notes) if notes else None


def _base_year(source: Source, outlooks: dict[str, pd.DataFrame]) -> Table:
    rows, unit = pd.DataFrame([years.iloc[0] for years in outlooks.values()]), _length_unit(source)
    table = pd.DataFrame({"Measure": rows["measure"].map(source.title)})
    for name in CLASSES:
        table[f"{name} (%)"] = (100 * rows[name.lower()].astype(float)).round(1)
    table["Sections"], table["Sections left out"] = rows["sections"], rows["sections_left_out"]
    for header, column in (
        ("Counted", "length"),
        ("Measured that year", "length_measured"),
        ("Left out", "length_left_out"),
    ):
        table[style.with_unit(header, unit)] = rows[column].astype(float).round(1)
    caption = "A section that was not surveyed that year counts by its forecast or, without one, by its last reading."
    return Table(f"The network in {rows['year'].iloc[0]}", caption, table.dropna(axis=1, how="all"))


def _left_out(source: Source, measure: str, year: int) -> Table | None:
    query = "from results.share_left_out where year = $year order by sections desc, reason"
    with source.steered(measure=measure, years=0):
        rows = _metric_names(source.frame(query, year=year))
    table = pd.DataFrame({"Reason": rows["reason"].map(source.title), "Sections": rows["sections"]})
    table[style.with_unit("Length", _length_unit(source))] = rows["length"].round(1)
    caption = "“pavecast ratings --left-out” lists the sections."
    title = f"Left out of the rating {_by(source, measure)} in {year}"
    return Table(title, caption, table.dropna(axis=1, how="all")) if len(rows) else None


def _limits(source: Source, measure: str) -> str:
    """The limits in words, by surface where they differ."""
    unit, declared = source.unit(measure), source.measures[measure]
    better, worse = ("over", "under") if declared["falls_with_wear"] else ("under", "over")

    def spelt(row: Row) -> str:
        good = "" if row["good"] is None else f"Good is {better} {amount(row['good'], unit)}. "
        return f"{good}Poor is {worse} {amount(row['poor'], unit)}."

    texts = {
        name: spelt(source.limits[measure, kind])
        for kind, name in style.SURFACES.items()
        if (measure, kind) in source.limits
    }
    text = " ".join(f"{name}: {text}" for name, text in texts.items())
    if len(set(texts.values())) == 1:
        text = next(iter(texts.values()))
    step = declared["rating_step"]
    return f"{text} Values are first rounded to {amount(step, unit)}." if step else text


def _ranges(years: pd.DataFrame) -> list[Plotly]:
    """A band about the top of Poor, and one about the foot of Good, which is stacked last."""
    bands = []
    for name in ("Poor", "Good"):
        known = years.dropna(subset=name.lower())
        lower, upper = (100 * known[f"{name.lower()}_{end}"] for end in ("lower", "upper"))
        ends = [f"{name}: {low:.1f}–{high:.1f}%" for low, high in zip(lower, upper, strict=True)]
        x, y = [*known["year"], *known["year"][::-1]], pd.concat([lower, upper[::-1]])
        look = {"fill": "toself", "fillcolor": style.faded("#ffffff", 0.3), "showlegend": False}
        hover = {"text": [*ends, *ends[::-1]], "hoveron": "points", "hoverinfo": "x+text"}
        if len(known):
            edge = y if name == "Poor" else 100 - y
            bands.append(style.line(x, edge, f"{name}, 90% range", INK, "dot", 1, **look, **hover))
    return bands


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
    traces += _ranges(years)
    if measure == "overall":
        title, caption = (
            "Overall rating",
            "Good needs all of the surface's measures Good. Poor needs two Poor.",
        )
    else:
        title, caption = source.title(measure), _limits(source, measure)
    caption += " The pale bands are 90% ranges of where Poor ends and Good begins."
    x = axis("Year", tickformat="d", showgrid=False, tick0=int(years["year"].iloc[0]), dtick=2)
    look = layout(x, axis("Share", "%", range=[0, 100]), 270, barmode="stack", bargap=0.12)
    look["uniformtext"] = {"minsize": 9, "mode": "hide"}
    return Chart(f"network/shares/{measure}", f"{title}, if no work is done", caption, traces, look, wide)
