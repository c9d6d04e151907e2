"""The deflection study's part of the report."""

from collections.abc import Iterator

import pandas as pd

from modeling.report import models, style
from modeling.report.blocks import Block, Chart, Table
from modeling.report.models import VALIDATIONS, Target
from modeling.report.style import axis, layout

SUMMARY = (
    "How the preparation of inputs changes next year's prediction. Scenario 1 takes raw basins, 2 their "
    "indexes, 3 their classes, 4 traffic classes too, and 5 tunes the learners as well."
)
_SEGMENT = {
    "d0_micron": "D0",
    "iri": "IRI",
    "five_year_esal": "Five-year load",
    "sci_micron": "SCI",
    "bdi_micron": "BDI",
    "bci_micron": "BCI",
    "area_cm": "AREA",
    "surface_age_years": "Surface age",
}


def draw(found: Target) -> Iterator[Block]:
    yield from _scenario_grids(found)
    yield from (chart for chart in models.errors(found) if not chart.name.endswith("densities"))
    yield from _field(found)
    yield from _segments(found)
    yield from _squared_errors(found)


def _field(found: Target) -> Iterator[Chart]:
    """The paper's Figure 2."""
    rows = found.frame("from results.deflection_field", "order by history_years, segment")
    for years, own in rows.groupby("history_years"):
        dash = {"symbol": "line-ew", "size": 22, "line": {"width": 2, "color": style.INK}}
        traces = [
            style.dots(own["segment"], own["actual"], "Measured", style.INK, dash),
            style.dots(
                own["segment"] - 0.27, own["last_value"], "Last value", style.GREY, {"symbol": "x-thin-open"}
            ),
        ]
        for place, learner in enumerate(("svr", "random_forest", "mlp")):
            x, marker = own["segment"] - 0.09 + 0.18 * place, {"symbol": style.SYMBOLS[place]}
            traces.append(style.dots(x, own[learner], models.in_words(learner), style.series(place), marker))
        look = layout(
            axis("Segment", "number", dtick=1, showgrid=False),
            axis(f"Next year's {found.source.words(found.target)}", found.unit),
            340,
            hovermode="y",
        )
        title = f"Predicted against measured, {years} years of history"
        caption = "The tuned models, each fitted without the segment's site."
        yield found.chart(f"field-{years}y", title, caption, traces, look)


def _segments(found: Target) -> Iterator[Table]:
    """The paper's Table 9."""
    rows = found.frame("from results.deflection_segment", "order by segment")
    table = pd.DataFrame({"Segment": rows["segment"], "Section": rows["section_id"]})
    for column, words in _SEGMENT.items():
        # The unit that ends a column's name changes with the report's units.
        [(_, values)] = rows.filter(regex=f"^{column.rsplit('_', 1)[0]}(_[a-z]+)?$").items()
        if values.notna().any():
            header = style.with_unit(words, found.source.unit(column))
            table[header] = values.round(style.decimals(values.median()))
    if len(table):
        caption = (
            "Chosen to differ in traffic, structure, roughness and age. Version 0.1.0 drew them at random."
        )
        yield Table("The ten segments", caption, table)


def _squared_errors(found: Target) -> Iterator[Table]:
    """The MSEs of the paper's Tables 3 to 8."""
    cells = found.frame(
        "from results.deflection_grid", "and not scaled order by given_d0, learner desc, model"
    )
    ours = cells.pivot(index="model", columns="validation", values="mse")
    cells = cells[cells["validation"] == "sites"].set_index("model")
    columns = {VALIDATIONS[name]: ours[name] for name in VALIDATIONS if name in ours}
    columns |= {"Last value, unseen sites": cells["last_value_mse"], "Published": cells["published_mse"]}
    table = pd.DataFrame(columns).loc[cells.index].rename(index=found.name_of).reset_index(names="Model")
    caption = f"MSE, in ({found.unit})². The paper's is of São Paulo's roads, with random rows held out."
    yield Table("Squared errors, beside the published", caption, table, folded=True)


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
