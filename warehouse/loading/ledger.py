"""The account of a load: what is kept in `meta`, and what is handed back."""

from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from warehouse.attach import Connection
from warehouse.errors import PavecastError
from warehouse.loading.feeds import Feed
from warehouse.loading.sheet import Sheet
from warehouse.quoting import literal

if TYPE_CHECKING:
    import pandas as pd

COUNTS = ["rows_read", "rows_stored", "rows_repeated", "rows_rejected", "values_changed"]


class Entry(NamedTuple):
    """What meta.load says of a load before it has changed anything."""

    load_id: int
    simulated: bool
    mapping: str | None
    settings_hash: str


def refuse_mixing(con: Connection, sheets: list[Sheet]) -> bool:
    """Whether the load is simulated. Simulated and real rows never share a warehouse."""
    kinds = {sheet.simulated: sheet.source for sheet in sheets}
    # Runs outlast the loads that they were trained on.
    held = "select simulated from meta.load union select simulated from results.run where simulated"
    for (simulated,) in con.execute(held).fetchall():
        kinds[bool(simulated)] = kinds.get(bool(simulated), "what the warehouse holds")
    if len(kinds) > 1:
        raise PavecastError(
            f"Simulated and real rows cannot share a warehouse: {kinds[True]} is simulated and "
            f"{kinds[False]} is not. Load them into two files, with --db."
        )
    return True in kinds


def _counts(feed: Feed) -> list[int]:
    return [feed.read, feed.stored, feed.read - feed.stored - feed.rejected, feed.rejected, feed.changed]


def has_new_rejects(con: Connection, feeds: list[Feed]) -> bool:
    """Whether the load rejected rows of a file that is not yet on record."""
    recorded = con.execute("select sha256 from meta.file where rows_rejected > 0").fetchall()
    return any(feed.rejected and (feed.sheet.sha256,) not in recorded for feed in feeds)


def next_load_id(con: Connection) -> int:
    return con.execute("select coalesce(max(load_id), 0) + 1 from meta.load").fetchall()[0][0]


def record(con: Connection, entry: Entry, feeds: list[Feed], records_removed: int) -> None:
    """Enter the load in `meta`."""
    con.execute(
        """insert into meta.load
            (load_id, simulated, mapping, settings_hash, version, values_changed, records_removed, loaded_at)
        values (?, ?, ?, ?, ?, ?, ?, now()::timestamp)""",
        [*entry, version("pavecast"), sum(feed.changed for feed in feeds), records_removed],
    )
    rows = ", ".join(
        f"({literal(f.sheet.source)}, {literal(f.target.name)}, {literal(f.sheet.sha256)}, "
        f"{literal(f.sheet.file_name.lower())}, {literal(f.units) if f.units else 'null'}, "
        f"{', '.join(map(str, [*_counts(f), f.empty]))})"
        for f in feeds
    )
    counts = [*COUNTS, "rows_empty"]
    sums = ", ".join(f"sum({name})" for name in counts)
    names = f"source, table_name, sha256, file_name, units, {', '.join(counts)}"
    # Two blocks of a mapping can fill one table from one sheet.
    con.execute(f"""
        insert into meta.file (load_id, {names})
        select {entry.load_id}, source, table_name, max(sha256), max(file_name), max(units), {sums}
        from (values {rows}) as sheets ({names}) group by source, table_name""")


def record_inputs(con: Connection, paths: set[Path]) -> None:
    """Note where the files are, so that no output replaces one. Those that said nothing new count too."""
    con.execute(
        """insert into meta.input (load_id, path)
        select load_id, unnest(?::varchar[]) from meta.load where load_id = (select max(load_id) from meta.load)
        except select load_id, path from meta.input""",
        [sorted(map(str, paths))],
    )


def summary(feeds: list[Feed]) -> "pd.DataFrame":
    """One row for each table, ours first."""
    import pandas as pd

    ordered = sorted(feeds, key=lambda feed: (feed.target.schema == "extra", feed.target.name))
    rows = pd.DataFrame(
        [[feed.target.name, *_counts(feed)] for feed in ordered], columns=["table_name", *COUNTS]
    )
    return rows.groupby("table_name", sort=False, as_index=False).sum()
