"""The second part: one section's life, history, layers and work. Every listed section has such a page."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from modeling.report import history, listing, style
from modeling.report.blocks import Block, Chart, Heading, Part, Tile, Tiles, Timeline
from modeling.report.source import Row, Source
from modeling.report.style import axis, layout

Details = dict[str, list[Row]]

DRIVERS = 6
_MATERIALS = {
    "AC": ("asphalt", ["#39424c", "#66727f"]),
    "PC": ("concrete", ["#b8c0c8"]),
    "TB": ("treated", ["#a5885a"]),
    "TS": ("treated", ["#bfa57b"]),
    "GB": ("granular", ["#d9c79c"]),
    "GS": ("granular", ["#ece2c8"]),
}
_LISTED = f"section_id in (select section_id from {listing.TABLE})"
_LATEST_PERIOD = "qualify construction_no = max(construction_no) over (partition by section_id)"
# These are read from the snapshot, in metric units.
_RECORDS = {
    "surveys": f"""
        select section_id, measure, list(survey_date order by survey_date) as days,
            list(value order by survey_date) as readings
        from core.reading where {_LISTED}
        group by all""",
    "work": f"""
        select section_id, treatment_date, string_agg(distinct work, '; ' order by work) as work,
            bool_or(work_class in ('overlay', 'rebuild')) as new_surface
        from core.treatment
        where {_LISTED} and treatment_date is not null and work_class != 'off lane'
        group by all order by treatment_date""",
    "layers": f"""
        select section_id, role, layer_type, thickness_mm
        from core.layer
        where {_LISTED} and thickness_mm > 0 {_LATEST_PERIOD} order by layer_no desc""",
    "periods": f"""
        select section_id, surface_type, surface_date, asphalt_thickness_mm, base_thickness_mm
        from core.period where {_LISTED} {_LATEST_PERIOD}""",
}
_RESULTS = {
    "forecasts": """
        select section_id, measure, origin_date, origin_value, after_work, list(date order by date) as days,
            list(value order by date) as middle, list(lower order by date) as low,
            list(upper order by date) as high, count(*) filter (not extrapolated) as calibrated
        from results.curve_year where until_year is null and basis = 'forecast' and date > origin_date
        group by all""",
    "drivers": f"""
        select section_id, measure, years, label, contribution
        from results.driver where {listing.OF_THE_OUTLOOK} and {_LISTED} and feature != 'other'
        qualify row_number() over (partition by section_id, measure order by -abs(contribution), label) <= {DRIVERS}
        order by abs(contribution) desc, label""",
    "states": """
        select section_id, measure, surface_type, reason from results.outlook_curve where until_year is null""",
}


def part(source: Source) -> Part | None:
    rows = listing.listed(source)
    if not rows:
        return None
    queries = {name: source.snapshot.sql(query) for name, query in _RECORDS.items()} | _RESULTS
    details: dict[str, Details] = defaultdict(lambda: defaultdict(list))
    with source.steered(groups=listing.TABLE):
        for name, query in queries.items():
            for record in source.records(query):
                details[record["section_id"]][name].append(record)

    def page(row: Row) -> list[Block]:
        return list(_blocks(source, row, details[row["section_id"]]))

    return Part("section", "One section", "", page(rows[0]), map(page, rows))


def _blocks(source: Source, row: Row, details: Details) -> Iterator[Block]:
    period = next(iter(details["periods"]), {})
    surface = style.SURFACES.get(kind := period.get("surface_type") or "", kind.capitalize())
    if laid := period.get("surface_date"):
        surface = f"{surface or 'Surface'} laid in {laid.year}"
    facts = [row["state"] or f"Site {row['site_id']}", row["functional_class"], surface]
    yield Heading(row["section_id"], " · ".join(filter(None, facts)))
    yield Tiles(list(_tiles(source, row, bool(details["forecasts"]))))

    yield from _histories(source, details, row["governing_measure"])

    # An agency gives two totals where LTPP gives each layer.
    totals = [
        {"role": role, "layer_type": kind, "thickness_mm": period[column]}
        for role, kind, column in (("", "AC", "asphalt_thickness_mm"), ("base", "", "base_thickness_mm"))
        if period.get(column)
    ]
    if layers := details["layers"] or totals:
        yield _layers(source, layers)
    if details["work"]:
        yield Timeline("Work done", [(f"{r['treatment_date']:%b %Y}", r["work"]) for r in details["work"]])


def _histories(source: Source, details: Details, governing: str | None) -> Iterator[Chart]:
    """Explained measures come first, each beside its drivers, and the governing one leads."""
    first = min(surveys["days"][0] for surveys in details["surveys"])
    last = max(surveys["days"][-1] for surveys in details["surveys"])
    explained = {row["measure"] for row in details["drivers"]} & {r["measure"] for r in details["forecasts"]}
    for measure in sorted(source.measures, key=lambda name: (name not in explained, name != governing)):
        own = {name: [r for r in details[name] if r["measure"] == measure] for name in ("surveys", *_RESULTS)}
        if own["surveys"]:
            end = max([last, *(forecast["days"][-1] for forecast in own["forecasts"])])
            span = [date(first.year - 1, 1, 1), date(end.year + 1, 6, 1)]
            yield history.history(source, measure, own | {"work": details["work"]}, span)
            if measure in explained:
                yield history.drivers(source, measure, own["drivers"])


def _tiles(source: Source, row: Row, forecast: bool) -> Iterator[Tile]:
    yield Tile(row["rating"], f"at its latest survey, {row['survey_year']}", row["rating"])
    if row["base_date"]:
        life, ends = listing.life(row), listing.life_range(row)
        yield Tile(f"{life} year{'s' * (life != '1')}", f"of life left in {row['base_date']:%B %Y}")
        if ends != life:
            yield Tile(ends, "years, the 90% range")
    elif forecast:
        yield Tile("Not estimated", "Remaining life needs limits and a recent survey")
    if measure := row["governing_measure"]:
        yield Tile(source.title(measure), "turns Poor first" if row["years"] else "is Poor by then")
    if lacking := row["measures_lacking"]:
        yield Tile(
            ", ".join(map(source.title, lacking.split(", "))),
            "not surveyed or not forecast, so not in that life",
        )


def _layers(source: Source, layers: list[Row]) -> Chart:
    scale, traces = source.scale("mm"), []
    for place, layer in enumerate(layers):
        material, shades = _MATERIALS.get(layer["layer_type"], ("", ["#cbbb95"]))
        name = ", ".join(filter(None, [layer["role"], material])).capitalize() or "Layer"
        thickness = round(layer["thickness_mm"] * scale.factor, 2)
        label = f"{name}: {style.amount(thickness, scale.name)}"
        traces.append(style.bars([0], [thickness], label, shades[place % len(shades)], hoverinfo="name"))
        traces[-1]["marker"]["line"] = {"color": "#fff", "width": 1}
    beside = {"orientation": "v", "x": 0.22, "y": 1, "yanchor": "top", "itemclick": False}
    x = {"visible": False, "domain": [0, 0.2]}
    y = axis("Depth", scale.name, autorange="reversed", showgrid=False)
    stacked = {"barmode": "stack", "bargap": 0, "showlegend": True, "legend": beside}
    look = layout(x, y, max(200, 40 + 20 * len(layers)), **stacked)
    return Chart("section/layers", "Layers", "As they stand, above the subgrade.", traces, look)
