"""The account of a load: what is kept in `meta`, and what is handed back."""

from importlib.metadata import version
from typing import TYPE_CHECKING

from warehouse.attach import Connection
from warehouse.errors import PavecastError
from warehouse.loading.feeds import Feed
from warehouse.loading.sheet import Sheet
from warehouse.quoting import literal

if TYPE_CHECKING:
    import pandas as pd

COUNTS = ["rows_read", "rows_stored", "rows_repeated", "rows_rejected", "values_changed"]


def refuse_mixing(con: Connection, sheets: list[Sheet]) -> bool:
    """Whether the load is simulated. Simulated and real rows never share a warehouse."""
    kinds = {sheet.simulated: sheet.source for sheet in sheets}
    for (simulated,) in con.execute("select distinct simulated from meta.load").fetchall():
        kinds[bool(simulated)] = kinds.get(bool(simulated), "what the warehouse holds")
    if len(kinds) > 1:
        raise PavecastError(
            f"Simulated and real rows cannot share a warehouse: {kinds[True]} is simulated and "
            f"{kinds[False]} is not. Load them into two files, with --db."
        )
    return True in kinds


def _counts(feed: Feed) -> list[int]:
    return [feed.read, feed.stored, feed.read - feed.stored - feed.rejected, feed.rejected, feed.changed]


def is_news(con: Connection, feeds: list[Feed]) -> bool:
    """Whether the load changed a row, or rejected any of a file not yet on record."""
    recorded = con.execute("select sha256 from meta.file where rows_rejected > 0").fetchall()
    return any(feed.stored or (feed.rejected and (feed.sheet.sha256,) not in recorded) for feed in feeds)


def record(con: Connection, feeds: list[Feed], simulated: bool) -> int:
    """Enter the load in `meta`, and return its number."""
    [(load_id,)] = con.execute("select coalesce(max(load_id), 0) + 1 from meta.load").fetchall()
    changed = sum(feed.changed for feed in feeds)
    con.execute(f"""
        insert into meta.load (load_id, loaded_at, version, simulated, values_changed)
        values ({load_id}, now()::timestamp, {literal(version("pavecast"))}, {simulated}, {changed})""")
    rows = ", ".join(
        f"({literal(f.sheet.source)}, {literal(f.target.name)}, {literal(f.sheet.sha256)}, "
        f"{literal(f.units) if f.units else 'null'}, {', '.join(map(str, _counts(f)))})"
        for f in feeds
    )
    # Two blocks of a mapping can fill one table from one sheet.
    con.execute(f"""
        insert into meta.file (load_id, source, table_name, sha256, units, {", ".join(COUNTS)})
        select {load_id}, col0, col1, col2, max(col3), sum(col4), sum(col5), sum(col6), sum(col7), sum(col8)
        from (values {rows}) group by col0, col1, col2""")
    return load_id


def summary(feeds: list[Feed]) -> "pd.DataFrame":
    """One row for each table, ours first."""
    import pandas as pd

    ordered = sorted(feeds, key=lambda feed: (feed.target.schema == "extra", feed.target.name))
    rows = pd.DataFrame(
        [[feed.target.name, *_counts(feed)] for feed in ordered], columns=["table_name", *COUNTS]
    )
    return rows.groupby("table_name", sort=False, as_index=False).sum()
