"""Rows from all the sheets that share a header, and finding columns among them by name."""

import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

import pandas as pd

from warehouse.attach import Connection
from warehouse.errors import PavecastError
from warehouse.loading import cells, layers, years
from warehouse.loading.blocks import YEAR
from warehouse.loading.sheet import Sheet, cell, plain

MAX_ROWS = 200_000
# The share of a column's values that must be dates for it to be a column of them.
MOSTLY = 0.9
# A column of ours, with the year of the row's file or of its header.
NAMED_YEAR = "#year"
_YEAR_IN_HEADER = re.compile(r"(?<!\d)(?:(?:19|20)\d\d|\d\d$)(?!\d)")


def take(con: Connection, sheets: list[Sheet]) -> list["Sample"]:
    alike = defaultdict(list)
    for sheet in sheets:
        alike[frozenset(map(plain, sheet.header))].append(sheet)
    found = []
    for group in alike.values():
        if rows := {sheet: _rows(sheet, MAX_ROWS // len(group)) for sheet in group if sheet.open(con)}:
            found.append(Sample(rows))
    return found


def _rows(sheet: Sheet, limit: int) -> pd.DataFrame:
    named = [n for n, name in enumerate(sheet.header) if name]
    texts = ", ".join(f"trim({cell(n)}::varchar)" for n in named)
    found = sheet.run(f"select {texts} from {sheet.view} limit {limit}")
    rows = pd.DataFrame(found, columns=[sheet.header[n] for n in named], dtype="str")
    rows = rows.mask(rows.apply(lambda values: values.str.lower().isin(cells.NO_VALUE))).dropna(how="all")
    with suppress(PavecastError):
        rows[NAMED_YEAR] = str(years.of_name(sheet))
    return rows


def words(name: str) -> str:
    """`dateRated` is DATE_RATED. In `load_kN` the capital starts no word."""
    return plain(
        re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})", "_", name.replace(YEAR, "_"))
    )


class Sample:
    """Columns with a year in their names are stacked into one, under a name with {year} in it."""

    def __init__(self, sheets: dict[Sheet, pd.DataFrame]) -> None:
        self.sheets = list(sheets)
        first = {plain(name): name for name in self.sheets[0].header}
        parts = [
            rows.rename(columns=lambda name: name if name == NAMED_YEAR else first[plain(name)])
            for rows in sheets.values()
        ]
        self.year_in_name = all(NAMED_YEAR in rows for rows in parts)
        self.rows = _stacked(pd.concat(parts, ignore_index=True))
        self.names = [name for name in self.rows if name != NAMED_YEAR]
        self.used: set[str] = set()
        self._numbers: dict[str, pd.Series] = {}

    @property
    def has_shapes(self) -> bool:
        return layers.GEOMETRY in self.names and self.values(layers.GEOMETRY).str.contains("LINESTRING").any()

    def words(self, name: str) -> str:
        """A column that is headed by a year alone holds what its sheet is named for."""
        return words(name) or words(self.sheets[0].name)

    def all(self, patterns: str, fits: Callable[[str], object] = bool) -> list[str]:
        """The columns that have values and one of these names, likeliest first."""
        found = (
            name
            for pattern in patterns.split()
            for name in self.names
            if re.fullmatch(pattern, self.words(name)) and self.rows[name].notna().any() and fits(name)
        )
        return list(dict.fromkeys(found))

    def find(self, patterns: str, fits: Callable[[str], object] = bool) -> str | None:
        return next(iter(self.all(patterns, fits)), None)

    def find_number(self, patterns: str) -> str | None:
        return self.find(patterns, self.is_number)

    def values(self, name: str) -> pd.Series:
        return self.rows[name].dropna()

    def numbers(self, name: str) -> pd.Series:
        """The column row by row, with NaN where it has no number."""
        if name not in self._numbers:
            texts = self.values(name).unique()
            mark = cells.decimal_mark(texts) or ("comma" if self.sheets[0].semicolons else "point")
            read = {text: cells.spelt_number(text, mark) for text in texts}
            self._numbers[name] = self.rows[name].map(read).astype(float)
        return self._numbers[name]

    def is_number(self, name: str) -> bool:
        """A stray word among numbers is a bad cell or a remark, and no reason to pass the column over."""
        return 2 * self.numbers(name).count() > len(self.values(name))

    def remarks(self, name: str) -> list[str]:
        """What a column of numbers holds that is no number."""
        return sorted(self.rows[name][self.numbers(name).isna()].dropna().unique())

    def typical(self, name: str) -> float:
        """The median size, zeros aside. NaN if there is none."""
        sizes = self.numbers(name).abs()
        return sizes[sizes > 0].median()

    def clashes(self, key: list[str], values: list[str]) -> int:
        """How many rows have the key of another, and other values."""
        rows = self.rows[list(dict.fromkeys(key + values))].dropna(subset=values or None, how="all")
        return int(rows.drop_duplicates().duplicated(key, keep=False).sum()) if key else 0


def _stacked(rows: pd.DataFrame) -> pd.DataFrame:
    families: dict[str, dict[str, str]] = defaultdict(dict)
    for name in rows:
        if found := list(_YEAR_IN_HEADER.finditer(name)):
            families[name[: found[-1].start()] + YEAR + name[found[-1].end() :]][found[-1][0]] = name
    families = {template: names for template, names in families.items() if _are_years(template, list(names))}
    if not families:
        return rows
    yearly = defaultdict[int, dict[str, pd.Series]](dict)
    for template, names in families.items():
        for year, name in names.items():
            yearly[cells.full_year(int(year))][template] = rows[name]
    rest = rows.drop(columns=[name for names in families.values() for name in names.values()])
    parts = (rest.assign(**columns, **{NAMED_YEAR: str(year)}) for year, columns in yearly.items())
    return pd.concat(parts, ignore_index=True)


def _are_years(template: str, numbers: list[str]) -> bool:
    """IRI_21 and IRI_22 are years. The sensors D20 and D30, or D10 and D11, are not."""
    if re.fullmatch("D|DEFL?|DEFLECTION", words(template).split("_")[0]):
        return False
    return all(len(number) == 4 for number in numbers) or (
        len(numbers) > 1 and max(map(int, numbers)) - min(map(int, numbers)) < 3 * len(numbers)
    )
