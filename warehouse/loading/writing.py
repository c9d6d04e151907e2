"""Writing the staged rows of a load into their tables, under the eye of its journal."""

from warehouse.attach import Connection
from warehouse.loading import agency, extra, journal, merging, repeats
from warehouse.loading import copies as sql
from warehouse.loading.copies import Layout, Role
from warehouse.loading.corrections import Corrections
from warehouse.loading.feeds import Feed
from warehouse.loading.journal import Journal
from warehouse.loading.mapping import Mapping
from warehouse.loading.rejects import Rejects
from warehouse.quoting import literal

MEASURES = "agency.measure"


def write(
    notes: Journal, corrections: Corrections, mapping: Mapping | None, feeds: list[Feed], rejects: Rejects
) -> None:
    """Declare the mapping's measures, take out what corrected files no longer give, and merge in the rest."""
    if not mapping:
        _write_tables(notes, corrections, feeds, rejects)
        return
    used = {*mapping.measures, *(name for feed in feeds for name in feed.target.spread)}
    with notes.comparing(MEASURES, ["measure"]):
        agency.declare_measures(notes.con, mapping)
        _write_tables(notes, corrections, feeds, rejects)
        given_up = {name for old in corrections.replaced.values() for name in old[0].layout.spread} - used
        _drop_measures_without_readings(notes.con, given_up)
    # Without these, the load's readings would mean nothing.
    notes.note(
        MEASURES, Role.GIVEN, f"from {MEASURES} where measure in ({_names(used)})", Layout(["measure"])
    )


def _names(measures: set[str]) -> str:
    return f"select unnest([{', '.join(map(literal, sorted(measures)))}]::varchar[]) as measure"


def _drop_measures_without_readings(con: Connection, measures: set[str]) -> None:
    if measures:
        con.execute(f"""
            delete from {MEASURES}
            where measure in ({_names(measures)})
                and measure not in (select measure from agency.survey union select measure from agency.route_survey)""")


def _write_tables(notes: Journal, corrections: Corrections, feeds: list[Feed], rejects: Rejects) -> None:
    tables: dict[str, list[Feed]] = {}
    for feed in feeds:
        tables.setdefault(feed.target.name.lower(), []).append(feed)
    for ours in tables.values():
        _write_table(notes, corrections, ours, rejects)
    # Tables that a replaced file filled, and its new version does not.
    for name, (copy, *_) in corrections.replaced.items():
        key = corrections.key(name, copy.layout.key)
        if name not in tables and corrections.find_withdrawn(copy.table_name, key, []):
            notes.is_news = True
            with notes.watching(copy.table_name, key, "from withdrawn_keys"):
                corrections.withdraw(copy.table_name, key)


def _write_table(notes: Journal, corrections: Corrections, feeds: list[Feed], rejects: Rejects) -> None:
    con, target = notes.con, feeds[0].target
    if target.schema == "extra":
        notes.before_reshaping(target.name, {name: column.type for name, column in target.columns.items()})
        extra.prepare(con, target)
    key = corrections.key(target.name, target.key)
    types = {name: target.columns[name].type for name in key}
    keys = [sql.as_types(con, rows, types) for rows in dict.fromkeys(map(journal.given, feeds))]
    withdrawn = corrections.find_withdrawn(target.name, key, feeds)
    # That a file no longer vouches for a record is worth keeping, even while another file does.
    notes.is_news |= withdrawn
    if any(feed.carried_forward for feed in feeds):
        # Such ratings are judged against the stored ones, so none of a replaced file's may be left among those.
        withdrawn = corrections.find_withdrawn(target.name, key, [])
        places = [name for name in key if not journal.is_time(name, types[name])]
        rated = f"select distinct {sql.listed(places)} from ({sql.union(keys)})"
        notes.note(target.name, Role.RELIED_ON, rated, Layout(places))
    with notes.watching(target.name, key, sql.union(keys + ["from withdrawn_keys"] * withdrawn)):
        if withdrawn:
            corrections.withdraw(target.name, key)
        repeats.drop_carried_forward(con, feeds)
        if not rejects.keep:
            # A copy's rows are all repeats, unless some have to be rejected along with the original's.
            feeds = list({feed.rows: feed for feed in reversed(feeds)}.values())[::-1]
        merging.Merge(con, feeds).run(rejects)
