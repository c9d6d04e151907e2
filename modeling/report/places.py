"""Where the sections are, and in what condition: a map or, without coordinates, a ranking of sites."""

import json
import math

import pandas as pd

from modeling.report import style
from modeling.report.blocks import Chart, Plotly
from modeling.report.page import ASSETS
from modeling.report.source import Source
from modeling.report.style import RATING_COLOURS, RATING_SYMBOLS, axis, layout, plain

# Beyond this many sections, the map shows cells of a grid.
MAX_POINTS = 5000
GRID_CELLS = 70
WORST_SITES = 12


def chart(source: Source, rated: str, caption: str) -> Chart | None:
    """`rated` is a table of sections with their `rating`."""
    [extent] = source.records(f"""
        select count(*) as located, (select count(*) from {rated}) as sections,
            quantile_disc(longitude, [0.025, 0.975]) as x, quantile_disc(latitude, [0.025, 0.975]) as y
        from {rated} where longitude + latitude is not null""")
    if extent["located"] * 2 < extent["sections"] and (sites := _sites(source, rated, caption)):
        return sites
    if not extent["located"]:
        return None
    # A few far-off sections, such as Hawaii's, would shrink the rest to a smudge.
    x, y = (
        [low - (pad := 0.17 * (high - low) + 0.02), high + pad] for low, high in (extent["x"], extent["y"])
    )
    inside = f"longitude between {x[0]} and {x[1]} and latitude between {y[0]} and {y[1]}"
    [(unseen,)] = source.frame(f"select count(*) filter (({inside}) is not true) from {rated}").to_numpy()
    stretch = 1 / math.cos(math.radians(min(abs(sum(y) / 2), 80)))
    if extent["located"] > MAX_POINTS:
        step = max(x[1] - x[0], (y[1] - y[0]) * stretch) / GRID_CELLS
        # Plotly draws lines over cells, so here the land is left unfilled.
        traces = [*_land(x, y, "none"), _cells(source, f"{rated} where {inside}", step, step / stretch)]
        caption += " Each cell shows the share of its rated sections that are Poor."
    else:
        traces = _land(x, y, "toself") + _points(source, rated)
        caption += " Click a section to open it."
    caption += f" {unseen:,} lie outside this view or have no coordinates." * bool(unseen)
    # With no land in sight, grid lines give the bearings.
    bare = {"showgrid": traces[0].get("fill") is None}
    look = layout(
        axis("Longitude", "°", range=x, **bare),
        axis("Latitude", "°", range=y, scaleanchor="x", scaleratio=stretch, **bare),
        560,
        meta={"shape": min((y[1] - y[0]) * stretch / (x[1] - x[0]), 1.2)},
    )
    return Chart("network/map", "Condition by location", caption, traces, look, wide=True)


def _land(x: list[float], y: list[float], fill: str) -> list[Plotly]:
    lines: tuple[list[float | None], list[float | None]] = [], []
    for longitudes, latitudes in json.loads((ASSETS / "outlines.json").read_text("utf-8"))["rings"]:
        if min(longitudes) < x[1] + 60 and max(longitudes) > x[0] - 60 and max(latitudes) > y[0] - 30:
            lines[0].extend([*longitudes, None])
            lines[1].extend([*latitudes, None])
    look = {"fill": fill, "fillcolor": "#f3f5f7", "line": {"color": "#c2cad2", "width": 0.7}}
    land = style.line(*lines, "", "", hoverinfo="skip", showlegend=False) | look
    return [land] if lines[0] else []


def _points(source: Source, rated: str) -> list[Plotly]:
    located = source.frame(f"from {rated} where longitude + latitude is not null order by section_id")
    traces = []
    # Test sections lie side by side, so the worse are drawn over the better.
    for rating, size in {"Not rated": 5, "Good": 10, "Fair": 6.5, "Poor": 8}.items():
        rows = located[located["rating"] == rating]
        edge = {
            "width": 1 if rating == "Not rated" else 0.5,
            "color": "#fff" if rating != "Fair" else "#a9822a",
        }
        marker = {"symbol": RATING_SYMBOLS[rating], "size": size, "line": edge}
        traces.append(
            style.dots(
                rows["longitude"],
                rows["latitude"],
                f"{rating} ({len(rows):,})",
                RATING_COLOURS[rating],
                marker,
                text=[f"{plain(name)}: {rating}" for name in rows["section_id"]],
                customdata=rows["section_id"].tolist(),
                hoverinfo="text",
                legendrank=list(RATING_COLOURS).index(rating) + 1,
                showlegend=True,
            )
        )
    return [trace for trace in traces if trace["x"]]


def _cells(source: Source, sections: str, width: float, height: float) -> Plotly:
    cells = source.frame(f"""
        select floor(longitude / {width})::int as x, floor(latitude / {height})::int as y,
            100 * avg((nullif(rating, 'Not rated') = 'Poor')::int) as poor
        from {sections} group by all""")
    span = {name: range(cells[name].min() - 1, cells[name].max() + 2) for name in "xy"}
    matrix = cells.pivot(index="y", columns="x", values="poor").reindex(index=span["y"], columns=span["x"])
    colours = [[0, "#cfe3f1"], [0.3, RATING_COLOURS["Fair"]], [1, RATING_COLOURS["Poor"]]]
    top = max(cells["poor"].fillna(0).quantile(0.98), 10)
    trace = style.grid(
        (matrix.columns + 0.5) * width, (matrix.index + 0.5) * height, matrix, colours, 0, top, ""
    )
    trace["colorbar"]["title"] = {"text": "Poor (%)"}
    return trace | {"hovertemplate": "%{z:.0f}% Poor<extra></extra>", "xgap": 0, "ygap": 0}


def _sites(source: Source, rated: str, caption: str) -> Chart | None:
    sites = source.frame(f"""
        select site_id, count(*) filter (rating = 'Poor') as "Poor",
            count(*) filter (rating = 'Fair') as "Fair", count(*) filter (rating = 'Good') as "Good"
        from {rated} where rating != 'Not rated'
        group by site_id order by "Poor" desc, "Fair" desc, site_id limit {WORST_SITES}""")
    if sites.empty:
        return None
    names: pd.Series = sites.pop("site_id").map(plain)
    traces = [style.bars(sites[name], names, name, RATING_COLOURS[name], orientation="h") for name in sites]
    y = style.categories("Site", autorange="reversed", dtick=1)
    look = layout(axis("Sections", "count"), y, 90 + 22 * len(sites), barmode="stack")
    return Chart("network/sites", "The sites with most Poor sections", caption, traces, look, wide=True)
