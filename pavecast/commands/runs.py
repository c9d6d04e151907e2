"""Commands that look into stored runs, and choose or remove them."""

import logging
from dataclasses import replace
from typing import Any

import click

import pavecast
from pavecast.commands import options
from warehouse.units import System

log = logging.getLogger("pavecast")


@click.group(invoke_without_command=True)
@options.output_format
@options.db
@click.pass_context
def runs(context: click.Context, format: str, db: str | None) -> None:
    """List, show, compare, choose and remove runs.

    \b
    Example:
      pavecast runs
      pavecast runs show cracking
    """
    context.default_map = dict.fromkeys(runs.commands, {"db": db, "format": format})  # noqa: RUF024
    if not context.invoked_subcommand:
        context.invoke(list_runs, format=format, db=db)


@runs.command("list")
@options.output_format
@options.db
def list_runs(format: str, db: str | None) -> None:
    """List the runs, newest first.

    \b
    Example:
      pavecast runs list --format csv
    """
    from pavecast.terminal import show

    show(pavecast.runs(db), format)


@runs.command()
@click.argument("run")
@options.units
@options.output_format
@options.db
def show(run: str, units: System, format: str, db: str | None) -> None:
    """Show a run's scores, tables and settings. RUN is an id, or a name for its newest run.

    \b
    Example:
      pavecast runs show roughness
    """
    from pavecast.terminal import show_tables

    show_tables(pavecast.show_run(run, db, units=units), format)


@runs.command()
@click.argument("run", nargs=-1, required=True)
@options.output_format
@options.db
def compare(run: tuple[str, ...], format: str, db: str | None) -> None:
    """Show several runs' scores together, and the settings in which they differ.

    \b
    Example:
      pavecast runs compare three-inputs four-inputs
    """
    from pavecast.terminal import show_tables

    show_tables(pavecast.compare_runs(run, db), format)


@runs.command()
@click.argument("run")
@options.db
def choose(run: str, db: str | None) -> None:
    """Make forecasts of its measure use this trained run, in place of the newest.

    \b
    Example:
      pavecast runs choose r3fa91c2
    """
    log.info("Forecasts now use run %s.", pavecast.choose_run(run, db))


@runs.command()
@click.argument("run_id", nargs=-1, required=True)
@options.db
def remove(run_id: tuple[str, ...], db: str | None) -> None:
    """Delete runs by id, with their results. Forecasts made from them stay, for `pavecast verify`.

    \b
    Example:
      pavecast runs remove r3fa91c2
    """
    pavecast.remove_runs(run_id, db)
    log.info("Removed %s.", ", ".join(run_id))


@click.command()
@click.argument("run")
@click.option("--by", type=click.Choice(["family", "age", "both"]), help="Print this whole table instead.")
@click.option("--model", help="The model.  [default: the best]")
@click.option("--target", help="The target.  [default: the first]")
@click.option("--age-zero", is_flag=True, help="Keep readings of surfaces under half a year old.")
@options.units
@options.output_format
@options.db
def audit(run: str, by: str | None, format: str, **choice: Any) -> None:
    """Show a run's error against the size of each family of roads, and against age.

    RUN is an id, or a name for the newest run of that name.

    \b
    Example:
      pavecast audit iri --by family --format csv
    """
    from pavecast.terminal import show_tables

    found = pavecast.audit(run, **choice)
    titles = [by] if by else ["by size", "worst", "age"]
    show_tables(replace(found, tables={title: found.tables[title] for title in titles}), format)


COMMANDS: list[click.Command] = [runs, audit]
