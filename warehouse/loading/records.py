"""The incoming and the stored rows of one table, lined up so that they can be compared.

Statements call key columns k0, k1, ... and the others v0, v1, ... An incoming row has an `id` that holds its
feed and its position there. A stored row has a `place`.
"""

from warehouse.attach import CATALOG, Connection
from warehouse.loading import unkeyed
from warehouse.loading.feeds import Feed
from warehouse.quoting import identifier, literal

ROWS_A_FEED = 2**40
FEED = f"id // {ROWS_A_FEED}"


def same(columns: list[str]) -> str:
    """A join of `a` and `b` in which a null is a value like any other."""
    return " and ".join(f"a.{column} is not distinct from b.{column}" for column in columns)


class Records:
    def __init__(self, con: Connection, feeds: list[Feed]) -> None:
        self.con, self.feeds, self.target = con, feeds, feeds[0].target
        self.table = identifier(CATALOG, self.target.schema, self.target.table)
        self.given = [name for name in self.target.columns if any(name in feed.fields for feed in feeds)]
        self._line_up(self.target.key)
        if self.target.same_by == "columns" and self.values and not self._key_is_unique():
            self._line_up(self.given)
        # The columns that are equal in all rows of one record.
        self.identity = list(self.keys)
        if self.target.same_by != "key":
            self.identity.append("nth")
            self._number()

    def type(self, short: str) -> str:
        return self.target.columns[self.columns[short]].type

    def _line_up(self, key: list[str]) -> None:
        self.keys = {f"k{n}": name for n, name in enumerate(key)}
        self.values = {f"v{n}": name for n, name in enumerate(self.given) if name not in key}
        self.columns, self.key = self.keys | self.values, ", ".join(self.keys)
        self.incoming = " union all ".join(self._feed(n) for n in range(len(self.feeds)))
        self.stored = self._widened(*self.target.long) if self.target.long else self._plain(self.columns)

    def _feed(self, n: int) -> str:
        columns = ", ".join(
            f"{identifier(name) if name in self.feeds[n].fields else 'null'}::{self.type(short)} as {short}"
            for short, name in self.columns.items()
        )
        return f'select "#row" + {n * ROWS_A_FEED} as id, {columns} from ({self.feeds[n].rows})'

    def _plain(self, columns: dict[str, str]) -> str:
        named = ", ".join(f"{identifier(name)} as {short}" for short, name in columns.items())
        return f"select rowid as place, {named} from {self.table}"

    def _widened(self, label: str, value: str) -> str:
        common = {short: name for short, name in self.columns.items() if name not in self.target.spread}
        values = ", ".join(
            f"max({v}) as {v}" if v in common else f"max(value) filter (label = {literal(name)}) as {v}"
            for v, name in self.values.items()
        )
        return f"""
            select 0 as place, {self.key}, {values}
            from ({self._plain(common | {"label": label, "value": value})}) as a
            semi join ({self.incoming}) as b on {same(list(self.keys))}
            group by all"""

    def _key_is_unique(self) -> bool:
        return not self.con.execute(f"""
            select 1 from ({self.incoming}) group by {FEED}, {self.key} having count(*) > 1
            union all select 1 from ({self.stored}) group by {self.key} having count(*) > 1
            limit 1""").fetchall()

    def _number(self) -> None:
        """Add `nth`, which tells apart the records that share a key."""
        turn = "select *, row_number() over (partition by {} order by {}) - 1 as nth from ({})".format
        self.stored = turn(self.key, "place", self.stored)
        if self.target.same_by == "columns":
            self.incoming = turn(f"{FEED}, {self.key}", "id", self.incoming)
            return
        values = f"row({', '.join(self.values) or 0})"
        unclear = self.con.execute(f"""
            select
                list({values} order by nth) filter (id is null),
                list((id, {FEED}, {values})) filter (id is not null)
            from (({self.incoming}) union all by name ({self.stored}))
            group by {self.key} having count(id) > 0 and count(distinct {values}) > 1""").fetchall()
        turns = [pair for old, new in unclear for pair in unkeyed.number(old or [], new).items() if pair[1]]
        self.incoming = f"""
            select given.*, coalesce(turn, 0) as nth from ({self.incoming}) as given
            left join (values {", ".join(map(str, [(-1, 0), *turns]))}) as turns (id, turn) using (id)"""
