"""The command that shows what each kind of work did."""

import click

from pavecast.commands import options
from warehouse.units import System


@click.command()
@click.argument("measure", required=False)
@options.out
@options.units
@options.output_format
@options.db
def effects(measure: str | None, out: str | None, format: str, units: System, db: str | None) -> None:
    """Show what each kind of work does: the change at once and the years gained, with their evidence.

    `pavecast train` learns them. A class of work with too few records has a default, and its source says so.

    \b
    Example:
      pavecast effects iri
    """
    from modeling.effects.summary import effects_query
    from pavecast.terminal import deliver
    from warehouse.export import writable

    if out:
        writable(out, db)
    deliver(effects_query(db, measure), db, out=out, format=format, units=units)


COMMANDS: list[click.Command] = [effects]
