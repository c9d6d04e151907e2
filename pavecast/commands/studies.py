"""What the study commands share."""

import logging
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from pavecast.commands import options

if TYPE_CHECKING:
    from modeling.runs import Outcome


def study_options(command: Callable[..., None]) -> Callable[..., None]:
    full = click.option("--full", is_flag=True, help="Search with the paper's full budget. It takes hours.")
    for option in (options.db, options.output_format, options.scheduler, options.seed, full):
        command = option(command)
    return command


def run_study(name: str, *, format: str, scheduler: str | None, **settings: Any) -> None:
    from modeling.parallel import cluster
    from modeling.studies import study

    with cluster(scheduler):
        outcome = study(name, **settings)
    show_tables(outcome, format)
    logging.getLogger("pavecast").info(
        "Stored as run %s. `pavecast runs show` has every table.", outcome.run_id
    )


def show_tables(outcome: "Outcome", format: str) -> None:
    """People get every table under its title. CSV and JSON hold one table, so programs get the first."""
    from pavecast.terminal import show

    if format != "table":
        show(next(iter(outcome.tables.values()), None), format)
        return
    for title, table in outcome.tables.items():
        click.echo(f"\n{title}{' (simulated data)' if outcome.simulated else ''}\n")
        show(table)
