"""The report's one window on the warehouse, in the units that the reader asked for."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import pandas as pd

from modeling.report.style import pretty_unit
from warehouse import conversion
from warehouse.attach import Connection
from warehouse.database import is_simulated
from warehouse.quoting import literal
from warehouse.snapshot import Snapshot
from warehouse.units import US_UNITS, System, UsUnit

Row = dict[str, Any]

_ACRONYMS = {"iri": "IRI", "d0": "D0", "esal": "ESAL", "mae": "MAE", "rmse": "RMSE", "r2": "R²", "vma": "VMA",
             "vfa": "VFA", "no": "number"}  # fmt: skip
_UNIT_SUFFIX = re.compile(r"_(mm|cm|m|m2|micron|kg_m3|c|pct|in|ft|ft2|mil|lb_ft3|f|years)$")


class Source:
    """With a `section_id`, the snapshot holds that section alone."""

    def __init__(self, con: Connection, units: System, section_id: str | None = None) -> None:
        self.con, self.units = con, units
        self.simulated = is_simulated(con) or bool(con.sql("from results.run where simulated").fetchall())
        self.measures = {row["measure"]: row for row in self.records("from core.measure")}
        limits = self.records("from results.threshold where poor is not null order by surface_type, measure")
        self.limits = {(row["measure"], row["surface_type"]): row for row in limits}
        self._stored_units = conversion.quantity_units(con)
        self._kept: set[str] = set()
        self._sections = "from core.section"
        if section_id is not None:
            self._sections += f" where section_id = {literal(section_id)}"
            con.execute(
                f"create temp table report_one as select section_id, null as group_name {self._sections}"
            )
            self._set({"groups": "report_one"})

    @cached_property
    def snapshot(self) -> Snapshot:
        """Each view of the records, worked out once. It is in metric units: see `scale`."""
        return Snapshot(self.con, self._sections)

    def frame(self, query: str, **parameters: Any) -> pd.DataFrame:
        with conversion.in_units(self.con, query, self.units):
            return self.con.execute(query, parameters).df()

    def records(self, query: str, **parameters: Any) -> list[Row]:
        """Rows as plain values, which are quicker than frames for thousands of small charts."""
        with conversion.in_units(self.con, query, self.units):
            return self.con.sql(query, params=parameters).to_arrow_table().to_pylist()

    @contextmanager
    def steered(self, **variables: object) -> Iterator[None]:
        """Within the block, the outlook's views go by these SQL variables."""
        before = {
            name: self.con.execute("select getvariable(?)", [name]).fetchall()[0][0] for name in variables
        }
        self._set(variables)
        yield
        self._set(before)

    def _set(self, variables: dict[str, object]) -> None:
        for name, value in variables.items():
            self.con.execute(f"set variable {name} = ?", [value])

    def keep(self, name: str, query: Callable[[], str]) -> str:
        """Work out a costly query once, as a temporary table in metric units. Returns its name."""
        if name not in self._kept:
            self.con.execute(f"create temp table {name} as {query()}")
            self._kept.add(name)
        return name

    def scale(self, stored_unit: str) -> UsUnit:
        """How a stored unit is shown, for the few values that no view converts."""
        if self.units == "us":
            return US_UNITS.get(stored_unit, UsUnit(stored_unit, 1.0))
        return UsUnit(stored_unit.replace("ft/station", "m/100 m"), 1.0)

    def scale_of(self, quantity: str) -> UsUnit:
        return self.scale(self._stored_units.get(quantity, ""))

    def unit(self, quantity: str) -> str:
        """The unit of a measure, target or feature."""
        return pretty_unit(self.scale_of(quantity).name)

    def difference_unit(self, quantity: str) -> str:
        """An index differs by points, and so does a percentage: an error of 5% would read as relative."""
        return "points" if self.unit(quantity) in ("%", "") else self.unit(quantity)

    def words(self, name: str) -> str:
        """A name as it stands in a sentence. An agency's short measures are initials, as in PCI."""
        if name in self.measures and len(name) <= 4:
            return name.upper()
        return " ".join(_ACRONYMS.get(word, word) for word in name.split("_"))

    def title(self, name: str) -> str:
        words = self.words(name)
        return words[:1].upper() + words[1:]

    def input_name(self, column: str) -> str:
        """A column's name in words, without the unit that ends it."""
        return self.title(_UNIT_SUFFIX.sub("", column))
