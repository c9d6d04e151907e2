"""Commands that decide the work: drafting the treatments, and making a plan."""

import json
import logging
import re
from typing import Any

import click

import pavecast
from pavecast.commands import options
from warehouse.units import System

log = logging.getLogger("pavecast")

ROWS_SHOWN = 10


def _sums(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> list[float] | None:
    if any(re.search(r"\d,\d{3}(,|$)", text) for text in given):
        raise click.BadParameter("A comma parts budgets. Write 250000000 or 250e6, or repeat the option.")
    try:
        return [float(part) for text in given for part in text.split(",")] or None
    except ValueError:
        raise click.BadParameter("Write it as a plain number, such as 250000000 or 250e6.") from None


@click.command()
@options.units
@options.db
def treatments(units: System, db: str | None) -> None:
    """Draft a treatments file from the work on record, with example costs.

    \b
    Example:
      pavecast treatments --units us > treatments.toml
    """
    click.echo(pavecast.treatments(db, units=units).encode(), nl=False)
    log.info("The costs in this draft are examples. Put in your own before you rely on a plan.")


@click.command()
@click.argument("treatments")
@click.option(
    "--budget",
    metavar="SUM",
    multiple=True,
    callback=_sums,
    help="Money for each year. Give several to compare them.",
)
@click.option(
    "--target", multiple=True, help='Find the least level budget for "poor<=5%" or "good>=60% from 2030".'
)
@click.option(
    "--confidence", type=float, help="Meet the target with this probability.  [default: in expectation]"
)
@click.option("--years", type=int, help="Years to plan.  [default: 10]")
@click.option(
    "--start-year", type=int, help="First year of work.  [default: the one after the latest survey]"
)
@click.option("--measure", help="Aim at this measure.  [default: overall, or the one most widely forecast]")
@click.option(
    "--weight",
    type=click.Choice(["lane-length", "area", "traffic"]),
    help="What a section counts for.  [default: lane-length]",
)
@click.option(
    "--committed", metavar="FILE", help="Work that is decided: rows of section_id, year and treatment."
)
@options.picking
@click.option("--name", default="plan", help="Name of the run.")
@click.option(
    "--out",
    metavar="FILE",
    help="Write the workbook (.xlsx), or the work as .csv, .parquet, .gpkg or .geojson.",
)
@options.units
@options.output_format
@options.scheduler
@options.db
def plan(scheduler: str | None, format: str, **given: Any) -> None:
    """Choose the best programme of work for a budget, or find the budget for a target.

    TREATMENTS is a file such as `pavecast treatments` drafts.

    \b
    Examples:
      pavecast plan treatments.toml --budget 250e6 --years 10 --out plan.xlsx
      pavecast plan treatments.toml --budget 250e6,150e6,350e6
      pavecast plan treatments.toml --target "poor<=5%"
    """
    from pavecast.terminal import show

    with pavecast.cluster(scheduler):
        work = pavecast.plan(**given)
    if format == "table":
        show_summary(given["db"], given["units"])
    elif not given["out"]:
        show(work, format)
    log.info(
        "%d treatments are in results.plan. For one section's reasons: pavecast explain plan SECTION",
        len(work),
    )


def show_summary(db: str | None, units: System) -> None:
    """The newest plan: its years, its scenarios, and its first projects."""
    from pavecast.terminal import show

    def table(title: str, query: str) -> None:
        click.echo(f"\n{title}{' (simulated data)' * bool(run.simulated)}\n")
        show(
            pavecast.sql(query.format(run=f"run_id = '{run.run_id}'", lanes=f"lane_{long}"), db, units=units)
        )

    long = "mi" if units == "us" else "km"
    run = pavecast.sql(_NEWEST, db).iloc[0]
    for goal in json.loads(run.settings)["targets"]:
        click.echo(f"{goal}, takes {run.budget:,.0f} a year. Under {run.least_budget:,.0f} it cannot be met.")
    table(f"The plan by year, rated by {run.measure}, in percent of the network", _YEARS)
    table(
        f"The last year against money. Benefit is in lane-{long}-years, and gap_pct is how far the best can be",
        _SCENARIOS,
    )
    table(f"The {ROWS_SHOWN} projects that gain most", _PROJECTS)


_NEWEST = """
    select * from results.run inner join results.scenario using (run_id)
    where scenario = 1 order by started_at desc limit 1"""
_YEARS = """
    select
        year, format('{{:,.0f}}', cost) as cost, round({lanes}, 1) as {lanes}, round(100 * good, 1) as good,
        round(100 * poor, 1) as poor, printf('%.1f to %.1f', 100 * poor_lower, 100 * poor_upper) as poor_range,
        round(100 * poor_with_no_work, 1) as poor_with_no_work
    from results.plan_year where {run} order by year"""
_SCENARIOS = """
    select
        strategy, format('{{:,.0f}}', budget) as budget, format('{{:,.0f}}', cost) as spent,
        round(benefit, 1) as benefit, ceil(1e4 * gap) / 100 as gap_pct,
        round(100 * good, 1) as good, round(100 * poor, 1) as poor
    from results.scenario_outcome as outcome where {run} order by outcome.budget, strategy"""
_PROJECTS = f"""
    select
        year, treatment, route, first_section_id, sections, round({{lanes}}, 2) as {{lanes}},
        format('{{{{:,.0f}}}}', cost) as cost, round(benefit, 1) as benefit
    from results.scenario_project as project where {{run}} and scenario = 1
    order by project.benefit desc, project.project limit {ROWS_SHOWN}"""

COMMANDS: list[click.Command] = [treatments, plan]
