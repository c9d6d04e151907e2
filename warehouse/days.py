"""Reading a date that is given as an option or keyword, by the rules for a date in a file."""

import re
from datetime import date

from warehouse.errors import PavecastError

# The month and day that stand for a date given as a year alone.
MID_YEAR = (7, 1)


def day(given: object) -> date:
    """A year alone is 1 July. A moment in a time zone is its own calendar day there."""
    from warehouse.loading.cells import spelt_moment

    text = str(given).strip()
    if re.fullmatch(r"[12]\d{3}(\.0)?", text):
        return date(int(text[:4]), *MID_YEAR)
    if moment := spelt_moment(text, None):
        return moment.date()
    raise PavecastError(f"Cannot read {text!r} as one date. Write it as in 2030-07-01.")
