"""A plan as a workbook: a page for a director, and behind it the projects, the work and what was assumed."""

import json
from typing import Any

import pandas as pd

from modeling.programme.rules import Rules, read_rules
from modeling.programme.usual_limits import usual_limits
from warehouse import conversion, workbooks
from warehouse.attach import Connection
from warehouse.database import Db, connect
from warehouse.files import File, destination, replacing
from warehouse.quoting import literal
from warehouse.units import System

MONEY, SHARE, LENGTH = "#,##0", "0.0%", "#,##0.0"
STYLES = {
    **dict.fromkeys(["budget", "cost", "sections"], MONEY),
    **dict.fromkeys(["benefit", "lane_km", "lane_mi"], LENGTH),
    **dict.fromkeys(["begin_km", "end_km", "begin_mi", "end_mi"], "0.000"),
    **dict.fromkeys(["value_without", "value_with"], "0.00"),
    **dict.fromkeys(["good", "fair", "poor", "poor_lower", "poor_upper", "poor_without", "poor_with"], SHARE),
    **dict.fromkeys(["good_worst_first", "poor_worst_first", "good_no_work", "poor_no_work"], SHARE),
    "gap": "0.00%",
}
WIDTHS = {
    "budget": 15,
    "cost": 15,
    "treatment": 24,
    "route": 22,
    "section_id": 18,
    "effect_source": 24,
    "strategy": 12,
}
# The plan, worst-first and no work.
COLOURS = ["#1b6ca8", "#e08a1e", "#7a7a7a"]

# Each query is given the run, and the columns that place a row on its route.
_SHEETS = {
    "Years": """
        with rivals as (
            select year, strategy, good, poor
            from results.scenario inner join results.scenario_year using (run_id, scenario)
            where run_id = {run} and strategy != 'best'
            qualify scenario = min(scenario) over (partition by strategy)
        )
        select
            plan.* exclude (run_id, scenario, good_lower, good_upper), worst.poor as poor_worst_first,
            idle.poor as poor_no_work, worst.good as good_worst_first, idle.good as good_no_work
        from results.scenario_year as plan
        inner join rivals as worst on plan.year = worst.year and worst.strategy = 'worst first'
        inner join rivals as idle on plan.year = idle.year and idle.strategy = 'no work'
        where run_id = {run} and scenario = 1 order by plan.year""",
    "Budgets": """
        select * exclude (run_id, scenario, measure) from results.scenario_outcome where run_id = {run}
        order by strategy = 'no work', strategy, budget""",
    "Projects": """
        select project, year, treatment, {place} first_section_id, sections, {lanes}, cost, benefit, committed
        from results.scenario_project where run_id = {run} and scenario = 1 order by project""",
    "Work": """
        select
            section_id, year, treatment, cost, benefit, project, {place} {lanes}, committed, measure, value_without,
            value_with, rating_without, rating_with, poor_without, poor_with, effect_source
        from results.scenario_work where run_id = {run} and scenario = 1 order by project, {begin}""",
}
_VIEWS = ["scenario_work", "scenario_project", "scenario_outcome", "scenario_year"]


def write_workbook(run_id: str, file: File, db: Db, units: System) -> None:
    path = destination(file, db)
    long, short, per_long = ("mi", "ft", 5280) if units == "us" else ("km", "m", 1000)
    with connect(db) as con, replacing(path) as draft, workbooks.workbook(draft) as book:
        run = con.execute("from results.run where run_id = ?", [run_id]).df().iloc[0]
        rules = read_rules(json.loads(run["settings"])["rules"])
        query = "select count(route) > 0, count(begin_m) > 0, min(measure) from results.scenario_work where run_id = ?"
        [(has_routes, has_limits, shown)] = con.execute(query, [run_id]).fetchall()
        limits = "".join(f"{end}_{short} / {per_long} as {end}_{long}, " for end in ("begin", "end"))
        parts = {"run": literal(run_id), "lanes": f"lane_{long}", "begin": f"begin_{short}"}
        queries = {
            name: query.format(**parts, place="route, " * has_routes + limits * has_limits)
            for name, query in _SHEETS.items()
        }
        meanings = {
            k: v
            for view in reversed(_VIEWS)
            for k, v in conversion.meanings(con, "results", view, units).items()
        }
        reading_unit = conversion.unit_of(con, shown or "", units).name

        summary = book.add_worksheet("Summary")
        with conversion.in_units(con, " ".join(queries.values()), units):
            years, budgets = con.sql(queries["Years"]).df(), con.sql(queries["Budgets"]).df()
            main = con.sql(f"from results.scenario where run_id = {parts['run']} order by scenario").df()
            columns = []
            for name, query in queries.items():
                rows = con.sql(query)
                columns += rows.columns
                sheet = workbooks.add_rows(book, name, rows, STYLES, WIDTHS)
                if name in ("Projects", "Work"):
                    sheet.autofilter(0, 0, sheet.dim_rowmax, len(rows.columns) - 1)
        treatments = _add_spending(book, con, run_id, years)
        _add_assumptions(book, con, run_id, rules)
        units_shown = {
            "benefit": f"lane-{long}-years",
            "value_without": reading_unit,
            "value_with": reading_unit,
        }
        described = [
            (n, units_shown.get(n, meanings[n].unit), meanings[n].description)
            for n in dict.fromkeys(columns)
            if n in meanings
        ]
        workbooks.add_legend(book, "Columns", described)
        last_row = _add_summary(book, summary, run, main, years, long)
        _add_charts(book, summary, last_row + 2, years, budgets, treatments)


