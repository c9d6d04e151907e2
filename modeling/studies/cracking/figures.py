"""The cracking study's part of the report."""

from collections.abc import Iterator

import pandas as pd

from modeling.report import models, paper, style
from modeling.report.blocks import Block, Chart
from modeling.report.models import Target
from modeling.report.style import axis
from warehouse.units import US_UNITS

SUMMARY = f"Tree ensembles predict wheel-path cracking and the age at which it starts. {paper.WHY_TWO}"


def draw(found: Target) -> Iterator[Block]:
    rows = found.frame("from results.cracking_performance", "and slice = 'test'")
    # The view keeps the paper's units.
    unit = rows["unit"].iloc[0] if len(rows) else ""
    mae = rows.filter(like="mae_")
    if unit == "ft/100ft2" and found.source.units == "metric":
        mae = mae / US_UNITS["m/100m2"].factor
    yield from paper.beside(found, pd.concat([rows["model"], rows.filter(like="r2_"), mae], axis=1))
    yield from paper.workbench(found, rows["r2_paper"].max())
    yield from (_initiation if found.target == "crack_initiation_age" else _material_gain)(found)
    yield from models.screening(found)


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
