"""A plan as a workbook: a page for a director, and behind it the projects, the work and what was assumed."""

import json
from typing import Any

import pandas as pd

from modeling.programme.front_page import MONEY, SHARE, add_charts, add_figures
from modeling.programme.rules import Rules, read_rules
from modeling.programme.usual_limits import usual_limits
from warehouse import conversion, workbooks
from warehouse.attach import Connection
from warehouse.database import Db, connect
from warehouse.files import File, destination, replacing
from warehouse.quoting import literal
from warehouse.units import System

LENGTH = "#,##0.0"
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
        add_figures(book, summary, run, main, years, long)
        add_charts(book, summary, years, budgets, treatments)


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
        book.add_format({"num_format": f"[<100]0.00;{MONEY}"}),
    )
    sheet.set_column(0, len(lines[0]) - 1, width)
    for row, line in enumerate(lines):
        for place, value in enumerate(line):
            workbooks.write_cell(sheet, row, place, value, money if row else bold)
