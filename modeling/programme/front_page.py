"""The first sheet of a plan's workbook: the figures and charts that a director asks for."""

import json
import math
from typing import Any

import pandas as pd

from warehouse.workbooks import write_cell

MONEY, SHARE = "#,##0", "0.0%"
# The plan, worst-first and no work.
COLOURS = ["#1b6ca8", "#e08a1e", "#7a7a7a"]
# In pixels. A chart is as wide as the table of figures, and as high as so many rows.
CHART_WIDTH, CHART_ROWS, ROW_HEIGHT = 610, 15, 20
# The charts stand in two columns, below the figures and the notes beside them.
FIRST_CHART_ROW, SECOND_COLUMN = 13, 5


def add_figures(
    book: Any, sheet: Any, run: pd.Series, scenarios: pd.DataFrame, years: pd.DataFrame, long: str
) -> None:
    """`long` is the unit of length."""
    plan, rival = (scenarios[scenarios["strategy"] == name].iloc[0] for name in ("best", "worst first"))
    now, end, settings = years.iloc[0], years.iloc[-1], json.loads(run["settings"])
    base, first, last = int(now["year"]), int(years.dropna(subset="budget")["year"].min()), int(end["year"])
    figures = [
        (MONEY, "Budget, a year", plan["budget"], rival["budget"], 0),
        (MONEY, f"Spent, {first} to {last}", plan["cost"], rival["cost"], 0),
        (SHARE, f"Poor in {base}", *[now["poor"]] * 3),
        (SHARE, f"Poor in {last}", end["poor"], end["poor_worst_first"], end["poor_no_work"]),
        (SHARE, "    its 90% range", f"{end['poor_lower']:.1%} to {end['poor_upper']:.1%}"),
        (SHARE, f"Good in {base}", *[now["good"]] * 3),
        (SHARE, f"Good in {last}", end["good"], end["good_worst_first"], end["good_no_work"]),
        (MONEY, f"Benefit, lane-{long}-years", plan["benefit"], rival["benefit"], 0),
    ]
    notes = [
        *(f"Target: {target}." for target in settings["targets"]),
        "Benefit is the time that roads are kept in Good, with time in Poor counting extra.",
        f"No programme within the same rules gains over {math.ceil(1e4 * plan['gap']) / 100:g}% more than this one.",
        "Worst first spends the same budget on the worst roads each year.",
        *settings["notes"],
    ]
    aim = "the federal overall rating" if plan["measure"] == "overall" else plan["measure"]
    title = f"Pavement programme, {first} to {last}" + " (simulated data)" * bool(run["simulated"])

    sheet.hide_gridlines(2)
    for column, width in enumerate([30, 18, 18, 18, 2, 86]):
        sheet.set_column(column, column, width)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 1)
    sheet.write_string(0, 0, title, book.add_format({"bold": True, "font_size": 16}))
    sheet.write_string(1, 0, f"Rated by {aim}. Made on {run['started_at']:%Y-%m-%d}, as run {run['run_id']}.")
    header = book.add_format({"bold": True, "bottom": 1, "align": "right"})
    for column, name in enumerate(["", "This plan", "Worst first", "No work"]):
        sheet.write_string(3, column, name, header)
    for row, (style, label, *values) in enumerate(figures, 4):
        sheet.write_string(row, 0, label)
        for column, value in enumerate(values, 1):
            write_cell(sheet, row, column, value, book.add_format({"num_format": style, "align": "right"}))
    box = {"width": CHART_WIDTH, "height": (FIRST_CHART_ROW - 1) * ROW_HEIGHT, "font": {"size": 10}}
    sheet.insert_textbox(1, SECOND_COLUMN, "\n".join(notes), box | {"line": {"none": True}})


def add_charts(book: Any, sheet: Any, years: pd.DataFrame, budgets: pd.DataFrame, treatments: int) -> None:
    """They draw on the sheets Years, Budgets and Spending, the last of which has a column for each treatment."""
    charts = []
    for share in ("poor", "good"):
        named = {"This plan": share, "Worst first": f"{share}_worst_first", "No work": f"{share}_no_work"}
        series = [
            _series(name, "Years", 0, list(years).index(column), range(1, len(years) + 1), colour)
            for (name, column), colour in zip(named.items(), COLOURS, strict=True)
        ]
        charts.append(
            _chart(book, f"Share of the network that is {share.title()}", "0%", series, type="line")
        )
    if treatments:
        rows = range(1, years["budget"].count() + 1)
        series = [_series(["Spending", 0, n], "Spending", 0, n, rows) for n in range(1, treatments + 1)]
        charts.append(_chart(book, "Spending by treatment", MONEY, series, type="column", subtype="stacked"))
    if (count := len(budgets) // 2) > 1:
        x, y = list(budgets).index("budget"), list(budgets).index("poor")
        series = [
            _series("Best", "Budgets", x, y, range(1, count + 1), COLOURS[0]),
            _series("Worst first", "Budgets", x, y, range(count + 1, 2 * count + 1), COLOURS[1]),
        ]
        title = f"Poor in {years['year'].iloc[-1]}, against the yearly budget"
        charts.append(_chart(book, title, "0%", series, type="scatter", subtype="straight"))
        charts[-1].set_x_axis({"num_format": MONEY})
    for number, chart in enumerate(charts):
        sheet.insert_chart(
            FIRST_CHART_ROW + number // 2 * (CHART_ROWS + 1), number % 2 * SECOND_COLUMN, chart
        )


def _series(name: Any, sheet: str, x: int, y: int, rows: range, colour: str | None = None) -> dict[str, Any]:
    """`x` and `y` are columns of the sheet."""
    categories, values = ([sheet, rows[0], column, rows[-1], column] for column in (x, y))
    return {
        "name": name,
        "categories": categories,
        "values": values,
        "line": {"color": colour} if colour else {},
    }


def _chart(book: Any, title: str, style: str, series: list[dict[str, Any]], **kind: str) -> Any:
    chart = book.add_chart(kind)
    for one in series:
        chart.add_series(one)
    chart.set_title({"name": title, "name_font": {"size": 12}})
    chart.set_y_axis(
        {"num_format": style, "min": 0, "major_gridlines": {"visible": True, "line": {"color": "#e3e3e3"}}}
    )
    chart.set_legend({"position": "bottom"})
    chart.set_size({"width": CHART_WIDTH, "height": CHART_ROWS * ROW_HEIGHT})
    return chart
