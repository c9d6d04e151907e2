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
out = click.option(
    "--out",
    metavar="FILE",
    help="Write to a .csv, .parquet, .xlsx, .gpkg or .geojson file instead of printing.",
)


def named_numbers(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, float]:
    """The callback of a repeatable option such as `--poor iri=3.0`."""
    try:
        return {name.lower(): float(number) for name, number in (text.split("=") for text in given)}
    except ValueError:
        raise click.BadParameter(f"Write it as {option.metavar}, with a number after the =.") from None
