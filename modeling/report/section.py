"""One section: its surveys, work, forecast, remaining life, drivers and layers."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from modeling.report import listing, style
from modeling.report.blocks import Block, Chart, Heading, Part, Plotly, Tile, Tiles, Timeline
from modeling.report.listing import Row
from modeling.report.source import Source
from modeling.report.style import BLUE, GREY, INK, RATING_COLOURS, axis, layout, plain

DRIVERS = 6
_MATERIALS = {
    "AC": ("asphalt", ["#39424c", "#66727f"]),
    "PC": ("concrete", ["#b8c0c8"]),
    "TB": ("treated", ["#a5885a"]),
    "TS": ("treated", ["#bfa57b"]),
    "GB": ("granular", ["#d9c79c"]),
    "GS": ("granular", ["#ece2c8"]),
}
# These come from the snapshot, in metric units.
_RECORDS = {
    "surveys": """select section_id, measure, list(survey_date order by survey_date) as days,
            list(value order by survey_date) as readings
        from core.survey semi join report_listed using (section_id) group by all""",
    "work": """select section_id, treatment_date, string_agg(distinct work, '; ' order by work) as work,
            bool_or(work_class in ('overlay', 'rebuild')) as new_surface
        from core.treatment semi join report_listed using (section_id)
        where treatment_date is not null and work_class != 'off lane' group by all order by treatment_date""",
    "layers": """select section_id, role, layer_type, thickness_mm
        from core.layer semi join report_listed using (section_id) where thickness_mm > 0
        qualify construction_no = max(construction_no) over (partition by section_id) order by layer_no desc""",
    "periods": """select section_id, surface, surface_date, asphalt_thickness_mm, base_thickness_mm
        from core.period semi join report_listed using (section_id)
        qualify construction_no = max(construction_no) over (partition by section_id)""",
}
_RESULTS = {
    "forecasts": """select section_id, measure, any_value(level) as level, list(date order by date) as days,
            list(value order by date) as middle, list(lower order by date) as low, list(upper order by date) as high,
            any_value(origin_date) as origin_date, any_value(origin_value) as origin_value,
            count(*) filter (not extrapolated) as calibrated
        from results.forecast semi join report_listed using (section_id) group by all""",
    "drivers": f"""select section_id, measure, years, label, contribution
        from results.explanation semi join report_listed using (section_id) where feature != 'other'
        qualify row_number() over (partition by section_id, measure order by abs(contribution) desc) <= {DRIVERS}
        order by abs(contribution) desc, label""",
    "skipped": """select section_id, target as measure, reason
        from results.skipped semi join report_listed using (section_id) join results.forecast_run using (run_id)""",
}


def part(source: Source) -> Part | None:
    rows = listing.listed(source)
    if not rows:
        return None
    queries = {name: source.snapshot.sql(query) for name, query in _RECORDS.items()} | _RESULTS
    details: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for name, query in queries.items():
        for record in source.records(query):
            details[record["section_id"]][name].append(record)
    pages = (list(_blocks(source, row, details[row["section_id"]])) for row in rows)
    return Part(
        "section", "One section", "", list(_blocks(source, rows[0], details[rows[0]["section_id"]])), pages
    )


def _blocks(source: Source, row: Row, details: dict[str, list[Row]]) -> Iterator[Block]:
    period = next(iter(details["periods"]), {})
    surface = " ".join(filter(None, [period.get("surface"), "surface"])).capitalize()
    laid = (
        f"{surface} from {period['surface_date'].year}"
        if period.get("surface_date")
        else period.get("surface")
    )
    facts = [row["state"] or f"Site {row['site_id']}", row["functional_class"], laid]
    yield Heading(row["section_id"], " · ".join(filter(None, facts)))

    tiles = [Tile(row["rating"], f"at its latest survey, {row['survey_year']}", row["rating"])]
    if row["base_date"]:
        tiles.append(Tile(f"{listing.life(row)} years", f"of life left in {row['base_date']:%B %Y}"))
        tiles.append(Tile(listing.life_range(row), "years, the 90% range"))
    if row["governing_measure"]:
        tiles.append(
            Tile(
                source.title(row["governing_measure"]),
                "turns Poor first" if row["years"] else "is Poor already",
            )
        )
    yield Tiles(tiles)

    for measure in sorted(source.measures, key=lambda name: name != row["governing_measure"]):
        own = {name: [r for r in details[name] if r["measure"] == measure] for name in ("surveys", *_RESULTS)}
        if own["surveys"]:
            explained = bool(own["drivers"] and own["forecasts"])
            yield _history(
                source, measure, own, details["work"], wide=bool(details["drivers"]) and not explained
            )
            if explained:
                yield _drivers(source, measure, own["drivers"])

    totals = [("asphalt", "AC", "asphalt_thickness_mm"), ("base", "GB", "base_thickness_mm")]
    if details["layers"]:
        yield _layers(
            source, [(_layer_name(r), r["layer_type"], r["thickness_mm"]) for r in details["layers"]]
        )
    elif layers := [(name, kind, period[column]) for name, kind, column in totals if period.get(column)]:
        yield _layers(source, layers)
    if details["work"]:
        yield Timeline("Work done", [(f"{r['treatment_date']:%b %Y}", r["work"]) for r in details["work"]])


def _history(source: Source, measure: str, own: dict[str, list[Row]], work: list[Row], wide: bool) -> Chart:
    [surveys], scale, limits = own["surveys"], source.scale_of(measure), source.measures[measure]
    days, readings = (
        surveys["days"],
        [round(value * scale.factor + scale.offset, 3) for value in surveys["readings"]],
    )
    traces, caption, end, shown = [], "", days[-1], list(readings)
    for forecast in own["forecasts"]:
        traces += _band(forecast)
        end, shown = max(end, forecast["days"][-1]), shown + forecast["high"]
        caption = "The forecast assumes no work."
        if forecast["calibrated"] < len(forecast["days"]):
            caption += " Where dotted, it is beyond the tested horizon."
    for skipped in own["skipped"]:
        caption = f"No forecast: {skipped['reason']}."
    traces.append(style.dots(days, readings, "Surveys", INK, legendrank=1, xhoverformat="%e %b %Y"))

    edges = {name: limit for name, limit in (("Good", limits.good), ("Poor", limits.poor)) if limit == limit}
    top = 1.1 * max([*shown, *edges.values()]) or 1
    shapes = [
        style.zone(
            limit, top if (name == "Poor") != limits.falls_with_wear else 0, name, RATING_COLOURS[name]
        )
        for name, limit in edges.items()
    ]
    start, end = date(days[0].year - 1, 1, 1), date(end.year + 1, 6, 1)
    for new_surface, name, dash in ((True, "New surface", "solid"), (False, "Other work", "dot")):
        done = [r for r in work if r["new_surface"] == new_surface and start <= r["treatment_date"] <= end]
        if done:
            x = [day for r in done for day in (r["treatment_date"], r["treatment_date"], None)]
            hover = {"text": [plain(r["work"]) for r in done for _ in range(3)], "hoverinfo": "text"}
            rules = style.line(x, [0, top, None] * len(done), name, GREY, dash, mode="lines", **hover)
            rules["line"]["width"] = 1.2
            traces.insert(0, rules)
    x_axis = axis("Year", type="date", range=[start, end], showgrid=False, hoverformat="%b %Y")
    y_axis = axis(
        source.title(measure), source.unit(measure), range=[min(0, *shown) - top / 50, top], showgrid=False
    )
    look = layout(x_axis, y_axis, 290, shapes=shapes, showlegend=True)
    return Chart(f"section/{measure}", source.title(measure), caption, traces, look, wide)


def _band(forecast: Row) -> list[Plotly]:
    days = [forecast["origin_date"], *forecast["days"]]
    middle, low, high = (
        [round(value, 3) for value in (forecast["origin_value"], *forecast[name])]
        for name in ("middle", "low", "high")
    )
    fill = {"fill": "toself", "fillcolor": style.faded(BLUE, 0.22), "line": {"width": 0}, "hoverinfo": "skip"}
    name, tested = f"{100 * forecast['level']:g}% interval", forecast["calibrated"] + 1
    return [
        style.line(days + days[::-1], high + low[::-1], name, BLUE, mode="lines", legendrank=3) | fill,
        style.line(days[:tested], middle[:tested], "Forecast", BLUE, mode="lines", legendrank=2),
        style.line(
            days[tested - 1 :], middle[tested - 1 :], "Forecast", BLUE, "dot", mode="lines", showlegend=False
        ),
    ]


def _drivers(source: Source, measure: str, drivers: list[Row]) -> Chart:
    values = [round(driver["contribution"], 4) for driver in drivers]
    worse = [(value > 0) != source.measures[measure].falls_with_wear for value in values]
    x = axis(
        f"Effect over {drivers[0]['years']:g} years", source.unit(measure), zeroline=True, zerolinecolor=GREY
    )
    labels = [
        "\n".join(textwrap.wrap(driver["label"], 32, max_lines=2, placeholder="…")) for driver in drivers
    ]
    traces, look = style.ranking(
        range(len(drivers)), values, x, [style.VERMILION if bad else style.SKY for bad in worse]
    )
    look["yaxis"] |= {
        "tickvals": traces[0]["y"],
        "ticktext": [plain(label).replace("\n", "<br>") for label in labels],
    }
    traces[0] |= {"hovertext": [plain(driver["label"]) for driver in drivers], "hoverinfo": "text+x"}
    caption = "Orange makes it worse. These describe the model, not causes."
    return Chart(
        f"section/{measure}/drivers", "What drives this forecast", caption, traces, look | {"height": 290}
    )


def _layer_name(layer: Row) -> str:
    return ", ".join(filter(None, [layer["role"], _MATERIALS.get(layer["layer_type"], [""])[0]])) or "layer"


def _layers(source: Source, layers: list[tuple[str, str, float]]) -> Chart:
    scale, traces = source.scale("mm"), []
    for place, (name, kind, thickness) in enumerate(layers):
        _, shades = _MATERIALS.get(kind, ("", [GREY]))
        label = f"{name.capitalize()}: {style.amount(thickness * scale.factor, scale.name)}"
        bar = style.bars(
            [0], [round(thickness * scale.factor, 2)], label, shades[place % len(shades)], hoverinfo="name"
        )
        bar["marker"]["line"] = {"color": "#fff", "width": 1}
        traces.append(bar)
    beside = {"orientation": "v", "xref": "paper", "x": 0.3, "y": 1, "yanchor": "top", "itemclick": False}
    x, y = (
        {"visible": False, "domain": [0, 0.28]},
        axis("Depth", scale.name, autorange="reversed", showgrid=False),
    )
    look = layout(
        x, y, max(200, 40 + 20 * len(layers)), barmode="stack", bargap=0, showlegend=True, legend=beside
    )
    return Chart("section/layers", "Layers", "As they stand, above the subgrade.", traces, look)
