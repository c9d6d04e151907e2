"""Listing the loads, and taking one back."""

import logging
from itertools import groupby
from typing import TYPE_CHECKING

from warehouse import scratch
from warehouse.attach import Connection
from warehouse.database import Db, connect, locate, transaction
from warehouse.errors import PavecastError
from warehouse.loading import cells, extra, merging, replay
from warehouse.loading import copies as sql
from warehouse.loading.copies import FOUND, Copies, Copy, Role
from warehouse.loading.journal import Journal
from warehouse.quoting import literal

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger("pavecast")

LOADS = r"""
with sheets as (
    select
        -- The file on disk and the folder that it is in, without the members or sheets inside it.
        regexp_extract(
            regexp_replace(source, '(?i)(\.(zip|xls\w?|ods|mdb|accdb|gpkg))/.*', '\1'), '([^/\\]+[/\\])?[^/\\]+$'
        ) as file,
        load_id, source, max(rows_read) as rows_read, max(rows_stored) as rows_stored,
        max(rows_rejected) as rows_rejected, max(replaced_by) as replaced_by
    from meta.file group by all
)
select
    load_id,
    date_trunc('second', loaded_at) as loaded_at,
    min(file) || if(count(distinct file) > 1, format(' and {} more', count(distinct file) - 1), '') as files,
    mapping,
    sum(rows_read)::bigint as rows_read,
    sum(rows_stored)::bigint as rows_stored,
    sum(rows_rejected)::bigint as rows_rejected,
    values_changed,
    coalesce(records_removed, 0) as records_removed,
    case
        when settings_hash is null then 'cannot be unloaded: made by an older pavecast'
        when count(replaced_by) = count(*) then 'replaced by load ' || max(replaced_by)
        when count(replaced_by) > 0 then 'partly replaced by load ' || max(replaced_by)
        else ''
    end as note
from meta.load left join sheets using (load_id)
group by load_id, loaded_at, mapping, values_changed, records_removed, settings_hash
order by load_id"""


def loads(db: Db = None) -> "pd.DataFrame":
    """One row for each load that changed the warehouse, oldest first. Times are in UTC."""
    with connect(db) as con:
        return con.sql(LOADS).df()


def unload(load_id: int, db: Db = None) -> "pd.DataFrame":
    """Take a load back, wholly or not at all. Returns the rows taken out of each table, and those put back.

    Whatever it overwrote or removed returns. What a later load repeated of it stays, as that load's. It is
    refused if a later load changed the same records.
    """
    import pandas as pd

    with transaction(db, files=True) as con, scratch.loading(locate(db)) as folder:
        load_id = _known(con, load_id)
        cells.define(con)
        con.execute(merging.MACROS)
        copies = Copies(con, folder)
        kept = sorted(copies.find(f"load_id = {load_id}"), key=lambda copy: copy.table_name.lower())
        tables = {name: list(found) for name, found in groupby(kept, lambda copy: copy.table_name.lower())}
        _refuse_if_built_on(copies, load_id, tables)
        counts = [(ours[0].table_name, *_restore(copies, ours)) for ours in tables.values()]
        _forget(con, load_id)
        for name in tables:
            _drop_if_unused(con, name)
    log.info("Load %d is taken back.", load_id)
    return pd.DataFrame(
        [row for row in counts if any(row[1:])], columns=["table_name", "rows_taken_out", "rows_put_back"]
    )


def _known(con: Connection, load_id: object) -> int:
    found = con.execute(
        "select load_id, settings_hash from meta.load where load_id::varchar = ?", [str(load_id)]
    ).fetchall()
    if not found:
        raise PavecastError(f"There is no load {load_id}. `pavecast loads` lists them.")
    if found[0][1] is None:
        raise PavecastError(
            f"Load {load_id} was made by an older pavecast, which kept no record of what it changed, so it "
            "cannot be unloaded. Load the files that you want into a new warehouse, with --db."
        )
    return found[0][0]


def _having(copies: list[Copy], *roles: Role) -> list[Copy]:
    return [copy for copy in copies if copy.role in roles]


def _changed(ours: list[Copy]) -> list[Copy]:
    """The copies that hold the keys of the records that a load changed in one table."""
    return _having(ours, Role.GIVEN if _having(ours, Role.FILLED) else Role.CHANGED)


def _refuse_if_built_on(copies: Copies, load_id: int, tables: dict[str, list[Copy]]) -> None:
    replacing = (
        f"select distinct replaced_by from meta.file where load_id = {load_id} and replaced_by is not null"
    )
    reasons = {later: "replaced its rows" for (later,) in copies.con.execute(replacing).fetchall()}
    for theirs in copies.find(f"load_id > {load_id}"):
        ours = tables.get(theirs.table_name.lower())
        if ours and theirs.load_id not in reasons and _builds_on(copies, theirs, ours):
            reasons[theirs.load_id] = f"builds on its rows in {theirs.table_name}"
    if reasons:
        said = "; ".join(f"load {later} {reasons[later]}" for later in sorted(reasons))
        order = ", then ".join(map(str, sorted(reasons, reverse=True)))
        raise PavecastError(
            f"A later load is in the way of unloading load {load_id}: {said}. "
            f"Nothing was changed. Unload {order} first."
        )


