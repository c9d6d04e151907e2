"""Commands that train forecasters, forecast with them and explain them."""

from typing import Any

import click

import pavecast
from pavecast.commands import options

run = click.option(
    "--run", metavar="RUN", help="Id or name of the training run.  [default: the chosen, else newest]"
)


def _curve(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[float, float] | None:
    try:
        curve = {float(age): float(reading) for age, reading in (text.split("=") for text in given)}
    except ValueError:
        raise click.BadParameter("Write it as AGE=READING, with two numbers, once for each age.") from None
    if len(curve) < len(given):
        raise click.BadParameter("An age is given twice.")
    return curve or None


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
    """Simulate a network, load it, train, forecast, write the report and plan the work.

    It refuses a warehouse that holds real data.

    \b
    Example:
      pavecast demo
    """
    from pavecast.commands.plans import show_summary
    from pavecast.showcase import DEMO_FILE
    from pavecast.terminal import show
    from warehouse.database import locate

    show(pavecast.demo(**given))
    show_summary(str(locate(given["db"], DEMO_FILE)), "metric")


@click.command()
@click.argument("measure")
@click.option(
    "--surface",
    type=click.Choice(["asphalt", "concrete"]),
    help="Train only this surface; the other keeps its model.  [default: every surface]",
)
@click.option(
    "--curve",
    metavar="AGE=READING",
    multiple=True,
    callback=_curve,
    help="Follow your own family curve, and train nothing. Give it for two or more ages, in years.",
)
@click.option("--name", help="Name of the run.  [default: the measure]")
@options.units
@options.seed
@options.scheduler
@options.output_format
@options.db
def train(scheduler: str | None, format: str, **given: Any) -> None:
    """Validate, fit, calibrate and store a forecaster.

    MEASURE is iri, rutting, cracking, faulting, d0, one of your own, or crack-onset.
    A network with too few surveys starts from LTPP's roads, or from --curve.

    \b
    Examples:
      pavecast train iri
      pavecast train pci --curve 0=100 --curve 10=80 --curve 20=40
    """
    from pavecast.terminal import show

    with pavecast.cluster(scheduler):
        scores = pavecast.train(**given)
    show(scores, format)
    if format == "table":
        query = "select * exclude (run_id, target) from results.surface_score where run_id = '{}'"
        by_surface = pavecast.sql(query.format(scores["run_id"][0]), given["db"], units=given["units"])
        if by_surface["surface"].nunique() > 1:
            click.echo()
            show(by_surface)


@click.command()
@click.argument("measure")
@click.option("--years", type=int, help="Forecast this many anniversaries of each survey.  [default: 10]")
@click.option("--to-year", type=int, help="Forecast each anniversary up to this calendar year.")
@click.option("--at", metavar="FILE", help="Forecast the rows of a CSV of section_id,date.")
@click.option(
    "--level", default=0.9, show_default=True, help="Share of readings that the interval should cover."
)
@run
@options.work
@options.out
@options.units
@options.output_format
@options.scheduler
@options.db
def forecast(
    scheduler: str | None, out: str | None, format: str, units: Any, db: str | None, **given: Any
) -> None:
    """Forecast from each section's latest survey, if no work is done, or with --work.

    \b
    Example:
      pavecast forecast iri --years 10 --out iri.csv
    """
    from modeling.forecasting.forecasts import store_forecast
    from pavecast.terminal import deliver
    from warehouse.export import writable

    if out:
        writable(out, db, inputs=filter(None, (given["at"], given["work"])))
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
    """Show what drives one section's forecast or, with `plan` for MEASURE, why it got its work.

    \b
    Examples:
      pavecast explain iri 01-0101
      pavecast explain plan 01-0101
    """
    from pavecast.terminal import show

    show(pavecast.explain(**given), format)


COMMANDS: list[click.Command] = [demo, train, forecast, explain]
