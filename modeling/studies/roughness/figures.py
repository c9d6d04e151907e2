"""The roughness study's part of the report."""

from collections.abc import Iterator

import pandas as pd

from modeling.report import models, paper, style
from modeling.report.blocks import Block, Chart, Table
from modeling.report.models import Target
from modeling.report.style import axis
from modeling.studies.panels import Panels

SUMMARY = f"Several learners predict IRI, and conformal methods put intervals on it. {paper.WHY_TWO}"
# About as many as the paper tests on.
SHOWN_INTERVALS = 100
# Narrowest first. Naming them here spares the report the import of MAPIE.
_METHODS = ("naive", "jackknife", "jackknife+", "minmax")


def draw(found: Target) -> Iterator[Block]:
    rows = found.source.frame(
        "select model, metric, sites, random_rows as rows, paper from results.roughness_performance "
        "where run_id = $run and metric in ('r2', 'mae')",
        run=found.run_id,
    ).pivot(index="model", columns="metric")
    table = pd.DataFrame(
        {f"{metric}_{side}": rows[side][metric] for metric in ("r2", "mae") for side in paper.SIDES}
    )
    yield from paper.beside(found, table.sort_values("r2_sites", ascending=False).reset_index())
    yield from paper.workbench(found, table["r2_paper"].max())
    yield from _intervals(found)
    yield from _interval_panels(found)
    yield from models.screening(found)
    yield from _inputs(found)
    yield from _settings(found)


def _inputs(found: Target) -> Iterator[Table]:
    """The paper's Table 1."""
    rows = found.frame("from results.roughness_input")
    if rows.empty:
        return
    words = {"minimum": "Least", "maximum": "Greatest", "mean": "Mean", "std": "Standard deviation"}
    names = map(style.with_unit, rows["feature"].map(found.source.input_name), rows["unit"].fillna(""))
    table = {"Input": list(names)}
    for column, word in words.items():
        table[f"{word}, ours"] = rows[column].round(2).tolist()
        table[f"{word}, published"] = rows[f"paper_{column}"].round(2).tolist()
    caption = f"Over our {rows['row_count'].max():,} rows, and the paper's 526. The last line is the target."
    yield Table("The inputs, beside the published", caption, pd.DataFrame(table), folded=True)


def _settings(found: Target) -> Iterator[Table]:
    """The paper's Table 2."""
    rows = found.source.frame("from results.roughness_setting where run_id = $run", run=found.run_id)
    if len(rows):
        headers = {"model": "Model", "setting": "Setting", "ours": "Ours", "paper": "Published"}
        table = rows.assign(model=rows["model"].map(found.name_of))[list(headers)].rename(columns=headers)
        caption = "What the search of all rows chose. A blank was not searched, or not published."
        yield Table("The settings, beside the published", caption, table.fillna(""), folded=True)


def _interval_panels(found: Target) -> Iterator[Chart]:
    """The paper's Figure 13: a panel for each method and level, each with the same test rows."""
    rows = found.frame(
        "select method, level, actual, value, lower, upper, covered, "
        "avg(covered::integer) over (partition by method, level) as coverage, "
        "avg(upper - lower) over (partition by method, level) as width from results.tested_interval",
        "and validation = 'sites' qualify dense_rank() over (order by hash(row_id), row_id) <= $most order by row_id",
        most=SHOWN_INTERVALS,
    )
    if rows.empty:
        return
    levels = sorted(rows["level"].unique())
    ends = [rows["actual"].min(), rows["actual"].max()]
    reach = [rows[["lower", "actual"]].min().min(), rows[["upper", "actual"]].max().max()]
    panels = Panels(
        [axis("Actual", found.unit)] * len(_METHODS),
        [axis("Predicted", found.unit, range=reach)] * len(levels),
        90 + 210 * len(levels),
    )
    named = set()
    for (method, level), own in rows.groupby(["method", "level"]):
        traces = [style.line(ends, ends, "Exact", style.INK, "dot", 1, showlegend=False, hoverinfo="skip")]
        for covered, name, colour in ((True, "Covered", style.GREY), (False, "Missed", style.VERMILION)):
            some = own[own["covered"] == covered]
            middle, above, below = some["value"], some["upper"] - some["value"], some["value"] - some["lower"]
            bars = {
                "array": list(above.round(3)),
                "arrayminus": list(below.round(3)),
                "thickness": 0.8,
                "width": 0,
            }
            legend = {"legendgroup": name, "showlegend": name not in named}
            if len(some):
                named.add(name)
                x, y = some["actual"].round(3), middle.round(3)
                traces.append(style.dots(x, y, name, colour, {"size": 4}, error_y=bars, **legend))
        first = own.iloc[0]
        title = f"{method}/{100 * first['level']:g}<br>{first['coverage']:.0%}, {first['width']:.3g}"
        panels.add(levels.index(level), _METHODS.index(str(method)), title, traces)
    caption = (
        f"The same {len(own)} random rows of unseen sites in each panel. An interval covers its reading where it "
        "crosses the dotted line. Under each method and promised coverage stand the coverage and mean width "
        f"({found.unit}) on all rows."
    )
    look = panels.layout | {"legend": {"y": 1.07}}
    yield found.chart("intervals", "Intervals against the readings", caption, panels.traces, look, wide=True)


def _intervals(found: Target) -> Iterator[Chart]:
    rows = found.source.frame("from results.roughness_interval where run_id = $run", run=found.run_id)
    figures = (
        ("coverage", "Coverage of each interval", axis("Coverage", "%"),
         "The number after a method is the coverage that it promises."),
        ("width", "Width of each interval", axis("Mean width", found.unit, rangemode="tozero"),
         "Narrower is better, as long as the coverage holds."),
        ("grade", "Grey relational grades", axis("Grade", "0 to 1"),
         "The grade weighs coverage against width. The highest is chosen."),
    )  # fmt: skip
    for key, title, x, caption in figures:
        sides = {f"{key}_{side}": words.capitalize() for side, words in paper.SIDES.items()}
        wide = rows.rename(columns={"interval_model": "name", **sides})
        long = wide.melt("name", list(sides.values()), "group", "middle").dropna()
        long["middle"] *= 100 if key == "coverage" else 1
        if len(long):
            yield found.chart(key, title, caption, *style.dot_plot(long, x, 0))
