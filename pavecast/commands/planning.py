"""Commands that read the outlook: ratings, network shares and remaining life."""

import logging
from typing import Any

import click

import pavecast
from pavecast.commands import options

log = logging.getLogger("pavecast")

_SHARED = [
    click.option("--measure", help="Only this measure, or overall.  [default: all that have limits]"),
    options.picking,
    click.option("--left-out", is_flag=True, help="List instead what is not counted, and why."),
    options.work, options.out, options.units, options.output_format, options.db,
]  # fmt: skip
_YEARLY = [
    click.option(
        "--base-year",
        type=click.IntRange(1900, 2200),
        help="First year.  [default: that of the network's latest survey]",
    ),
    click.option("--years", type=click.IntRange(0, 50), help="Years after the base year.  [default: 10]"),
    click.option("--measured", is_flag=True, help="Rate the latest readings, with no forecast."),
]


def _answer(question: str, *, out: str | None, format: str, db: str | None, **given: Any) -> None:
    from modeling.planning.questions import Options, asking
    from pavecast.terminal import deliver
    from warehouse.export import writable

    if out:
        writable(out, db, inputs=filter(None, [given["work"]]))
    with asking(question, db, Options(**given)) as (query, readable, frames):
        deliver(query, readable, out=out, format=format, units=given["units"], frames=frames)


@click.command()
@options.together(*_YEARLY, *_SHARED)
def ratings(**given: Any) -> None:
    """Rate each section and year Good, Fair or Poor, with the probability of Poor.

    \b
    Example:
      pavecast ratings --measure overall --out ratings.xlsx
    """
    _answer("ratings", **given)


@click.command()
@click.option("--by", metavar="NAME", multiple=True, help="Group by district, class, route or any attribute.")
@click.option(
    "--weight",
    type=click.Choice(["lane-length", "area"]),
    default="lane-length",
    show_default=True,
    help="What a section counts for.",
)
@options.together(*_YEARLY, *_SHARED)
def shares(**given: Any) -> None:
    """Give the share of the network that is Good, Fair and Poor in each year, measured and then forecast.

    \b
    Examples:
      pavecast shares --measure overall --by district
      pavecast shares --where "route like 'I%'" --measure iri --units us --poor iri=220
    """
    _answer("shares", **given)


@click.command()
@click.option(
    "--base-date", metavar="YYYY-MM-DD", help="Count from here.  [default: the network's latest survey]"
)
@options.together(*_SHARED)
def remaining_life(**given: Any) -> None:
    """List the years until each section's first measure turns Poor.

    \b
    Example:
      pavecast remaining-life --base-date 2020-01-01
    """
    _answer("remaining_life", **given)


@click.command()
@options.scheduler
@options.db
def refresh(scheduler: str | None, db: str | None) -> None:
    """Bring the outlook up to date for an SQL client. Our own commands do so when they need it.

    \b
    Example:
      pavecast refresh
    """
    with pavecast.cluster(scheduler):
        pavecast.refresh(db)
    log.info("The outlook is up to date.")


COMMANDS: list[click.Command] = [ratings, shares, remaining_life, refresh]
