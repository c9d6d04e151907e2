"""The cracking study's part of the report."""

from collections.abc import Iterator

import numpy as np

from modeling.report import models, paper, style
from modeling.report.blocks import Block, Chart, Plotly
from modeling.report.models import Target
from modeling.report.style import axis
from modeling.studies.panels import Panels

SUMMARY = f"Tree ensembles predict wheel-path cracking and the age at which it starts. {paper.WHY_TWO}"
SCATTER_INPUTS = 5


def draw(found: Target) -> Iterator[Block]:
    rows = found.frame("from results.cracking_performance", "and slice = 'test'")
    yield from paper.beside(found, rows.filter(regex="^(model$|r2_|mae_)"))
    yield from paper.workbench(found, rows["r2_paper"].max())
    yield from (_initiation if found.target == "crack_initiation_age" else _material_gain)(found)
    yield from _overfit(found)
    yield from models.screening(found)
    yield from _scatter(found)


def _overfit(found: Target) -> Iterator[Chart]:
    """The paper's Figure 23: a line for each model and split, from its test score to its training score."""
    rows = found.frame("from results.cracking_overfit")
    names = [style.wrapped(found.name_of(model)) for model in rows["model"]]
    traces, places = [], np.arange(len(rows))
    for place, (side, words) in enumerate(paper.SIDES.items()):
        train, test, colour = rows[f"train_r2_{side}"], rows[f"test_r2_{side}"], style.series(place)
        if test.notna().any():
            y, group = places + 0.24 * (place - 1), {"legendgroup": side}
            gaps = {
                "array": list((train - test).fillna(0)),
                "arrayminus": [0] * len(rows),
                "thickness": 1,
                "width": 0,
            }
            marker = {"size": 7, "symbol": style.SYMBOLS[place]}
            hollow = marker | {"symbol": f"{style.SYMBOLS[place]}-open"}
            traces += [
                style.dots(
                    test, y, words.capitalize(), colour, marker, error_x=gaps, hoverinfo="x+name", **group
                ),
                style.dots(
                    train, y, "Training rows", colour, hollow, showlegend=False, hoverinfo="x+name", **group
                ),
            ]
    lowest = rows.filter(like="test_r2_").min().min()
    x = axis("R²", "1 is exact", range=[max(min(lowest, 0) - 0.05, -1), 1.03])
    y_axis = axis("", tickvals=list(places), ticktext=names, range=[len(rows) - 0.5, -0.5], showgrid=False)
    caption = "Filled marks score the test rows, hollow ones the training rows. A long line is overfitting."
    look = style.layout(x, y_axis, 90 + 34 * len(rows), showlegend=True)
    yield found.chart("overfit", "Training against test", caption, traces, look, wide=True)


def _scatter(found: Target) -> Iterator[Chart]:
    """The lower triangle of the paper's Figure 3, for the target and the most informative numeric inputs."""
    points = found.frame("from results.scatter_point")
    points = points.pivot(index="row_id", columns="feature", values="feature_value").round(3)
    ranked = found.frame("from results.cracking_feature", "order by mutual_information desc, feature")
    varying = [name for name in ranked["feature"] if name in points and points[name].nunique() > 1]
    if not varying:
        return
    names = [*varying[:SCATTER_INPUTS], found.target]
    titles = [_panel_title(found, name) for name in names]
    panels = Panels(titles[:-1], titles[1:], 90 + 130 * (len(names) - 1))
    for row, down in enumerate(names[1:]):
        for column, across in enumerate(names[: row + 1]):
            x, y = points[[across, down]].dropna().to_numpy().T
            traces, title = [style.dots(x, y, "", style.BLUE, {"size": 3, "opacity": 0.4})], ""
            if len(set(x)) > 1 and len(set(y)) > 1:
                ends = np.array([x.min(), x.max()])
                traces.append(style.line(ends, np.polyval(np.polyfit(x, y, 1), ends), "", style.VERMILION))
                title = f"r = {np.corrcoef(x, y)[0, 1]:.2f}"
            panels.add(row, column, title, traces)
    caption = f"{len(points):,} random rows, with their least-squares line and Pearson's r."
    look = panels.layout | {"showlegend": False}
    yield found.chart(
        "scatter", "The most informative inputs, in pairs", caption, panels.traces, look, wide=True
    )


def _panel_title(found: Target, name: str) -> Plotly:
    """The unit goes on a line of its own, as a panel is narrow."""
    unit = style.plain(found.source.unit(name) or "number")
    text = f"{style.plain(found.source.input_name(name))}<br>({unit})"
    return {"title": {"text": text, "font": {"size": 11}}}


def _initiation(found: Target) -> Iterator[Chart]:
    rows = found.source.frame(
        """select base_material as name, subgrade_material || ' subgrade' as "group",
            lower_quartile_years as low, median_years as middle, upper_quartile_years as high
        from results.cracking_initiation where run_id = $run and cracked >= 5
        qualify row_number() over (order by cracked desc, name) <= 14
        order by subgrade_material, middle desc""",
        run=found.run_id,
    )
    if len(rows):
        figure = style.dot_plot(rows, axis("Age", "years", rangemode="tozero"), 378)
        caption = "Medians and quartiles of the periods that cracked, for the commonest materials."
        yield found.chart("materials", "Age at first cracking, by base material", caption, *figure)


def _material_gain(found: Target) -> Iterator[Chart]:
    rows = found.frame("from results.cracking_material_gain", "order by validation desc, model")
    if len(rows):
        labels = {
            "group": rows["validation"].map(models.VALIDATIONS),
            "name": rows["model"].map(found.name_of),
        }
        x = axis("Fall in RMSE", "%", rangemode="tozero", zeroline=True, zerolinecolor=style.GREY)
        figure = style.dot_plot(rows.assign(middle=rows["rmse_gain_pct"], **labels), x, 378)
        caption = "From knowing the base and subgrade materials. The paper reports 15 to 20%."
        yield found.chart("materials", "Gain from the materials", caption, *figure)