def _builds_on(copies: Copies, theirs: Copy, ours: list[Copy]) -> bool:
    """Whether a later load's copy has a record that ours changed, and did more than repeat it."""
    if _having([theirs, *ours], Role.RESHAPED):
        return True
    if theirs.role == Role.WITHDRAWN:
        # A record that ours only repeated may have outlived a correction for that reason alone.
        shared = _having(ours, Role.GIVEN, Role.CHANGED)
    else:
        shared = _changed(ours) if theirs.role in (Role.GIVEN, Role.CHANGED, Role.RELIED_ON) else []
    if theirs.role == Role.GIVEN:
        # Repeats can be handed over only where both loads tell records apart in the same way.
        shared = [copy for copy in shared if copy.layout.key != theirs.layout.key]
    stored = sql.stored_columns(copies.con, theirs.table_name)
    for copy in shared:
        key = {name: stored[name] for name in copy.layout.key if name in theirs.layout.key and name in stored}
        a, b = (sql.as_types(copies.con, copies.rows(side), key) for side in (copy, theirs))
        if sql.count(copies.con, f"from ({a}) as a semi join ({b}) as b on {sql.matching(key)} limit 1"):
            return True
    return False


def _restore(copies: Copies, ours: list[Copy]) -> tuple[int, int]:
    """Put one table back. Returns how many rows came out, and how many went in."""
    con, name = copies.con, ours[0].table_name
    table, stored = sql.table(name), sql.stored_columns(con, name)
    if not stored:
        return 0, 0
    if reshaped := _having(ours, Role.RESHAPED):
        taken_out = sql.count(con, f"from {table}")
        con.execute(f"create or replace table {table} as {copies.rows(reshaped[0])}")
        extra.describe(con, table)
        return taken_out, sql.count(con, f"from {table}")
    taken_out = put_back = 0
    for copy in _changed(ours):
        if lost := [column for column in copy.layout.key if column not in stored]:
            raise PavecastError(f"{name} no longer has the column {lost[0]}, so its rows cannot be put back.")
        keys = sql.as_types(con, copies.rows(copy), {column: stored[column] for column in copy.layout.key})
        statement = f"delete from {table} as a using ({keys}) as b where {sql.matching(copy.layout.key)}"
        taken_out += con.execute(statement).fetchall()[0][0]
    for copy in _having(ours, Role.BEFORE):
        rows = sql.as_types(con, copies.rows(copy), stored)
        put_back += con.execute(f"insert into {table} by name {rows}").fetchall()[0][0]
    return taken_out - _hand_over(copies, ours), put_back


def _hand_over(copies: Copies, ours: list[Copy]) -> int:
    """Give later loads the records that they only repeated, as if ours had never been. Returns the rows gained.

    Next year's file repeats every section, and needs them when this year's is gone.
    """
    con, name, changed = copies.con, ours[0].table_name, _changed(ours)
    same_table = f"lower(table_name) = lower({literal(name)})"
    later = copies.find(f"load_id > {ours[0].load_id} and role = '{Role.GIVEN}' and {same_table}")
    stored, rows_before = sql.stored_columns(con, name), sql.count(con, f"from {sql.table(name)}")
    for load_id, together in groupby(later, lambda copy: copy.load_id):
        given = list(together)
        key = given[0].layout.key
        if shared := [copies.rows(copy) for copy in changed if copy.layout.key == key]:
            keys = sql.union(
                sql.as_types(con, rows, {column: stored[column] for column in key}) for rows in shared
            )
            con.execute(f"create or replace temp table handed_keys as {keys}")
            with Journal(copies, load_id).comparing(name, key, "from handed_keys"):
                replay.load_again(copies, given, key, "handed_keys")
    return sql.count(con, f"from {sql.table(name)}") - rows_before


def _forget(con: Connection, load_id: int) -> None:
    for name in ("undo", "input", "rejected_row", "file", "load"):
        con.execute(f"delete from meta.{name} where load_id = {load_id}")
    con.execute(f"""
        update meta.file set replaced_by = null where replaced_by = {load_id};
        delete from meta.undo where load_id = {FOUND}
            and lower(table_name) not in (select lower(table_name) from meta.undo where load_id != {FOUND})""")


def _drop_if_unused(con: Connection, name: str) -> None:
    """A table in `extra` goes with the last load that filled it."""
    if name.startswith("extra.") and sql.stored_columns(con, name):
        named = sql.count(con, f"from meta.file where lower(table_name) = {literal(name)}")
        if not named and not sql.count(con, f"from {sql.table(name)} limit 1"):
            con.execute(f"drop table {sql.table(name)}")
