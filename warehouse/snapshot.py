"""Computing views for some sections only, each view once.

DuckDB computes a view again wherever it is named, and cannot push a list of sections through its windows.
A snapshot runs the same SQL bottom-up into temporary tables, so that memory follows the number of sections.
"""

import re
from collections.abc import Collection

from warehouse import definitions
from warehouse.attach import Connection


class Snapshot:
    """`sections` is a query with a column `section_id`. The views in `without` are taken as empty.

    LTPP's tables are of a bounded size and keyed otherwise, so they are read whole: filter the result too.
    """

    def __init__(self, con: Connection, sections: str, without: Collection[str] = ()) -> None:
        self._con, self._without = con, without
        self._views = {view.name: view for view in definitions.views()}
        self._tables: dict[str, str] = {}
        con.execute(f"create or replace temp table chosen_section as select section_id from ({sections})")
        query = (
            "select schema_name || '.' || table_name from duckdb_columns() where column_name = 'section_id'"
        )
        self._by_section = {name for (name,) in con.execute(query).fetchall()}

    def sql(self, query: str) -> str:
        """The query, reading the snapshot. It can join `chosen_section`."""
        return definitions.REFERENCE.sub(self._replace, query)

    def _replace(self, reference: re.Match[str]) -> str:
        keyword, space, schema, bare = reference.groups()
        name = f"{schema}.{bare}"
        if name not in self._by_section:
            return reference[0]
        if name not in self._tables:
            kind, rows = "view", f"from {name} semi join chosen_section using (section_id)"
            if name in self._without:
                rows = f"from {name} where false"
            elif name in self._views:
                kind, rows = "table", self.sql(self._views[name].query)
            self._tables[name] = f"snapshot_{schema}_{bare}"
            self._con.execute(f"create or replace temp {kind} {self._tables[name]} as\n{rows}\n")
        return f"{keyword}{space}{self._tables[name]}"
