"""What an agency's files say more than once: yearly attributes, repeated rows, and ratings carried forward."""

import logging
from collections.abc import Callable

from warehouse.attach import Connection, first_row
from warehouse.loading.feeds import Feed, Field
from warehouse.quoting import identifier, literal

log = logging.getLogger("pavecast")


def _by_table(feeds: list[Feed], wanted: Callable[[Feed], object]) -> list[list[Feed]]:
    chosen = [feed for feed in feeds if wanted(feed)]
    return [
        [feed for feed in chosen if feed.target is table] for table in dict.fromkeys(f.target for f in chosen)
    ]


def _all_rows(feeds: list[Feed]) -> str:
    return " union all by name ".join(f"({feed.rows})" for feed in feeds)


def _given(feeds: list[Feed]) -> list[str]:
    return list(dict.fromkeys(name for feed in feeds for name in feed.fields))


def _same(names: list[str]) -> str:
    return " and ".join(f"a.{name} is not distinct from b.{name}" for name in map(identifier, names))


def date_changing_attributes(con: Connection, feeds: list[Feed]) -> None:
    """Give a year to what is said of sections, where the mapping gave none and one is needed.

    Sections with ids keep a single undated row each for as long as their rows agree.
    """
    for ours in _by_table(feeds, lambda feed: feed.target.name in ("agency.section", "agency.attribute")):
        table = ours[0].target.name
        stored_by_year = first_row(con, f"select 1 from {table} where year is not null limit 1")
        surveyed = [feed for feed in ours if feed.dated_by]
        if not (stored_by_year or "year" in _given(ours) or _changes(con, surveyed)):
            for feed in surveyed:
                feed.dated_by = None
        for feed in ours:
            if stored_by_year and not feed.dated_by and "year" not in feed.fields:
                # An undated list tells how things are now, so it corrects the latest year.
                latest = f"select section_id, max(year) as year from {table} group by section_id"
                _add_year(feed, f"from ({feed.rows}) left join ({latest}) using (section_id)")
    for feed in feeds:
        if feed.dated_by:
            _add_year(
                feed, f'select * exclude ("#dated"), year("#dated")::integer as year from ({feed.rows})'
            )


def _add_year(feed: Feed, rows: str) -> None:
    feed.rows = rows
    feed.fields["year"] = Field(feed.target.columns["year"], "null", "INTEGER", "year")


def _changes(con: Connection, feeds: list[Feed]) -> bool:
    """Whether any section's rows disagree. If none do, the feeds are left without their repeats."""
    values = [identifier(name) for name in _given(feeds) if name != "section_id"]
    if not values:
        return False
    tables = [f"distinct_{feeds[0].target.table}_{n}" for n in range(len(feeds))]
    for feed, table in zip(feeds, tables, strict=True):
        columns = ", ".join(map(identifier, feed.fields))
        con.execute(
            f'create temp table {table} as select min("#row") as "#row", {columns} from ({feed.rows}) group by all'
        )
    rows = " union all by name ".join(f"from {table}" for table in tables)
    differ = " or ".join(f"min({value}) < max({value})" for value in values)
    if first_row(con, f"select 1 from ({rows}) group by section_id having {differ} limit 1"):
        return True
    for feed, table in zip(feeds, tables, strict=True):
        feed.rows = f"from {table}"
    return False


def average(con: Connection, feeds: list[Feed]) -> None:
    """Under repeats = "mean", rows with one key get the mean of their different numbers, and their first text."""
    for ours in _by_table(feeds, lambda feed: feed.repeats == "mean"):
        target, means = ours[0].target, f"mean_{ours[0].target.table}"
        key = [name for name in _given(ours) if name in target.key]
        settled = {
            name: "avg(distinct {0}) as {0}" if target.columns[name].type == "DOUBLE" else "min({0}) as {0}"
            for name in _given(ours)
            if name not in key
        }
        columns = [*map(identifier, key), *(how.format(identifier(name)) for name, how in settled.items())]
        con.execute(
            f"create temp table {means} as select {', '.join(columns)} from ({_all_rows(ours)}) group by all"
        )
        for feed in ours:
            lacking = "".join(f", null as {identifier(name)}" for name in key if name not in feed.fields)
            feed.rows = f"""
                select a."#row", {", ".join(f"b.{identifier(name)}" for name in feed.fields)}
                from (select *{lacking} from ({feed.rows})) as a join {means} as b on {_same(key)}"""


def drop_carried_forward(con: Connection, feeds: list[Feed]) -> None:
    """Under carried_forward = true, a row whose readings all equal the ones before them is no new survey."""
    for ours in _by_table(feeds, lambda feed: feed.carried_forward):
        target, copies = ours[0].target, f"carried_{ours[0].target.table}"
        key = [name for name in _given(ours) if name in target.key]
        place = ", ".join(name for name in key if name != "survey_date")
        readings = [f"select {place}, survey_date, measure, value from {target.name}"]
        readings += [
            f"select {place}, survey_date, {literal(name)}, {identifier(name)} from ({feed.rows})"
            for feed in ours
            for name in feed.fields
            if name in target.spread
        ]
        [(count,)] = con.execute(f"""
            create temp table {copies} as
            select {place}, survey_date from (
                select *, lag(value) over (partition by {place}, measure order by survey_date) as before
                from ({" union ".join(readings)}) where value is not null
            )
            group by all having bool_and(value is not distinct from before)""").fetchall()
        log.info("Ratings that repeat the one before them, and so are no new survey: %s.", f"{count:,}")
        for feed in ours:
            feed.rows = f"select a.* from ({feed.rows}) as a anti join {copies} as b on {_same(key)}"
