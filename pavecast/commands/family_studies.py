"""The deflection and imbalance studies, and the audit of a run by family."""

from dataclasses import replace
from typing import Any

import click

from pavecast.commands import options
from pavecast.commands.studies import run_study, show_tables, study_options

max_rows = click.option(
    "--max-rows", type=click.IntRange(1), help="Sample this many rows.  [default: what a few minutes allow]"
)


@click.command()
@click.option(
    "--validation",
    type=click.Choice(["future", "sections", "rows"]),
    multiple=True,
    help="Also score this way, beside unseen sites. The paper used rows.",
)
@max_rows
@study_options
def deflection(**settings: Any) -> None:
    """Predict next year's D0 and IRI from inputs prepared in five ways.

    \b
    Example:
      pavecast study deflection --validation rows
    """
    run_study("deflection", **settings)


def _limits(context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, float]:
    try:
        return {name: float(value) for name, value in (pair.split("=") for pair in pairs)}
    except ValueError:
        raise click.BadParameter("Write NAME=NUMBER, such as thick_asphalt_mm=100.") from None


@click.command()
@click.option(
    "--measure", default="longitudinal_cracking", show_default=True, help="What the curves describe."
)
@click.option(
    "--start", type=float, help="Metric value at age 0.  [default: fitted; 0 for the default measure]"
)
@click.option(
    "--end", type=float, help="Metric value that curves approach.  [default: the worst reading; 225]"
)
@click.option(
    "--limit",
    "limits",
    metavar="NAME=NUMBER",
    multiple=True,
    callback=_limits,
    help="Change a class limit of mart.family_limit.",
)
@click.option(
    "--min-rows", type=click.IntRange(1), default=30, show_default=True, help="Groups with fewer rows borrow."
)
@max_rows
@study_options
def imbalance(**settings: Any) -> None:
    """Fit S-curves by family of roads, and compare remedies for rare families.

    \b
    Example:
      pavecast study imbalance --measure iri --limit thick_asphalt_mm=100
    """
    run_study("imbalance", **settings)


@click.command()
@click.argument("run")
@click.option("--by", type=click.Choice(["family", "age", "both"]), help="Print this whole table instead.")
@click.option("--model", help="The model.  [default: the best]")
@click.option("--target", help="The target.  [default: the first]")
@options.output_format
@options.db
def audit(run: str, by: str | None, format: str, **choice: Any) -> None:
    """Show a run's error against the size of each family of roads, and against age.

    RUN is an id, or a name for the newest run of that name. Errors are in metric units.

    \b
    Example:
      pavecast audit iri --by family --format csv
    """
    import pavecast

    found = pavecast.audit(run, **choice)
    titles = [by] if by else ["by size", "worst", "age"]
    show_tables(replace(found, tables={title: found.tables[title] for title in titles}), format)


STUDIES = [deflection, imbalance]
COMMANDS = [audit]
