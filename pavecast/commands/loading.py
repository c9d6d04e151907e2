"""Commands that bring files into the warehouse."""

from typing import Any

import click

import pavecast
from pavecast.commands import options


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option(
    "--units",
    type=click.Choice(["metric", "us"]),
    help="Units of LTPP tables that come with no Field Reference.  [default: told from the values]",
)
@click.option("--mapping", metavar="FILE", help="TOML that says what an agency's columns hold.")
@click.option("--skip-bad", is_flag=True, help="Load the good rows and keep the others in meta.rejected_row.")
@click.option(
    "--dates",
    type=click.Choice(["mdy", "dmy"]),
    help="Whether 10/05/1993 has the month or the day first.  [default: told from the other dates]",
)
@click.option(
    "--decimal",
    type=click.Choice(["point", "comma"]),
    help="The decimal mark.  [default: told from the other numbers]",
)
@click.option(
    "--earlier",
    type=click.Choice(["replace", "keep"]),
    help="What becomes of an earlier file of the same name.  [default: replaced if most rows repeat]",
)
@options.output_format
@options.db
def load(paths: tuple[str, ...], format: str, **settings: Any) -> None:
    """Load files or folders, creating the warehouse if need be.

    Reads InfoPave zips and workbooks, CSV, Parquet, Access and GIS files. A load happens wholly or not
    at all, and a later one wins by key. A corrected file replaces its earlier version.

    \b
    Examples:
      pavecast load Bucket_12345.zip
      pavecast load surveys/ --mapping agency.toml
    """
    from pavecast.terminal import show

    show(pavecast.load(*paths, **settings), format)


@click.command()
@options.output_format
@options.db
def loads(format: str, db: str | None) -> None:
    """List the loads, oldest first.

    \b
    Example:
      pavecast loads
    """
    from pavecast.terminal import show

    show(pavecast.loads(db), format)


@click.command()
@click.argument("load_id", type=int)
@options.output_format
@options.db
def unload(load_id: int, format: str, db: str | None) -> None:
    """Take a load back, restoring whatever it overwrote or removed.

    If a later load builds on it, nothing changes and that load is named.

    \b
    Example:
      pavecast unload 3
    """
    from pavecast.terminal import show

    show(pavecast.unload(load_id, db), format)


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
def mapping(paths: tuple[str, ...]) -> None:
    """Draft the mapping for an agency's files or folders, and print it.

    Columns and units are guessed from names and values. Check each line and replace every "?".

    \b
    Example:
      pavecast mapping surveys.csv > agency.toml
    """
    # A mapping must be UTF-8, whatever the terminal's own encoding.
    click.echo(pavecast.draft_mapping(*paths).encode(), nl=False)


COMMANDS: list[click.Command] = [load, loads, unload, mapping]
