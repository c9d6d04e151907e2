"""Targets for the network's condition, such as "poor<=5%", as people write them."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from warehouse.errors import PavecastError

_TARGET = re.compile(
    r"(?P<share>poor\s*(<=?|≤)|good\s*(>=?|≥))\s*(?P<number>\d*\.?\d+)\s*(?P<percent>%?)"
    r"(\s+(from|by)\s+(?P<year>\d{4}))?"
)


@dataclass(frozen=True)
class Target:
    """At most so much of the network Poor, or at least so much Good, in every year from one on."""

    share: str
    limit: float
    from_year: int | None = None

    @classmethod
    def read(cls, text: str) -> "Target":
        found = _TARGET.fullmatch(text.strip().lower())
        limit = float(found["number"]) / (100 if found["percent"] else 1) if found else -1
        # A bare 1 could be 1% or all of the network.
        if not found or limit > 1 or (limit == 1 and not found["percent"]):
            raise PavecastError(
                f'Cannot read the target {text!r}. Write it as "poor<=5%", "good>=60%" or "poor<=5% from 2030".'
            )
        return cls(found["share"][:4], limit, int(found["year"]) if found["year"] else None)

    def __str__(self) -> str:
        return f"{'Poor at most' if self.share == 'poor' else 'Good at least'} {100 * self.limit:g}%"

    def against(self, share: float) -> float:
        """The share of the network that counts against the target, given the share that it names. And back."""
        return share if self.share == "poor" else 1 - share

    def goals(self, years: range, share_now: float) -> list["Goal"]:
        """Without a year, a target that is met now is kept in every year, and another is reached by the last."""
        first = self.from_year or (
            years[0] if self.against(share_now) <= self.against(self.limit) else years[-1]
        )
        if first not in years:
            raise PavecastError(
                f"The target's year, {first}, is not among the plan's: {years[0]} to {years[-1]}."
            )
        return [Goal(self, year) for year in range(first, years.stop)]


class Goal(NamedTuple):
    target: Target
    year: int
