"""The imbalance study's part of the report."""

from collections.abc import Iterator

import pandas as pd

from modeling.report import models, style
from modeling.report.blocks import Block, Chart, Table
from modeling.report.models import Target
from modeling.report.style import BLUE, GREY, axis, layout, plain

SUMMARY = "One curve of wear for each family of roads, and how its error depends on the readings behind it."
# The paper's text gives its RMSE at these ages, in feet per station.
PUBLISHED_RMSE = {1: "under 5", 16: "nearly 40"}
_CLASSES = {
    "functional_class": "{}",
    "pavement_type": "{} asphalt",
    "traffic_level": "{} traffic",
    "climate_zone": "climate zone {}",
    "treatment_class": "treatment {}",
}


def draw(found: Target) -> Iterator[Block]:
    yield from _family_sizes(found)
    yield from _family_curves(found)
    yield from _remedies(found)
    if found.target == "longitudinal_cracking":
        ours = found.frame("from results.family_error", "and grouped_by = 'age'").set_index("age_years")[
            "rmse"
        ]
        ages, published = list(PUBLISHED_RMSE), list(PUBLISHED_RMSE.values())
        rows = {
            "Age (years)": ages,
            "Ours, unseen sites": ours.reindex(ages).to_numpy(),
            "Published, Texas": published,
        }
        yield Table("Beside the paper", style.with_unit("RMSE", found.unit), pd.DataFrame(rows), wide=False)


def _family_sizes(found: Target) -> Iterator[Chart]:
    groups = found.frame("from results.family_error", "order by age_years, family")
    families, ages = (groups[groups["grouped_by"] == grouping] for grouping in ("family", "age"))
    error = axis("RMSE on unseen sites", found.unit, rangemode="tozero")
    if len(families):
        text = families["family"].map(plain).tolist()
        trace = style.dots(families["row_count"], families["rmse"], "", BLUE, {"opacity": 0.6}, text=text)
        look = layout(axis("Readings of the family", "count", type="log", dtick=1), error)
        caption = "A dot is one family of roads: a class, type, traffic level, climate and treatment."
        yield found.chart("size", "Size of a family against its error", caption, [trace], look)
    if len(ages):
        traces = [
            style.bars(ages["age_years"], ages["row_count"], "Readings", "#d5dbe1"),
            style.line(ages["age_years"], ages["rmse"], "RMSE", BLUE, yaxis="y2", mode="lines+markers"),
        ]
        counts = axis("Readings", "count", side="right", showgrid=False)
        over = (
            style.TEMPLATE["layout"]["yaxis"]
            | error
            | {"overlaying": "y", "side": "left", "tickmode": "auto"}
        )
        look = layout(axis("Age since treatment", "years", showgrid=False), counts, yaxis2=over)
        caption = "Where the bars are low, the curves rest on few readings."
        yield found.chart("age", "Readings and error by age", caption, traces, look)


def _family_curves(found: Target) -> Iterator[Chart]:
    """The commonest family's curve, beside those of the families that differ from it in one way."""
    commonest = found.frame("from results.family_curve", "order by row_count desc limit 1")
    if commonest.empty:
        return
    curves = found.frame("from results.family_age", "and age_years <= 20 order by age_years")
    for varied, by in (("treatment_class", "treatment"), ("traffic_level", "traffic")):
        fixed = commonest.iloc[0][[name for name in _CLASSES if name != varied]]
        rows = curves[(curves[fixed.index] == fixed).all(axis=1)]
        by_level = rows.pivot(index="age_years", columns=varied, values="value").round(4)
        # Classes that the fit tied together share one line.
        alike: dict[tuple[float, ...], list[str]] = {}
        for level, values in by_level.items():
            alike.setdefault(tuple(values), []).append(str(level))
        traces = []
        for place, values in enumerate(sorted(alike, key=sum, reverse=True)):
            name, dash = ", ".join(alike[values]).capitalize(), style.DASHES[place % len(style.DASHES)]
            traces.append(style.line(by_level.index, values, name, style.series(place), dash))
        y = axis(found.source.title(found.target), found.unit)
        look = layout(axis("Age since treatment", "years"), y, showlegend=True)
        caption = f"Family: {', '.join(_CLASSES[str(name)].format(level) for name, level in fixed.items())}."
        yield found.chart(f"curves-{by}", f"Family curves by {by}", caption, traces, look)


def _remedies(found: Target) -> Iterator[Chart]:
    rows = found.frame("from results.imbalance_remedy", "and model != 'scurve' order by small_change_pct")
    if rows.empty:
        return
    names = rows["model"].map(models.in_words)
    ranges = {"low": rows["small_change_lower_pct"], "high": rows["small_change_upper_pct"]}
    small = rows.assign(
        name=names, group="Smallest quarter of families", middle=rows["small_change_pct"], **ranges
    )
    overall = rows.assign(name=names, group="All rows", middle=rows["change_pct"])
    x = axis("Change in RMSE", "%", zeroline=True, zerolinecolor=GREY)
    traces, look = style.dot_plot(pd.concat([small, overall]), x, 260)
    caption = "Against the paper's curve; left of zero is better. Lines are 95% ranges over sites."
    yield found.chart("remedies", "Remedies for rare families", caption, traces, look)
