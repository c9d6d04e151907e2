"""The roughness study's part of the report."""

from collections.abc import Iterator

import pandas as pd

from modeling.report import models, paper, style
from modeling.report.blocks import Block, Chart
from modeling.report.models import Target
from modeling.report.style import axis

SUMMARY = f"Several learners predict IRI, and conformal methods put intervals on it. {paper.WHY_TWO}"


def draw(found: Target) -> Iterator[Block]:
    rows = found.source.frame(
        "select model, metric, sites, random_rows as rows, paper from results.roughness_performance "
        "where run_id = $run and metric in ('r2', 'mae')",
        run=found.run_id,
    ).pivot(index="model", columns="metric")
    table = pd.DataFrame(
        {f"{metric}_{side}": rows[side][metric] for metric in ("r2", "mae") for side in paper.SIDES}
    )
    table[table.filter(like="mae_").columns] *= found.source.scale_of("iri").factor
    yield from paper.beside(found, table.sort_values("r2_sites", ascending=False).reset_index())
    yield from paper.workbench(found, table["r2_paper"].max())
    yield from _intervals(found)
    yield from models.screening(found)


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