def _add_summary(
    book: Any, sheet: Any, run: pd.Series, scenarios: pd.DataFrame, years: pd.DataFrame, long: str
) -> int:
    """Returns the last row written."""
    plan, rival = (scenarios[scenarios["strategy"] == name].iloc[0] for name in ("best", "worst first"))
    planned, now, end = years.dropna(subset="budget"), years.iloc[0], years.iloc[-1]
    first, last = int(planned["year"].iloc[0]), int(end["year"])
    aim = "the federal overall rating" if plan["measure"] == "overall" else plan["measure"]
    lines: list[tuple[tuple[Any, ...], str]] = [
        *(((f"Target: {goal}.",), "text") for goal in json.loads(run["settings"])["targets"]),
        ((f"Rated by {aim}. Made on {run['started_at']:%Y-%m-%d}, as run {run['run_id']}.",), "text"),
        ((), "text"),
        (("", "This plan", "Worst first", "No work"), "head"),
        (("Budget, a year", plan["budget"], rival["budget"], 0), MONEY),
        ((f"Spent, {first} to {last}", plan["cost"], rival["cost"], 0), MONEY),
        ((f"Poor in {now['year']:.0f}", *[now["poor"]] * 3), SHARE),
        ((f"Poor in {last}", end["poor"], end["poor_worst_first"], end["poor_no_work"]), SHARE),
        (("    its 90% range", f"{end['poor_lower']:.1%} to {end['poor_upper']:.1%}"), SHARE),
        ((f"Good in {now['year']:.0f}", *[now["good"]] * 3), SHARE),
        ((f"Good in {last}", end["good"], end["good_worst_first"], end["good_no_work"]), SHARE),
        ((f"Benefit, lane-{long}-years", plan["benefit"], rival["benefit"], 0), MONEY),
        ((), "text"),
        (("Benefit is the time that roads are kept in Good, with time in Poor counting extra.",), "text"),
        (
            (f"No programme within the same rules can gain over {plan['gap']:.2%} more than this one.",),
            "text",
        ),
        (("Worst first spends the same budget on the worst roads each year.",), "text"),
    ]
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, 30)
    sheet.set_column(1, 3, 18)
    sheet.fit_to_pages(1, 0)
    title = f"Pavement programme, {first} to {last}" + " (simulated data)" * bool(run["simulated"])
    sheet.write_string(0, 0, title, book.add_format({"bold": True, "font_size": 16}))
    for row, (cells, style) in enumerate(lines, 1):
        look = (
            {"bold": True, "bottom": 1}
            if style == "head"
            else {}
            if style == "text"
            else {"num_format": style}
        )
        for place, value in enumerate(cells):
            workbooks.write_cell(
                sheet, row, place, value, book.add_format(look | {"align": "right" if place else "left"})
            )
    return len(lines)


