"""Supplying the key columns that a delivery of an LTPP table leaves out."""

from warehouse.attach import Connection
from warehouse.errors import PavecastError
from warehouse.loading.feeds import Feed, Field
from warehouse.loading.ltpp import PROFILE_RUNS, SECTION, VISITS

# Runs count down from -1, so that they never overwrite the real runs of a fuller delivery.
NUMBERED = {"READING_NO": 1, "RUN_NUMBER": -1}


def complete(con: Connection, staged: list[Feed]) -> None:
    """Give profile runs their section, and number the rows that only a missing counter would tell apart."""
    visits = [f"from ltpp.{VISITS}", *(feed.rows for feed in staged if feed.target.name == f"ltpp.{VISITS}")]
    for feed in staged:
        key = feed.target.key
        lacking = [name for name in key if name not in feed.fields]
        if feed.target.table == PROFILE_RUNS and (section := [name for name in SECTION if name in lacking]):
            feed.rows = _with_sections(con, feed, section, visits)
            _add_fields(feed, section)
        if lacking and lacking[-1] in NUMBERED and feed.target.same_by == "key":
            turn = f'row_number() over (partition by {", ".join(key[:-1])} order by "#row")'
            feed.rows = f"select *, {NUMBERED[key[-1]]} * {turn} as {key[-1]} from ({feed.rows})"
            _add_fields(feed, key[-1:])


def _add_fields(feed: Feed, names: list[str]) -> None:
    feed.fields |= {name: Field(feed.target.columns[name], "", "", name) for name in names}


def _with_sections(con: Connection, feed: Feed, lacking: list[str], visits: list[str]) -> str:
    known = " union ".join(f"select VISIT_NO, STATE_CODE, SHRP_ID from ({rows})" for rows in visits)
    rows = f"""
        select runs.*, {", ".join(f"visits.{name}" for name in lacking)}
        from ({feed.rows}) as runs
        left join (from ({known}) qualify count(*) over (partition by VISIT_NO) = 1) as visits
        using (VISIT_NO)"""
    if lost := con.execute(f"select VISIT_NO from ({rows}) where {lacking[0]} is null limit 1").fetchall():
        raise PavecastError(
            f"{feed.sheet.source} has no {' or '.join(lacking)}, and no one row of {VISITS} gives "
            f"the section of its VISIT_NO {lost[0][0]}. Load the two tables together."
        )
    return rows
