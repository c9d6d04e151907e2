"""Commands that put forecasts to use: ratings, network shares and remaining life."""

from collections.abc import Callable
from typing import Any

import click

from pavecast.commands import options


def _command(name: str, help: str, *own: Callable[..., Any]) -> click.Command:
    def answer(out: str | None, format: str, units: Any, db: str | None, **given: Any) -> None:
        from modeling.forecasting.planning import planning_query
        from pavecast.terminal import deliver

        deliver(
            planning_query(name.replace("-", "_"), db, units=units, **given),
            db,
            out=out,
            format=format,
            units=units,
        )

    limit = {"metavar": "MEASURE=LIMIT", "multiple": True, "callback": options.named_numbers}
    shared = [
        click.option("--measure", help="Only this measure.  [default: all that are trained]"),
        click.option("--max-gap-years", type=click.IntRange(0, 49), help="Leave out older surveys.  [default: 5]"),
        click.option("--good", help="Your own limit of Good, in --units.", **limit),  # type: ignore[arg-type]
        click.option("--poor", help="Your own limit of Poor, in --units.", **limit),  # type: ignore[arg-type]
        options.out, options.units, options.output_format, options.db,
    ]  # fmt: skip
    for option in reversed([*own, *shared]):
        answer = option(answer)
    return click.command(name, help=help)(answer)


_base_year = click.option(
    "--base-year", type=click.IntRange(1900, 2200), help="First year.  [default: that of the latest survey]"
)
_years = click.option("--years", type=click.IntRange(1, 50), help="Years after the base year.  [default: 10]")

COMMANDS = [
    _command(
        "ratings",
        "Rate each section and year Good, Fair or Poor, with the probability of Poor.\n\n"
        "\b\nExample:\n  pavecast ratings --measure overall --out ratings.xlsx",
        _base_year,
        _years,
    ),
    _command(
        "shares",
        "Forecast the share of the network that is Good, Fair and Poor in each year.\n\n"
        "\b\nExample:\n  pavecast shares --base-year 2020 --measure iri --units us --poor iri=220",
        _base_year,
        _years,
    ),
    _command(
        "remaining-life",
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
