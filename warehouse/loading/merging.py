"""Settling the rows meant for one table against each other, and then against the stored ones.

Statements here call key columns k0, k1, ... and the others v0, v1, ... Each incoming row has an `id`
that holds its feed and its position there.
"""

from warehouse.attach import CATALOG, Connection
from warehouse.loading import unkeyed
from warehouse.loading.feeds import Feed
from warehouse.loading.rejects import Rejects
from warehouse.quoting import identifier, literal

FEED_BITS = 40

MACROS = """
create temp macro near(a, b) as a = b or abs(a - b) <= 2e-7 * abs(a);
create temp macro decimals(x) as list_position(list_transform(range(10), lambda n: round(x, n::int) = x), true) - 1;
-- Whether `rough` is `fine` rounded. Below 10, a whole number is as likely to be another reading.
create temp macro rounded(rough, fine) as near(rough, fine) or abs(rough - fine) <= 0.500001
    * pow(0.1, greatest(coalesce(decimals(rough), 10), (abs(rough) < 10)::int));
"""


class Merge:
    def __init__(self, con: Connection, feeds: list[Feed]) -> None:
        self.con, self.feeds, self.target = con, feeds, feeds[0].target
        self.table = identifier(CATALOG, self.target.schema, self.target.table)
        self.empty = not con.execute(f"select 1 from {self.table} limit 1").fetchall()
        self.given = [name for name in self.target.columns if any(name in feed.fields for feed in feeds)]
        self._key(self.target.key)
        if self.target.same_by == "columns" and self.values and not self._key_is_unique():
            self._key(self.given)

    def _key(self, names: list[str]) -> None:
        self.keys = {f"k{n}": name for n, name in enumerate(names)}
        self.values = {f"v{n}": name for n, name in enumerate(self.given) if name not in names}
        self.columns = self.keys | self.values
        self.key = ", ".join(self.keys)
        # `nth` tells apart records that share the key columns.
        self.identity = [*self.keys, *([] if self.target.same_by == "key" else ["nth"])]

    def _type(self, short: str) -> str:
        return self.target.columns[self.columns[short]].type

    def _incoming(self) -> str:
        def part(n: int, feed: Feed) -> str:
            columns = ", ".join(
                f"{identifier(name) if name in feed.fields else 'null'}::{self._type(short)} as {short}"
                for short, name in self.columns.items()
            )
            return f'select "#row" + {n << FEED_BITS} as id, {columns} from ({feed.rows})'

        return " union all ".join(part(n, feed) for n, feed in enumerate(self.feeds))

    def _stored(self) -> str:
        if not self.target.long:
            columns = ", ".join(f"{identifier(name)} as {short}" for short, name in self.columns.items())
            return f"select rowid as place, {columns} from {self.table}"
        label, value = self.target.long
        keys = ", ".join(f"{identifier(name)} as {short}" for short, name in self.keys.items())
        values = ", ".join(
            f"max({value}) filter ({label} = {literal(name)}) as {short}"
            if name in self.target.spread
            else f"max({name}) as {short}"
            for short, name in self.values.items()
        )
        same = " and ".join(f"t.{name} is not distinct from n.{short}" for short, name in self.keys.items())
        return f"select 0 as place, {keys}, {values} from {self.table} as t semi join incoming as n on {same} group by all"

    def _key_is_unique(self) -> bool:
        return not self.con.execute(f"""
            select 1 from ({self._incoming()}) group by id >> {FEED_BITS}, {self.key} having count(*) > 1
            union all select 1 from ({self._stored()}) group by {self.key} having count(*) > 1
            limit 1""").fetchall()

    def _same(self, a: str, b: str, columns: list[str]) -> str:
        return " and ".join(f"{a}.{short} is not distinct from {b}.{short}" for short in columns)

    def _agree(self, short: str, rough: str, fine: str) -> str:
        if self._type(short) == "DOUBLE":
            return f"if({rough} = {fine}, true, rounded({rough}, {fine}))"
        if self._type(short) == "VARCHAR" and self.target.schema == "extra":
            return f"ltrim({rough}, '0') = ltrim({fine}, '0')"
        return f"{rough} = {fine}"

    def _numbered(self) -> tuple[str, str]:
        """The incoming and the stored rows, with `nth` where the key does not tell records apart."""
        incoming, stored = self._incoming(), self._stored()
        if self.target.same_by == "key":
            return incoming, stored
        stored = (
            f"select *, row_number() over (partition by {self.key} order by place) - 1 as nth from ({stored})"
        )
        if self.target.same_by == "columns":
            turn = f"row_number() over (partition by id >> {FEED_BITS}, {self.key} order by id) - 1"
            return f"select *, {turn} as nth from ({incoming})", stored
        values = f"row({', '.join(self.values) or 0})"
        unclear = self.con.execute(f"""
            select list({values} order by nth) filter (id is null), list((id, id >> {FEED_BITS}, {values})) filter (id is not null)
            from (({incoming}) union all by name ({stored}))
            group by {self.key} having count(id) > 0 and count(distinct {values}) > 1""").fetchall()
        later = [
            f"({row}, {nth})"
            for old, new in unclear
            for row, nth in unkeyed.number(old or [], new).items()
            if nth
        ]
        turns = f"(values {', '.join(['(-1, 0)', *later])}) as turns (id, turn)"
        return (
            f"select given.*, coalesce(turn, 0) as nth from ({incoming}) as given left join {turns} using (id)",
            stored,
        )

    def run(self, rejects: Rejects) -> None:
        incoming, self.stored = self._numbered()
        record, distinct = ", ".join(self.identity), ", ".join([*self.identity, *self.values])
        self.con.execute(f"create or replace temp view incoming as {incoming}")
        rows = "incoming"
        # Sections repeat on every yearly row, and tables in every download.
        if self.target.name == "agency.section" or len({feed.sheet.name for feed in self.feeds}) < len(
            self.feeds
        ):
            rows = "unrepeated"
            self.con.execute(
                f"create or replace temp table {rows} as select min(id) as id, {distinct} from incoming group by all"
            )
        [(shared,)] = self.con.execute(
            f"create or replace temp table shared as select hash({record}) as hashed from {rows} group by 1 having count(*) > 1"
        ).fetchall()
        alone = f"from {rows}"
        if shared:
            alone += f" anti join shared on hash({record}) = hashed"
            self._settle(f"from {rows} semi join shared on hash({record}) = hashed", rejects)
        # Numbering reads the stored rows, so both kinds of change are worked out before either is made.
        changes = [self._changes("alone", alone, settled=False)]
        if shared:
            changes.append(self._changes("together", "from settled where disputed is null", settled=True))
        for rows in changes:
            self._write(rows)

    def _settle(self, rows: str, rejects: Rejects) -> None:
        """Merge the rows of each record into `settled`, with each value's finest spelling and the row that gave it."""
        parts, disputes = "", ""
        for v in self.values:
            parts += (
                f", min(id) filter ({v} is not null) as by_{v}, min({v}) as low_{v}, max({v}) as high_{v}"
            )
            parts += f", list({v}) filter ({v} is not null) as all_{v}" if self._type(v) == "DOUBLE" else ""
            agree = " and ".join(self._agree(v, f"{end}_{v}", v) for end in ("low", "high"))
            disputes += f" when if(low_{v} = high_{v}, false, not ({agree})) then '{v}'"
        finest = "".join(
            f", if(low_{v} = high_{v}, low_{v}, list_max(list_transform(all_{v}, lambda x: (coalesce(decimals(x), 10), x)))[2]) as {v}"
            if self._type(v) == "DOUBLE"
            else f", low_{v} as {v}"
            for v in self.values
        )
        record = ", ".join(self.identity)
        kept = "".join(f", {v}, by_{v}" for v in self.values)
        self.con.execute(f"""
            create or replace temp table settled as
            select {record}, id{kept}, case when false then ''{disputes} end as disputed
            from (select *{finest} from (select {record}, min(id) as id{parts} from ({rows}) group by all))""")
        if self.con.execute("from settled where disputed is not null limit 1").fetchall():
            name = " ".join(f"when '{v}' then {literal(name)}" for v, name in self.values.items())
            value = " ".join(f"when '{v}' then a.{v}::varchar" for v in self.values)
            key = ", ".join(f"{literal(name + ' ')} || a.{k}" for k, name in self.keys.items())
            rejects.conflicts(
                self.feeds,
                f"""select a.id >> {FEED_BITS} as feed, a.id % {1 << FEED_BITS} as "#row", b.id as record,
                    case disputed {name} end as name, case disputed {value} end as value, concat_ws(', ', {key}) as key
                from incoming as a join settled as b on {self._same("a", "b", self.identity)} where disputed is not null""",
            )

    def _changes(self, name: str, rows: str, *, settled: bool) -> str:
        """The records that add or change something, as they are to be stored. Credits each to its feeds."""
        by = {v: f"by_{v}" if settled else "id" for v in self.values}
        if self.empty:
            changes = f"(select *, null as place{''.join(f', {v} is not null as new_{v}' for v in by)} from ({rows}))"
        else:
            changes, columns = name, ""
            for v in self.values:
                same = (
                    f"near(a.{v}, b.{v})" if self._type(v) == "DOUBLE" else self._agree(v, f"a.{v}", f"b.{v}")
                )
                columns += f", a.{v} is not null and ({same}) is not true as new_{v}, b.{v} as old_{v}"
            final = ", ".join(f"if(new_{v}, {v}, old_{v}) as {v}" for v in self.values)
            self.con.execute(f"""
                create or replace temp table {name} as
                select * {f"replace ({final})" if final else ""}
                from (select a.*, b.place{columns} from ({rows}) as a left join ({self.stored}) as b on {self._same("a", "b", self.identity)})
                where {" or ".join(["place is null", *(f"new_{v}" for v in self.values)])}""")
            replaced = ", ".join(f"if(new_{v} and old_{v} is not null, {by[v]}, null)" for v in self.values)
            for feed, count in self._tally(
                f"unnest([{replaced}]::bigint[])", f"{name} where place is not null"
            ):
                feed.changed += count
        givers = ", ".join(
            ["if(place is null, id, null)", *(f"if(new_{v}, by_{v}, null)" for v in self.values)]
        )
        for feed, count in self._tally(f"unnest(list_distinct([{givers}]))" if settled else "id", changes):
            feed.stored += count
        return changes

    def _tally(self, ids: str, rows: str) -> list[tuple[Feed, int]]:
        counts = f"select id >> {FEED_BITS}, count(*) from (select {ids} as id from {rows}) where id is not null group by 1"
        return [(self.feeds[n], count) for n, count in self.con.execute(counts).fetchall()]

    def _write(self, changes: str) -> None:
        if self.target.long:
            return self._write_long(changes, *self.target.long)
        if self.values and not self.empty:
            values = ", ".join(f"{identifier(name)} = c.{v}" for v, name in self.values.items())
            self.con.execute(
                f"update {self.table} as t set {values} from {changes} as c where t.rowid = c.place"
            )
        names = ", ".join(map(identifier, self.columns.values()))
        self.con.execute(
            f"insert into {self.table} ({names}) select {', '.join(self.columns)} from {changes} where place is null"
        )
        return None

    def _write_long(self, changes: str, label: str, value: str) -> None:
        common = {short: name for short, name in self.columns.items() if name not in self.target.spread}
        spread = {short: name for short, name in self.values.items() if name in self.target.spread}
        if not self.empty:
            same = " and ".join(f"t.{name} is not distinct from c.{k}" for k, name in self.keys.items())
            labels = ", ".join(map(literal, spread.values()))
            self.con.execute(
                f"delete from {self.table} as t using {changes} as c where {same} and t.{label} in ({labels})"
            )
            if shared := ", ".join(f"{name} = c.{v}" for v, name in common.items() if v in self.values):
                self.con.execute(f"update {self.table} as t set {shared} from {changes} as c where {same}")
        rows = (
            f"select {', '.join(common)}, {literal(name)}, {short} from {changes} where {short} is not null"
            for short, name in spread.items()
        )
        names = ", ".join([*common.values(), label, value])
        # Rows kept in order end up in part-filled row groups, which the checkpoint then compresses all over again.
        self.con.execute(f"""
            set preserve_insertion_order = false;
            insert into {self.table} ({names}) {" union all ".join(rows)};
            reset preserve_insertion_order""")
