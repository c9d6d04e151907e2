"""Telling a corrected version of a file from another file of the same name, such as next year's."""

from dataclasses import dataclass

from warehouse.attach import Connection
from warehouse.loading import copies as sql
from warehouse.loading import journal
from warehouse.loading.copies import Copies, Layout, Role
from warehouse.loading.feeds import Feed
from warehouse.loading.sheet import Sheet, cell
from warehouse.quoting import identifier, literal

MOST = 0.5
# A date this far past a file's newest belongs to another year's surveys.
NEXT_SEASON_DAYS = 180
SAMPLE_ROWS = 200
# Sampling reads a sheet once more, which is not worth it for a large one.
MAX_SAMPLED_ROWS = 100_000


@dataclass
class Rows:
    """What a sheet gave to one table."""

    query: str
    types: dict[str, str]
    key: list[str]
    headers: set[str]

    @property
    def values(self) -> list[str]:
        return [name for name in self.types if name not in self.key]

    @property
    def when(self) -> str | None:
        """The part of the key that is a date or a year."""
        return next((name for name in self.key if journal.is_time(name, self.types[name])), None)


@dataclass(eq=False)
class Version:
    """One sheet, as one load read it."""

    load_id: int
    source: str
    sha256: str
    mapping: str | None
    settings_hash: str
    tables: dict[str, Rows]
    # A query for the hashes of its rows as written: all for the sheet at hand, a sample for an earlier one.
    hashes: str | None = None
    # Whether it took the place of a still earlier version.
    is_correction: bool = False

    def fills(self, table: str) -> bool:
        """Whether it fills this table, or the one that holds the same things placed the other way."""
        return table.replace("route_", "") in {name.replace("route_", "") for name in self.tables}

    def headers(self) -> set[str]:
        """The columns from which it took dated values, or failing those any values."""
        dated = [rows for rows in self.tables.values() if rows.when]
        return {header for rows in dated or self.tables.values() for header in rows.headers}


def _rows(con: Connection, parts: list[tuple[str, list[str], list[str]]]) -> Rows:
    query = sql.union(query for query, _, _ in parts)
    types = sql.columns(con, f"from ({query})")
    key = [name for name in parts[0][1] if name in types]
    return Rows(f"from ({query})", types, key, {header for _, _, headers in parts for header in headers})


def tables_of(con: Connection, feeds: list[Feed]) -> dict[str, Rows]:
    parts: dict[str, list[tuple[str, list[str], list[str]]]] = {}
    for feed in feeds:
        part = (journal.given(feed), feed.target.key, journal.value_headers(feed))
        parts.setdefault(feed.target.name.lower(), []).append(part)
    return {name: _rows(con, found) for name, found in parts.items()}


def earlier(copies: Copies, file_name: str) -> list[Version]:
    """The sheets of this name that are still in force, oldest first."""
    con, versions = copies.con, []
    found = con.execute(f"""
        select load_id, source, sha256, mapping, settings_hash, list(table_name)
        from meta.file join meta.load using (load_id)
        where file_name = {literal(file_name)} and replaced_by is null
        group by all order by load_id, source""").fetchall()
    for load_id, source, sha256, mapping, settings_hash, names in found:
        version = Version(load_id, source, sha256, mapping, settings_hash, {})
        kept = copies.find(f"load_id = {load_id} and source = {literal(source)}")
        for name in names:
            given = [copy for copy in kept if copy.role == Role.GIVEN and copy.table_name == name]
            parts = [(copies.rows(copy), copy.layout.key, copy.layout.headers) for copy in given]
            version.tables[name.lower()] = _rows(con, parts)
        version.hashes = next((copies.rows(copy) for copy in kept if copy.role == Role.SAMPLE), None)
        replaced = f"from meta.file where replaced_by = {load_id} and file_name = {literal(file_name)}"
        version.is_correction = bool(sql.count(con, replaced))
        versions.append(version)
    return versions


def hashes(sheet: Sheet) -> str:
    """DuckDB's own `hash` is quicker, but may change between its versions."""
    cells = ", ".join(f"{cell(n)}::varchar" for n in range(len(sheet.header)))
    return f"select md5_number_lower(concat_ws('|', {cells})) as hashed from {sheet.view}"


def note_sample(notes: journal.Journal, feed: Feed) -> None:
    """A changed mapping can change every key. The rows as written then show that the file is the same."""
    if feed.read <= MAX_SAMPLED_ROWS:
        sample = f"{hashes(feed.sheet)} order by 1 limit {SAMPLE_ROWS}"
        notes.note(feed.target.name, Role.SAMPLE, sample, Layout(), feed.sheet.source)


