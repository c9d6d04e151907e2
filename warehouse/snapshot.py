"""Computing views for some sections only, each view once.

DuckDB computes a view again wherever it is named, and cannot push a list of sections through its windows.
A snapshot runs the same SQL bottom-up into temporary tables, so that memory follows the number of sections.
"""

import re
from collections import Counter
from collections.abc import Collection
from functools import partial
from typing import TYPE_CHECKING

from warehouse import definitions
from warehouse.attach import Connection

if TYPE_CHECKING:
    import pyarrow as pa


class Snapshot:
    """`sections` is a query with a column `section_id`. The views in `without` are taken as empty.

    A connection holds one snapshot at a time: a new one replaces the tables of the last.
    """

    def __init__(self, con: Connection, sections: str, without: Collection[str] = ()) -> None:
        self._con, self._without = con, without
        self._views = {view.name: view for view in definitions.views()}
        self._readers = Counter(name for view in self._views.values() for name in view.reads)
        self._kept: dict[str, str] = {}
        con.execute(f"create or replace temp table chosen_section as select section_id from ({sections})")
        query = (
            "select schema_name || '.' || table_name from duckdb_columns() where column_name = 'section_id'"
        )
        self.by_section = {name for (name,) in con.execute(query).fetchall()}

    def sql(self, query: str, keep: bool = True) -> str:
        """The query, reading the snapshot. It can join `chosen_section`. `keep` stores the views it names."""
        return definitions.REFERENCE.sub(partial(self._replace, keep=keep), query)

    def sql_of(self, view: str) -> str:
        """A view's own query, reading the snapshot. This reaches one that would be read as stored."""
        return self.sql(self._views[view].query, keep=False)

    def give(self, view: str, rows: "pa.Table") -> None:
        """From now on, read these rows in place of the view."""
        self._kept[view] = f"snapshot_{view.replace('.', '_')}"
        self._con.register(self._kept[view], rows)

    def _replace(self, reference: re.Match[str], keep: bool) -> str:
        keyword, space, schema, bare = reference.groups()
        name = f"{schema}.{bare}"
        if name not in self.by_section and name not in self._kept:
            return reference[0]
        if name not in self._kept:
            rows = self._rows(name)
            # A step that only one view reads, such as the millions of deflection drops, streams into it.
            if (
                name not in self._views
                or name.startswith("results.")
                or not (keep or self._readers[name] > 1)
            ):
                return f"{keyword}{space}(\n{rows}\n)"
            self._kept[name] = f"snapshot_{schema}_{bare}"
            self._con.execute(f"create or replace temp table {self._kept[name]} as\n{rows}\n")
        return f"{keyword}{space}{self._kept[name]}"

    def _is_worked_out(self, name: str) -> bool:
        """Anything else is read as stored, and then filtered."""
        return (
            name in self._views
            and not name.startswith("results.")
            and not self._views[name].needs_every_section
        )

    def _rows(self, name: str) -> str:
        if name in self._without:
            return f"from {name} where false"
        if not self._is_worked_out(name):
            return f"from {name} semi join chosen_section using (section_id)"
        return self.sql(self._views[name].query, keep=False)
