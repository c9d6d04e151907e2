"""One spelling for each section and route, so that 00123 and 123, or US-2 and us-2, are never two roads."""

import logging

from warehouse.attach import Connection, first_row
from warehouse.errors import PavecastError
from warehouse.loading.feeds import Feed
from warehouse.tables import METADATA

log = logging.getLogger("pavecast")

# The columns that name each kind of thing.
NAMING = {"section": ("section_id", "name"), "route": ("route",), "site": ("site_id",)}

_MACROS = r"""
-- Without what never tells two roads apart: letter case, unseen characters, the .0 of 7.0 and the 0 of 0.5.
create or replace temp macro as_seen(x) as lower(regexp_replace(x, '\pC', '', 'g'));
create or replace temp macro same_anyhow(x) as if(
    contains(x, '.'),
    regexp_replace(regexp_replace(as_seen(x), '(\d)\.0+($|[^\d.])', '\1\2', 'g'), '(^|[^\d.])0\.', '\1.', 'g'),
    as_seen(x)
);
-- Also without the zeros that a spreadsheet drops: those of 00123 and of 2.50.
create or replace temp macro without_zeros(x) as if(
    regexp_matches(x, '(^|\D)0|\.|\pC'),
    same_anyhow(regexp_replace(
        regexp_replace(x, '(^|[^\d.])0+(\d)', '\1\2', 'g'), '(\.\d*[1-9])0+($|[^\d.])', '\1\2', 'g'
    )),
    lower(x)
);
"""


def respell(con: Connection, feeds: list[Feed]) -> None:
    """Give each name the spelling that the warehouse has for it, or else the fullest in this load."""
    con.execute(_MACROS)
    feeds = [feed for feed in feeds if feed.target.schema == "agency" and not feed.exact_ids]
    for thing, columns in NAMING.items():
        named = [(feed, name) for feed in feeds for name in columns if name in feed.fields and _names(feed)]
        if not named or not _find_rivals(con, named, columns):
            continue
        _refuse_rivals_in_one_sheet(con, thing, named)
        con.execute(f"""
            create temp table respelt_{thing} as
            select distinct spelt, first(spelt) over best as kept from rivals
            window best as (
                partition by bare
                order by feed is not null, as_seen(spelt) != lower(spelt), spelt like '%.0', strlen(spelt) desc, spelt
            )
            qualify spelt != kept and not bool_or(feed is null) over (partition by spelt)""")
        if changes := first_row(con, f"select *, count(*) over () from respelt_{thing} order by 1 limit 1"):
            log.info("Read %s as the %s %s. Spellings treated so: %d.", changes[0], thing, *changes[1:])
            for feed, name in named:
                feed.rows = f"""
                    select given.* replace (coalesce(kept, given.{name}) as {name})
                    from ({feed.rows}) as given left join respelt_{thing} on given.{name} = spelt"""


def _names(feed: Feed) -> bool:
    return feed.target.table not in ("setting", "measure")


def _find_rivals(con: Connection, named: list[tuple[Feed, str]], columns: tuple[str, ...]) -> bool:
    """Keep the names that have several spellings in `rivals`. A stored one has no `feed`."""
    spellings = [
        f"select distinct {name} as spelt, {n} as feed from ({feed.rows})"
        for n, (feed, name) in enumerate(named)
    ]
    spellings += [
        f"select distinct {name}, null from {table.fullname}"
        for table in METADATA.tables.values()
        for name in columns
        if table.schema == "agency" and name in table.columns and table.name != "setting"
    ]
    [(count,)] = con.execute(f"""
        create or replace temp table rivals as
        with spellings as materialized ({" union all ".join(spellings)}),
        bared as materialized (select spelt, without_zeros(spelt) as bare from (select distinct spelt from spellings))
        select spelt, bare, feed from bared join spellings using (spelt)
        where bare in (select bare from bared group by bare having count(*) > 1)""").fetchall()
    return count > 0


def _refuse_rivals_in_one_sheet(con: Connection, thing: str, named: list[tuple[Feed, str]]) -> None:
    """A spreadsheet drops the zeros of a whole column, so 0101 beside 101 may well be two roads."""
    found = first_row(
        con,
        """
        select feed, min(spelt), arg_max(spelt, (same_anyhow(spelt) != same_anyhow(least_spelt), spelt))
        from (select *, min(spelt) over (partition by feed, bare) as least_spelt from rivals where feed is not null)
        group by feed, bare having count(distinct same_anyhow(spelt)) > 1 order by all limit 1""",
    )
    if found:
        feed, name = named[found[0]]
        raise PavecastError(
            f"{feed.sheet.source}, column {feed.fields[name].label}: {found[1]} and {found[2]} may be one {thing} or "
            "two. Nothing was loaded. If they are one, spell them alike, in the file or with sql in the mapping. "
            "If they are two, put exact_ids = true at the top of the mapping."
        )
