"""The deflection study's part of the report."""

from collections.abc import Iterator

import pandas as pd

from modeling.report import models, style
from modeling.report.blocks import Block, Chart
from modeling.report.models import VALIDATIONS, Target
from modeling.report.style import layout

SUMMARY = (
    "How the preparation of inputs changes next year's prediction. Scenario 1 takes raw basins, 2 their "
    "indexes, 3 their classes, 4 traffic classes too, and 5 tunes the learners as well."
)


def draw(found: Target) -> Iterator[Block]:
    yield from _scenario_grids(found)
    yield from (chart for chart in models.errors(found) if not chart.name.endswith("densities"))


def _scenario_grids(found: Target) -> Iterator[Chart]:
    cells = found.frame("from results.deflection_grid", "order by given_d0, learner, history_years")
    for given_d0, rows in cells.groupby("given_d0"):
        suffix, name = (", given predicted D0", "-given-d0") if given_d0 else ("", "")
        for validation, ours in rows.groupby("validation"):
            title = f"R² on {VALIDATIONS[str(validation)].lower()}{suffix}"
            caption = f"Repeating the last reading scores {ours['last_value_r2'].iloc[0]:.2f}."
            yield _grid(found, f"grid-{validation}{name}", title, caption, ours, "r2")
        paper = rows[(rows["validation"] == "sites") & ~rows["scaled"]]
        caption = "On São Paulo's roads, with random rows held out."
        yield _grid(
            found, f"grid-published{name}", f"R² as published{suffix}", caption, paper, "published_r2"
        )


def _grid(found: Target, name: str, title: str, caption: str, cells: pd.DataFrame, value: str) -> Chart:
    scaled = cells["scaled"].map({True: " scaled", False: ""})
    label = (
        cells["learner"].map(models.in_words) + scaled + ", " + cells["history_years"].astype(str) + " years"
    )
    matrix = cells.assign(label=label).pivot(index="label", columns="scenario", values=value)
    trace = style.grid(matrix.columns.astype(str), matrix.index, matrix, style.SEQUENTIAL, 0, 1, "%{text}")
    trace["text"] = (
        matrix.map(lambda r2: "" if pd.isna(r2) else "&lt; 0" if r2 < 0 else f"{r2:.2f}").to_numpy().tolist()
    )
    look = layout(
        style.categories("Scenario"), style.categories(autorange="reversed", dtick=1), 60 + 26 * len(matrix)
    )
    return found.chart(name, title, caption, [trace | {"showscale": False}], look)
