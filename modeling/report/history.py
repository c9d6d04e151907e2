"""One measure of one section: its surveys and forecast against the limits, and what drives the forecast."""

from datetime import date

from modeling.report import style
from modeling.report.blocks import Chart, Plotly
from modeling.report.source import Row, Source
from modeling.report.style import BLUE, GREY, INK, RATING_COLOURS, axis, layout, plain

HEIGHT = 250


def history(source: Source, measure: str, own: dict[str, list[Row]], span: list[date]) -> Chart:
    """`own` holds the section's records of this measure, and its work."""
    [surveys], scale, limits = own["surveys"], source.scale_of(measure), source.measures[measure]
    readings = [round(value * scale.factor + scale.offset, 3) for value in surveys["readings"]]
    traces, caption, shown = [], "", list(readings)
    for forecast in own["forecasts"]:
        traces += _band(forecast)
        shown += forecast["high"]
        caption = "The forecast assumes no work."
        if forecast["calibrated"] < len(forecast["days"]):
            caption += " Where dotted, it is beyond the tested horizon."
        if forecast["after_work"]:
            caption += " It starts from the usual reading after the latest work."
    state = next(iter(own["states"]), {})
    if state.get("reason"):
        caption = f"No forecast: {state['reason']}."
    traces.append(style.dots(surveys["days"], readings, "Surveys", INK, legendrank=1))

    # The zones start where a rating changes, so a curve enters Poor when the section's life ends.
    rated = source.limits.get((measure, state.get("surface_type", "")), {})
    edges = {
        name: rated[f"{name.lower()}_edge"]
        for name in ("Good", "Poor")
        if rated.get(name.lower()) is not None
    }
    top = 1.15 * max([*shown, *edges.values()]) or 1
    if limits["falls_with_wear"] and limits["maximum"]:
        top = 1.03 * limits["maximum"]
    bottom = min(0, *shown) - top / 50
    zones = [
        _zone(name, limit, top if (name == "Poor") != limits["falls_with_wear"] else bottom)
        for name, limit in edges.items()
    ]
    work = [done for done in own["work"] if span[0] <= done["treatment_date"] <= span[1]]
    x = axis("Year", type="date", range=span, showgrid=False, hoverformat="%b %Y")
    unit = source.unit(measure)
    if not unit and None not in (limits["minimum"], limits["maximum"]):
        unit = f"{limits['minimum']:g} to {limits['maximum']:g}"
    y = axis(source.title(measure), unit, range=[bottom, top], showgrid=not zones)
    look = layout(x, y, HEIGHT, shapes=zones, showlegend=True)
    return Chart(f"section/{measure}", source.title(measure), caption, _rules(work, top) + traces, look)


def drivers(source: Source, measure: str, rows: list[Row]) -> Chart:
    values = [round(row["contribution"], 4) for row in rows]
    worse = [(value > 0) != source.measures[measure]["falls_with_wear"] for value in values]
    effect = f"Effect in {rows[0]['years']:g} years"
    x = axis(effect, source.difference_unit(measure), zeroline=True, zerolinecolor=GREY)
    traces, look = style.ranking(
        range(len(rows)), values, x, [style.VERMILION if bad else style.SKY for bad in worse]
    )
    look["yaxis"] |= {"tickvals": traces[0]["y"], "ticktext": [style.wrapped(row["label"]) for row in rows]}
    traces[0] |= {"hovertext": [plain(row["label"]) for row in rows], "hoverinfo": "text+x"}
    title, caption = "What drives this forecast", "Orange worsens it. These describe the model, not causes."
    return Chart(f"section/{measure}/drivers", title, caption, traces, look | {"height": HEIGHT})


def _band(forecast: Row) -> list[Plotly]:
    days = [forecast["origin_date"], *forecast["days"]]
    middle, low, high = (
        [round(value, 3) for value in (forecast["origin_value"], *forecast[name])]
        for name in ("middle", "low", "high")
    )
    fill = {"fill": "toself", "fillcolor": style.faded(BLUE, 0.22), "line": {"width": 0}, "hoverinfo": "skip"}
    name, last = "90% interval", forecast["calibrated"]
    return [
        style.line(days + days[::-1], high + low[::-1], name, BLUE, legendrank=3) | fill,
        style.line(days[: last + 1], middle[: last + 1], "Forecast", BLUE, legendrank=2),
        style.line(days[last:], middle[last:], "Forecast", BLUE, "dot", showlegend=False),
    ]


def _rules(work: list[Row], top: float) -> list[Plotly]:
    """An upright line for each day of work."""
    traces = []
    for new_surface, name, dash in ((True, "Resurfaced", "solid"), (False, "Other work", "dot")):
        if done := [row for row in work if row["new_surface"] == new_surface]:
            x = [day for row in done for day in (row["treatment_date"], row["treatment_date"], None)]
            hover = {"text": [plain(row["work"]) for row in done for _ in range(3)], "hoverinfo": "text"}
            traces.append(style.line(x, [0, top, None] * len(done), name, GREY, dash, width=1.2, **hover))
    return traces


def _zone(rating: str, limit: float, end: float) -> Plotly:
    """A tinted band from a limit outwards, named in the corner that a worsening road leaves empty."""
    corner = f"{'top' if end > limit else 'bottom'} {'left' if rating == 'Poor' else 'right'}"
    label = {"text": rating, "textposition": corner, "font": {"size": 11, "color": "#56626f"}}
    look = {"fillcolor": style.faded(RATING_COLOURS[rating], 0.1), "line": {"width": 0}, "layer": "below"}
    return {
        "type": "rect",
        "xref": "paper",
        "x0": 0,
        "x1": 1,
        "y0": round(limit, 6),
        "y1": end,
        "label": label,
        **look,
    }
