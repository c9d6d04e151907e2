"""Options that several commands share."""

from typing import Any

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


def together(*decorators: Any) -> Any:
    """Several options as one decorator."""

    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


_LIMIT: dict[str, Any] = {"metavar": "MEASURE=LIMIT", "multiple": True, "callback": named_numbers}
picking = together(
    click.option("--where", metavar="SQL", help="Only the sections that meet this condition."),
    click.option(
        "--max-gap-years", type=click.IntRange(0, 49), help="Leave out older surveys.  [default: 5]"
    ),
    click.option("--good", help="Your own limit of Good, in --units.", **_LIMIT),
    click.option("--poor", help="Your own limit of Poor, in --units.", **_LIMIT),
)
work = together(
    click.option(
        "--work", metavar="FILE", help="What if this work is done: rows of section_id, year and treatment."
    ),
    click.option(
        "--treatments", metavar="FILE", help="Defines the treatments of --work.  [default: the latest plan's]"
    ),
)
