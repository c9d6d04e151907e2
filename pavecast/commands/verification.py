"""The command that scores stored forecasts against later surveys."""

from typing import Any

import click

from pavecast.commands import options
from warehouse.units import System


@click.command()
@click.argument("measure", required=False)
@click.option("--run", metavar="ID", help="Only this forecast, or those made from this training run.")
@click.option("--by-year", is_flag=True, help="Give a row for each number of years ahead.")
@click.option("--rows", is_flag=True, help="List each later survey beside its forecast instead.")
@options.out
@options.units
@options.output_format
@options.db
def verify(out: str | None, format: str, units: System, db: str | None, **given: Any) -> None:
    """Score stored forecasts against the surveys that came later, beside repeating the last reading.

    Each run of `pavecast forecast` gets a row of its own. Roads repaired since are left out, and counted.

    \b
    Example:
      pavecast verify iri --by-year
    """
    from modeling.verification import verification_query
    from pavecast.terminal import deliver
    from warehouse.export import writable

    if out:
        writable(out, db)
    deliver(verification_query(db=db, **given), db, out=out, format=format, units=units)


COMMANDS: list[click.Command] = [verify]
