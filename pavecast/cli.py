"""The `pavecast` command."""

import logging
import os
import sys

import click

from pavecast.commands import (
    effects,
    experiments,
    forecasts,
    loading,
    planning,
    plans,
    queries,
    runs,
    studies,
    verification,
)
from warehouse.errors import PavecastError
from warehouse.interrupts import watch_for_ctrl_c


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="pavecast")
@click.option("--db", metavar="FILE", help="The warehouse. Every command takes it too.")
def pavecast(db: str | None) -> None:
    """A SQL warehouse for pavement records, and forecasts with error bars that hold.

    \b
    Example:
      pavecast demo
    """
    if db:
        os.environ["PAVECAST_DB"] = db


for module in (
    loading,
    queries,
    forecasts,
    verification,
    planning,
    effects,
    plans,
    experiments,
    studies,
    runs,
):
    for command in module.COMMANDS:
        pavecast.add_command(command)


def main() -> None:
    log = logging.getLogger("pavecast")
    log.addHandler(logging.StreamHandler(sys.stderr))
    log.setLevel(logging.INFO)
    watch_for_ctrl_c()
    try:
        pavecast(prog_name="pavecast")
    except Exception as error:
        from duckdb import Error

        # DuckDB turns Ctrl-C into an error of its own.
        if isinstance(error, RuntimeError) and str(error) == "Query interrupted":
            sys.exit("\nAborted!")
        if not isinstance(error, PavecastError | Error | OSError):
            raise
        sys.exit(f"Error: {error}")