def likeness(con: Connection, old: Version, new: Version) -> float:
    """The share of `old` that `new` repeats. It is 0 where `new` is another year, or another use of the file."""
    pairs = _pairs(old, new)
    remapped = old.settings_hash != new.settings_hash
    if not remapped and (old.sha256, old.source) == (new.sha256, new.source):
        return 1
    reads_the_same = bool(old.headers() & new.headers()) or not old.headers()
    if remapped and old.sha256 == new.sha256:
        if reads_the_same:
            return 1
        overlaps = any(set(before.values) & set(after.values) for before, after in pairs if before.when)
        return _repeated(con, pairs, keys_only=True) if overlaps or old.mapping == new.mapping else 0
    share = _repeated(con, pairs, keys_only=False)
    if remapped and reads_the_same and old.hashes and new.hashes:
        found = sql.count(con, f"from ({old.hashes}) semi join ({new.hashes}) using (hashed)")
        share = max(share, found / sql.count(con, old.hashes))
    return 0 if not share or any(_is_another_year(con, *pair) for pair in pairs) else share


def are_twins(con: Connection, one: Version, other: Version) -> bool:
    return _repeated(con, _pairs(one, other), keys_only=False) > MOST


def _pairs(old: Version, new: Version) -> list[tuple[Rows, Rows]]:
    return [(rows, new.tables[name]) for name, rows in old.tables.items() if name in new.tables]


def _aligned(con: Connection, old: Rows, new: Rows) -> tuple[str, str, list[str], list[str]]:
    """Both sets of rows in the columns of `old`, then the key that they share, and the other columns."""
    types = {name: new.types.get(name, kind) for name, kind in old.types.items()}
    key = [name for name in old.key if name in new.key]
    others = [name for name in types if name not in key]
    return sql.as_types(con, old.query, types), sql.as_types(con, new.query, types), key, others


def _repeated(con: Connection, pairs: list[tuple[Rows, Rows]], *, keys_only: bool) -> float:
    """A row is repeated if its key is, with at least half its values.

    One row of a sheet can fill several tables. The largest tells how many rows there were, and the one that
    changed most how many are not repeated: next year's file repeats every section, but no survey.
    """
    totals, unrepeated, dated_total, dated_repeated = [0], [0], 0, 0
    for old, new in pairs:
        before, after, key, values = _aligned(con, old, new)
        names = [] if keys_only else list(map(identifier, values))
        agreeing = " + ".join(["0", *(f"coalesce(a.{name} = b.{name}, false)::int" for name in names)])
        filled = " + ".join(["0", *(f"(a.{name} is not null)::int" for name in names)])
        numbered = f'select row_number() over () as "#row", * from (select distinct * from ({before}))'
        # The values are compared after the join: in its condition, they would make it try every pair of rows.
        [(total, repeated)] = con.execute(f"""
            select
                count(distinct a."#row"),
                count(distinct a."#row") filter (b."#found" and 2 * ({agreeing}) >= {filled})
            from ({numbered}) as a
            left join (select *, true as "#found" from ({after})) as b on {sql.matching(key) if key else "false"}
        """).fetchall()
        # Where keys may repeat, one new row must not answer for several old ones.
        repeated = min(repeated, sql.count(con, after))
        totals.append(total)
        unrepeated.append(total - repeated)
        if old.when:
            dated_total, dated_repeated = dated_total + total, dated_repeated + repeated
    if dated_total > 1 and not dated_repeated:
        return 0
    return 1 - max(unrepeated) / max(totals) if any(totals) else 0


def _is_another_year(con: Connection, old: Rows, new: Rows) -> bool:
    """Whether `new` drops rows because time has moved, as a file of each section's latest survey does."""
    before, after, key, values = _aligned(con, old, new)
    if not new.when or new.when not in key:
        return False
    when = identifier(new.when)
    is_date = new.types[new.when] in ("DATE", "TIMESTAMP")
    day = f"{when}::date" if is_date else f"try(make_date(try_cast({when} as int), 7, 1))"
    # A row that differs in nothing but its date is a date put right.
    redated = sql.matching(name for name in [*key, *values] if name != new.when)
    [(newer, backdated, dropped, dropped_newer)] = con.execute(f"""
        with gone as (from ({before}) as a anti join ({after}) as b on {sql.matching(key)}),
        come as (from ({after}) as a anti join ({before}) as b on {sql.matching(key)}),
        dropped as (
            select {day} - (select max({day}) from ({after})) >= {NEXT_SEASON_DAYS} and {day} <= current_date as late
            from gone as a anti join come as b on {redated}
        ),
        fresh as (
            select {day} - (select max({day}) from ({before}) where {day} <= current_date) >= {NEXT_SEASON_DAYS} as late
            from come as a anti join gone as b on {redated}
        )
        from (select count(*) filter (late), count(*) filter (late is not true) from fresh),
            (select count(*), count(*) filter (late) from dropped)""").fetchall()
    is_later = newer > 0 and dropped > backdated
    is_earlier = dropped_newer > 1 and backdated > 0
    return is_later or is_earlier
