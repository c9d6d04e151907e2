"""Commands that train forecasters and put their forecasts to use."""

from collections.abc import Callable
from typing import Any

import click

import pavecast
from pavecast.commands import options

out = click.option(
    "--out", metavar="FILE", help="Write to a .csv, .parquet or .xlsx file instead of printing."
)
run = click.option(
    "--run", metavar="RUN", help="Id or name of the training run.  [default: the chosen, else newest]"
)


@click.command()
@click.option(
    "--sections", type=click.IntRange(100), default=400, show_default=True, help="Size of the network."
)
@click.option(
    "--db", metavar="FILE", help="The warehouse.  [default: PAVECAST_DB, else pavecast-demo.duckdb]"
)
@click.option("--out", metavar="FILE", default="pavecast-demo.html", show_default=True, help="The report.")
@options.seed
def demo(**given: Any) -> None:
    """Simulate a network, load it, train, forecast and write the report.

    It refuses a warehouse that holds real data.

    \b
    Example:
      pavecast demo
    """
    from pavecast.terminal import show

    show(pavecast.demo(**given))


@click.command()
@click.argument("measure")
@click.option(
    "--surface",
    type=click.Choice(["asphalt", "concrete"]),
    default="asphalt",
    show_default=True,
    help="Surface to learn from and forecast.",
)
@click.option("--name", help="Name of the run.  [default: the measure]")
@options.seed
@options.scheduler
@options.output_format
@options.db
def train(scheduler: str | None, format: str, **given: Any) -> None:
    """Validate, fit, calibrate and store a forecaster.

    MEASURE is iri, rutting, cracking, d0, one of your own, or crack-onset. Scores are in metric units.

    \b
    Example:
      pavecast train iri
    """
    from pavecast.terminal import show

    with pavecast.cluster(scheduler):
        show(pavecast.train(**given), format)


@click.command()
@click.argument("measure")
@click.option("--years", type=int, help="Forecast this many anniversaries of each survey.  [default: 10]")
@click.option("--to-year", type=int, help="Forecast each anniversary up to this calendar year.")
@click.option("--at", metavar="FILE", help="Forecast the rows of a CSV of section_id,date.")
@click.option(
    "--level", default=0.9, show_default=True, help="Share of readings that the interval should cover."
)
@run
@out
@options.units
@options.output_format
@options.scheduler
@options.db
def forecast(
    scheduler: str | None, out: str | None, format: str, units: Any, db: str | None, **given: Any
) -> None:
    """Forecast from each section's latest survey, if no work is done.

    \b
    Example:
      pavecast forecast iri --years 10 --out iri.csv
    """
    from modeling.forecasting.forecasts import store_forecast
    from pavecast.terminal import deliver
    from warehouse.export import writable

    if out:
        writable(out, db)
    with pavecast.cluster(scheduler):
        deliver(store_forecast(db=db, **given), db, out=out, format=format, units=units)


@click.command()
@click.argument("measure")
@click.argument("section_id")
@click.option("--years", default=5.0, show_default=True, help="How far ahead.")
@run
@options.units
@options.output_format
@options.db
def explain(format: str, **given: Any) -> None:
    """Show what drives one section's forecast.

    \b
    Example:
      pavecast explain iri 01-0101
    """
    from pavecast.terminal import show

    show(pavecast.explain(**given), format)


def _limits(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, float]:
    try:
        return {measure.lower(): float(limit) for measure, limit in (text.split("=") for text in given)}
    except ValueError:
        raise click.BadParameter("Write it as MEASURE=NUMBER, such as iri=3.0.") from None


def _planning(name: str, question: str, help: str, *own: Callable[..., Any]) -> click.Command:
    def answer(out: str | None, format: str, units: Any, db: str | None, **given: Any) -> None:
        from modeling.forecasting.planning import planning_query
        from pavecast.terminal import deliver

        deliver(planning_query(question, db, units=units, **given), db, out=out, format=format, units=units)

    limit = {"metavar": "MEASURE=LIMIT", "multiple": True, "callback": _limits}
    shared = [
        click.option("--measure", help="Only this measure.  [default: all that are trained]"),
        click.option("--max-gap-years", type=click.IntRange(0, 49), help="Leave out older surveys.  [default: 5]"),
        click.option("--good", help="Your own limit of Good, in --units.", **limit),  # type: ignore[arg-type]
        click.option("--poor", help="Your own limit of Poor, in --units.", **limit),  # type: ignore[arg-type]
        out, options.units, options.output_format, options.db,
    ]  # fmt: skip
    for option in reversed([*own, *shared]):
        answer = option(answer)
    return click.command(name, help=help)(answer)


_base_year = click.option(
    "--base-year", type=click.IntRange(1900, 2200), help="First year.  [default: that of the latest survey]"
)
_years = click.option("--years", type=click.IntRange(1, 50), help="Years after the base year.  [default: 10]")

COMMANDS = [
    demo,
    train,
    forecast,
    explain,
    _planning(
        "ratings",
        "ratings",
        "Rate each section and year Good, Fair or Poor, with the probability of Poor.\n\n"
        "\b\nExample:\n  pavecast ratings --measure overall --out ratings.xlsx",
        _base_year,
        _years,
    ),
    _planning(
        "shares",
        "shares",
        "Forecast the share of the network that is Good, Fair and Poor in each year.\n\n"
        "\b\nExample:\n  pavecast shares --base-year 2020 --measure iri --units us --poor iri=220",
        _base_year,
        _years,
    ),
    _planning(
        "remaining-life",
        "remaining_life",
        "List the years until each section's first measure turns Poor.\n\n"
        "\b\nExample:\n  pavecast remaining-life --base-date 2020-01-01",
        click.option(
            "--base-date",
            type=click.DateTime(["%Y-%m-%d"]),
            metavar="YYYY-MM-DD",
            help="Count from here.  [default: the latest survey]",
        ),
    ),
]
