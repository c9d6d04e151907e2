"""The four published studies."""

import logging
from collections.abc import Callable
from typing import Any

import click

import pavecast
from pavecast.commands import options

log = logging.getLogger("pavecast")


allow_gaps = click.option(
    "--allow-gaps", is_flag=True, help="Keep rows that lack an input. The paper did not."
)


def study_options(command: Callable[..., None]) -> Callable[..., None]:
    full = click.option("--full", is_flag=True, help="Search with the paper's full budget. It takes hours.")
    max_rows = click.option(
        "--max-rows",
        type=click.IntRange(1),
        help="Sample this many rows.  [default: what a few minutes allow]",
    )
    all_pavements = click.option(
        "--all-pavements", is_flag=True, help="Add asphalt over concrete to the paper's flexible pavement."
    )
    shared = (options.db, options.output_format, options.units, options.scheduler, options.seed)
    for option in (*shared, full, max_rows, all_pavements):
        command = option(command)
    return command


def run_study(name: str, *, format: str, scheduler: str | None, **settings: Any) -> None:
    from pavecast.terminal import show_tables

    with pavecast.cluster(scheduler):
        outcome = pavecast.study(name, **settings)
    show_tables(outcome, format)
    log.info("Stored as run %s. `pavecast runs show` has every table.", outcome.run_id)


@click.group()
def study() -> None:
    """Run a published study on the loaded data. CSV and JSON print its first table only.

    \b
    Example:
      pavecast study roughness
    """


@study.command()
@click.option(
    "--state", "states", multiple=True, help="A state's name, or all. Repeatable.  [default: the paper's 11]"
)
@click.option(
    "--construction-no",
    "construction_numbers",
    type=click.IntRange(1),
    multiple=True,
    default=[1, 2, 3],
    show_default=True,
    help="Periods to use. Repeatable.",
)
@study_options
def cracking(**settings: Any) -> None:
    """Wheel-path cracking and its initiation age: three ensembles under three searches, and a linear model.

    \b
    Example:
      pavecast study cracking --state Texas --state Oklahoma
    """
    run_study("cracking", **settings)


@study.command()
@click.option("--all-pairs", is_flag=True, help="Use every pair of surveys, not one for each section.")
@click.option("--all-roads", is_flag=True, help="Add urban roads, and roads outside the 50 states.")
@allow_gaps
@study_options
def roughness(**settings: Any) -> None:
    """The next IRI: ten learners, SHAP, and twelve kinds of interval.

    \b
    Example:
      pavecast study roughness --seed 1
    """
    run_study("roughness", **settings)


@study.command()
@click.option(
    "--validation",
    type=click.Choice(["future", "sections", "rows"]),
    multiple=True,
    help="Also score this way, beside unseen sites. The paper used rows.",
)
@allow_gaps
@study_options
def deflection(**settings: Any) -> None:
    """Predict next year's D0 and IRI from inputs prepared in five ways.

    \b
    Example:
      pavecast study deflection --validation rows
    """
    run_study("deflection", **settings)


@study.command()
@click.option(
    "--measure", default="longitudinal_cracking", show_default=True, help="What the curves describe."
)
@click.option(
    "--start", type=float, help="Metric value at age 0.  [default: fitted; 0 for the default measure]"
)
@click.option("--end", type=float, help="Metric value that curves approach.  [default: the worst reading]")
@click.option(
    "--limit",
    "limits",
    metavar="NAME=NUMBER",
    multiple=True,
    callback=options.named_numbers,
    help="Change a class limit of mart.family_limit.",
)
@click.option(
    "--min-rows", type=click.IntRange(1), default=30, show_default=True, help="Groups with fewer rows borrow."
)
@study_options
def imbalance(**settings: Any) -> None:
    """Fit S-curves by family of roads, and compare remedies for rare families.

    \b
    Example:
      pavecast study imbalance --measure iri --limit thick_asphalt_mm=100
    """
    run_study("imbalance", **settings)


COMMANDS: list[click.Command] = [study]