def _add_charts(
    book: Any, sheet: Any, row: int, years: pd.DataFrame, budgets: pd.DataFrame, treatments: int
) -> None:
    def cells(name: str, column: int, first: int, last: int) -> list[Any]:
        return [name, first, column, last, column]

    def chart(title: str, axis: str, series: list[dict[str, Any]], x_axis: str = "0", **kind: str) -> Any:
        made = book.add_chart(kind)
        for one in series:
            made.add_series(one)
        made.set_title({"name": title, "name_font": {"size": 12}})
        made.set_x_axis({"num_format": x_axis})
        made.set_y_axis(
            {"num_format": axis, "min": 0, "major_gridlines": {"visible": True, "line": {"color": "#e3e3e3"}}}
        )
        made.set_legend({"position": "bottom"})
        made.set_size({"width": 610, "height": 300})
        return made

    charts = []
    for share in ("poor", "good"):
        named = {"This plan": share, "Worst first": f"{share}_worst_first", "No work": f"{share}_no_work"}
        series = [
            {
                "name": name,
                "categories": cells("Years", 0, 1, len(years)),
                "values": cells("Years", list(years).index(column), 1, len(years)),
                "line": {"color": colour},
            }
            for (name, column), colour in zip(named.items(), COLOURS, strict=True)
        ]
        charts.append(chart(f"Share of the network that is {share.title()}", "0%", series, type="line"))
    planned = years["budget"].count()
    series = [
        {
            "name": ["Spending", 0, n],
            "categories": cells("Spending", 0, 1, planned),
            "values": cells("Spending", n, 1, planned),
        }
        for n in range(1, treatments + 1)
    ]
    if series:
        charts.append(chart("Spending by treatment", MONEY, series, type="column", subtype="stacked"))
    if (count := len(budgets) // 2) > 1:
        series = [
            {
                "name": name,
                "categories": cells("Budgets", list(budgets).index("budget"), first, first + count - 1),
                "values": cells("Budgets", list(budgets).index("poor"), first, first + count - 1),
                "line": {"color": colour},
            }
            for name, first, colour in zip(["Best", "Worst first"], [1, count + 1], COLOURS, strict=False)
        ]
        title = f"Poor in {years['year'].iloc[-1]}, against the yearly budget"
        charts.append(chart(title, "0%", series, MONEY, type="scatter", subtype="straight"))
    for number, made in enumerate(charts):
        sheet.insert_chart(row + 16 * number, 0, made)


def _add_spending(book: Any, con: Connection, run_id: str, years: pd.DataFrame) -> int:
    """A sheet with a row for each year and a column for each treatment used. Returns how many those are."""
    query = """select year, treatment, sum(cost) as cost from results.scenario_work
        where run_id = ? and scenario = 1 group by all"""
    spent = con.execute(query, [run_id]).df().pivot(index="year", columns="treatment", values="cost")
    spent = spent.reindex(years.dropna(subset="budget")["year"]).fillna(0)
    _add_lines(
        book,
        "Spending",
        [["year", *spent.columns], *([str(year), *row] for year, row in spent.iterrows())],
        18,
    )
    return len(spent.columns)


def _add_assumptions(book: Any, con: Connection, run_id: str, rules: Rules) -> None:
    query = """select treatment, string_agg(distinct effect_source, '; ' order by effect_source)
        from results.scenario_work where run_id = ? group by treatment"""
    sources = dict(con.execute(query, [run_id]).fetchall())
    lines: list[list[Any]] = [
        ["treatment", "class", "cost", "per", "least gap, years", "effect from", "allowed when"]
    ]
    for name, one in rules.treatment.items():
        when = one.when or usual_limits(name, one)
        lines.append(
            [name, one.work_class, one.cost, one.per, one.min_gap_years, sources.get(name, "not used"), when]
        )
    settings = rules.plan.model_dump(exclude_none=True, exclude={"budget"}) | {
        "units of the rules": rules.units
    }
    scopes = [(kind, scope) for kind in ("limit", "forbidden") for scope in getattr(rules, kind)]
    lines += [[], *([name, str(value)] for name, value in settings.items())]
    lines += [[kind, str(scope.model_dump(exclude_none=True))] for kind, scope in scopes]
    _add_lines(book, "Assumptions", lines, 24)


def _add_lines(book: Any, name: str, lines: list[list[Any]], width: int) -> None:
    sheet, bold, money = (
        book.add_worksheet(name),
        book.add_format({"bold": True}),
        book.add_format({"num_format": MONEY}),
    )
    sheet.set_column(0, len(lines[0]) - 1, width)
    for row, line in enumerate(lines):
        for place, value in enumerate(line):
            workbooks.write_cell(sheet, row, place, value, money if row else bold)
