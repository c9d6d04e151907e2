"""Options that several commands share."""

import click

db = click.option("--db", metavar="FILE", help="The warehouse.  [default: PAVECAST_DB, else pavecast.duckdb]")
units = click.option(
    "--units",
    type=click.Choice(["metric", "us"]),
    default="metric",
    show_default=True,
    help="Units of the output.",
)
output_format = click.option(
    "--format",
    type=click.Choice(["table", "csv", "json"]),
    default="table",
    show_default=True,
    help="How to print.",
)
seed = click.option(
    "--seed", type=click.IntRange(0, 2**31 - 1), default=0, show_default=True, help="Random seed."
)
scheduler = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on this Dask cluster, not on local cores."
)
