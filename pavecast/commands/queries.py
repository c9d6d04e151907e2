"""Commands that read the warehouse."""

import logging
import sys
from typing import Any

import click

import pavecast
from pavecast.commands import options
from warehouse.units import System

log = logging.getLogger("pavecast")


@click.command()
@click.argument("query")
@options.output_format
@click.option(
    "--units",
    type=click.Choice(["metric", "us"]),
    default="metric",
    show_default=True,
    help="Units in which the query sees the warehouse. In us, thickness_mm is thickness_in.",
)
@click.option("--files", is_flag=True, help="Let the query read other files.")
@click.option("--write", is_flag=True, help="Let the query change the warehouse and write files.")
@options.db
def sql(query: str, format: str, units: System, files: bool, write: bool, db: str | None) -> None:
    """Run a query. A QUERY of - is read from stdin.

    \b
    Example:
      pavecast sql "select measure, count(*) from core.survey group by all"
    """
    from modeling.planning.freshness import answering
    from pavecast.terminal import show
    from warehouse.query import result

    text = sys.stdin.read() if query == "-" else query

    def answer(db: Any) -> None:
        with result(text, db, write=write, files=files, units=units) as rows:
            show(rows, format)

    answering(answer, db, write=write)


@click.command()
@click.argument("name")
@click.argument("file")
@options.units
@options.db
def export(name: str, file: str, units: System, db: str | None) -> None:
    """Write a table, view or query to a .parquet, .csv, .xlsx, .gpkg or .geojson file.

    A NAME of - reads the query from stdin.

    \b
    Example:
      pavecast export core.survey surveys.xlsx --units us
      pavecast export "from core.survey where measure = 'iri'" iri.csv
    """
    pavecast.export(sys.stdin.read() if name == "-" else name, file, db, units=units)
    log.info("Wrote %s", file)


@click.command()
@click.argument("name", required=False)
@click.option("--marts", is_flag=True, help="Print only the sections that each mart loses.")
@options.output_format
@options.db
def check(name: str | None, marts: bool, format: str, db: str | None) -> None:
    """Look for orphans, gaps and suspect values, and count the sections that each mart can use.

    With the NAME of a check, print the rows that it found.

    \b
    Example:
      pavecast check
      pavecast check unexplained_improvement
    """
    from pavecast.terminal import deliver, show
    from warehouse import checks

    if name:
        deliver(checks.offenders(name), db, format=format)
        return
    findings = checks.check(db)
    show(findings.marts if marts else findings.checks, format)
    if format == "table" and not marts:
        click.echo()
        show(findings.marts)
        log.info("\nFor the rows that a check found: pavecast check NAME")


@click.command()
@click.option("--out", metavar="FILE", default="report.html", show_default=True, help="The page to write.")
@options.units
@options.db
def report(out: str, units: System, db: str | None) -> None:
    """Write one HTML file on the network, its forecasts, the studies and the data.

    \b
    Example:
      pavecast report --out roads.html --units us
    """
    pavecast.report(out, db, units=units)
    log.info("Wrote %s", out)


COMMANDS: list[click.Command] = [check, sql, export, report]
