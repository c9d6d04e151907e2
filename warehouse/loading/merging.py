"""Settling the rows meant for one table against each other, and then against the stored ones."""

from warehouse.loading.feeds import Feed
from warehouse.loading.records import FEED, ROWS_A_FEED, Records, same
from warehouse.loading.rejects import Rejects
from warehouse.quoting import identifier, literal

MACROS = """
-- Equal but for the noise of a 32-bit float.
create temp macro near(a, b) as abs(a - b) <= 2e-7 * abs(a);
create temp macro decimals(x) as
    coalesce(list_position(list_transform(range(10), lambda n: round(x, n::int) = x), true) - 1, 10);
create temp macro finest(xs) as list_max(list_transform(xs, lambda x: (decimals(x), x)))[2];
-- Whether `rough` is `fine` rounded. Below 10, a whole number is as likely to be another reading.
create temp macro rounded(rough, fine) as near(rough, fine)
    or abs(rough - fine) <= 0.500001 * pow(0.1, greatest(decimals(rough), (abs(rough) < 10)::int));
"""


class Merge(Records):
    def run(self, rejects: Rejects | None) -> None:
        """Without `rejects`, rows that disagree are left out in silence: an earlier load dealt with them."""
        self.empty = not self.con.execute(f"select 1 from {self.table} limit 1").fetchall()
        record, rows = ", ".join(self.identity), f"({self.incoming})"
        # Sections repeat on every yearly row, and tables in every download.
        copies = len({feed.sheet.name for feed in self.feeds}) < len(self.feeds)
        if copies or self.target.name == "agency.section":
            distinct = ", ".join([record, *self.values])
            self._keep("unrepeated", f"select min(id) as id, {distinct} from {rows} group by all")
            rows = "unrepeated"
        # Most records have one row. Finding the others by hash spares grouping them all by their keys.
        if self._keep(
            "shared", f"select hash({record}) as hashed from {rows} group by 1 having count(*) > 1"
        ):
            self._settle(f"from {rows} semi join shared on hash({record}) = hashed", rejects)
            # Numbering reads the stored rows, so both kinds of change are worked out before either is made.
            changes = [
                self._changes("alone", f"from {rows} anti join shared on hash({record}) = hashed"),
                self._changes("together", "from settled where disputed is null"),
            ]
        else:
            changes = [self._changes("alone", f"from {rows}")]
        for changed in changes:
            if self.target.long:
                self._write_long(changed, *self.target.long)
            else:
                self._write(changed)

    def _keep(self, name: str, query: str) -> int:
        [(count,)] = self.con.execute(f"create or replace temp table {name} as {query}").fetchall()
        return count

    def _agree(self, v: str, a: str, b: str, numbers: str) -> str:
        if self.type(v) == "DOUBLE":
            return f"{numbers}({a}, {b})"
        # In `extra` nothing says how many zeros a code has lost.
        if self.type(v) == "VARCHAR" and self.target.schema == "extra":
            return f"ltrim({a}, '0') = ltrim({b}, '0')"
        return f"{a} = {b}"

    def _settle(self, rows: str, rejects: Rejects | None) -> None:
        """Merge each record's rows into `settled`: each value at its finest, and `by` which row."""
        parts, best, kept, disputes = "", "", "", ""
        for v in self.values:
            low, high, filled = f"low_{v}", f"high_{v}", f"filter ({v} is not null)"
            parts += f", min(id) {filled} as by_{v}, min({v}) as {low}, max({v}) as {high}"
            if self.type(v) == "DOUBLE":
                parts += f", list({v}) {filled} as all_{v}"
                best += f", if({low} < {high}, finest(all_{v}), {low}) as {v}"
            else:
                best += f", {low} as {v}"
            kept += f", {v}, by_{v}"
            agree = " and ".join(self._agree(v, end, v, "rounded") for end in (low, high))
            disputes += f" when if({low} < {high}, not ({agree}), false) then '{v}'"
        record = ", ".join(self.identity)
        self._keep(
            "settled",
            f"""select {record}, id{kept}, case when false then ''{disputes} end as disputed
            from (select *{best} from (select {record}, min(id) as id{parts} from ({rows}) group by all))""",
        )
        if rejects and self.con.execute("from settled where disputed is not null limit 1").fetchall():
            rejects.conflicts(self.feeds, self._disputed_rows())

    def _disputed_rows(self) -> str:
        name = " ".join(f"when '{v}' then {literal(name)}" for v, name in self.values.items())
        value = " ".join(f"when '{v}' then a.{v}::varchar" for v in self.values)
        key = ", ".join(f"{literal(name + ' ')} || a.{k}" for k, name in self.keys.items())
        return f"""
            select
                a.{FEED} as feed, a.id % {ROWS_A_FEED} as "#row", b.id as record,
                concat_ws(', ', {key}) as key,
                case disputed {name} end as name, case disputed {value} end as value
            from ({self.incoming}) as a join settled as b on {same(self.identity)}
            where disputed is not null"""

    def _changes(self, name: str, rows: str) -> str:
        """The records that add or change something, as they are to be stored. Credits each to its feeds."""
        by = {v: "id" if name == "alone" else f"by_{v}" for v in self.values}
        if self.empty:
            news = "".join(f", {v} is not null as new_{v}" for v in self.values)
            changes = f"(select *, null as place{news} from ({rows}))"
        else:
            changes = self._compare(name, rows)
            replaced = ", ".join(f"if(new_{v} and old_{v} is not null, {by[v]}, null)" for v in self.values)
            for feed, count in self._tally(f"unnest([{replaced}]::bigint[])", changes):
                feed.changed += count
        givers = ", ".join(["if(place is null, id, null)", *(f"if(new_{v}, {by[v]}, null)" for v in by)])
        for feed, count in self._tally(
            "id" if name == "alone" else f"unnest(list_distinct([{givers}]))", changes
        ):
            feed.stored += count
        return changes

    def _compare(self, name: str, rows: str) -> str:
        """Keep the rows that differ from the stored ones. A null leaves the stored value as it is."""
        news = ""
        for v in self.values:
            unchanged = self._agree(v, f"a.{v}", f"b.{v}", "near")
            news += f", b.{v} as old_{v}, a.{v} is not null and ({unchanged}) is not true as new_{v}"
        final = ", ".join(f"if(new_{v}, {v}, old_{v}) as {v}" for v in self.values)
        pairs = f"from ({rows}) as a left join ({self.stored}) as b on {same(self.identity)}"
        self._keep(
            name,
            f"""select * {f"replace ({final})" if final else ""} from (select a.*, b.place{news} {pairs})
            where {" or ".join(["place is null", *(f"new_{v}" for v in self.values)])}""",
        )
        return name

    def _tally(self, ids: str, rows: str) -> list[tuple[Feed, int]]:
        counts = (
            f"select {FEED}, count(*) from (select {ids} as id from {rows}) where id is not null group by 1"
        )
        return [(self.feeds[n], count) for n, count in self.con.execute(counts).fetchall()]

    def _write(self, changes: str) -> None:
        if self.values and not self.empty:
            values = ", ".join(f"{identifier(name)} = b.{v}" for v, name in self.values.items())
            self.con.execute(
                f"update {self.table} as a set {values} from {changes} as b where a.rowid = b.place"
            )
        self.con.execute(f"""
            insert into {self.table} ({", ".join(map(identifier, self.columns.values()))})
            select {", ".join(self.columns)} from {changes} where place is null""")

    def _write_long(self, changes: str, label: str, value: str) -> None:
        common = {short: name for short, name in self.columns.items() if name not in self.target.spread}
        spread = {short: name for short, name in self.values.items() if name in self.target.spread}
        if not self.empty:
            keys = " and ".join(f"a.{name} is not distinct from b.{k}" for k, name in self.keys.items())
            match = f"(from {changes} where place is not null) as b where {keys}"
            labels = ", ".join(map(literal, spread.values()))
            self.con.execute(f"delete from {self.table} as a using {match} and a.{label} in ({labels})")
            if shared := ", ".join(f"{name} = b.{v}" for v, name in common.items() if v in self.values):
                self.con.execute(f"update {self.table} as a set {shared} from {match}")
        rows = (
            f"select {', '.join(common)}, {literal(name)}, {short} from {changes} where {short} is not null"
            for short, name in spread.items()
        )
        # Rows kept in order leave row groups part full, which the checkpoint then compresses all over again.
        self.con.execute(f"""
            set preserve_insertion_order = false;
            insert into {self.table} ({", ".join([*common.values(), label, value])})
            {" union all ".join(rows)};
            reset preserve_insertion_order""")
