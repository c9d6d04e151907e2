"""Refusing a load after which two things would pass for one, or one road for two."""

import re

from warehouse.attach import Connection, first_row
from warehouse.errors import PavecastError
from warehouse.loading.feeds import Feed
from warehouse.loading.mapping import ROUTE_TABLES

# The headers of a row's two limits, one after the other.
_LIMIT_HEADERS = re.compile(r"(?i).*(from|beg|start|bmp).*\n.*(to|end|emp).*")


def refuse(con: Connection, feeds: list[Feed]) -> None:
    """Judge the tables as this load would leave them."""
    _refuse_names_of_ltpp(con)
    if any("begin_m" in feed.fields for feed in feeds):
        _refuse_two_ways_of_measuring(con)
    if any(map(_has_limits_in_id, feeds)):
        _refuse_overlapping_ids(con)


def _refuse_names_of_ltpp(con: Connection) -> None:
    """The views join on section_id and measure alone, so a shared name would blend two things.

    Measures of the agency's own, and attributes, may be added to LTPP's sections.
    """
    if first_row(
        con,
        """
        from agency.measure where measure = 'faulting'
            and exists (from ltpp.analysis_dis_jpcc where avg_wheelpath_fault is not null)""",
    ):
        raise PavecastError(
            "faulting names both LTPP's measure and one of yours. Nothing was loaded. "
            "Rename yours in the mapping, or use a warehouse of its own."
        )
    query = """
        select section_id from (
            select section_id from agency.section
            union all select name from agency.route_section
            union all select section_id from agency.survey anti join agency.measure using (measure)
            union all select section_id from agency.treatment
            union all select section_id from agency.traffic
            union all select section_id from agency.deflection
        ) semi join core.ltpp_section using (section_id) limit 1"""
    if shared := first_row(con, query):
        raise PavecastError(
            f"{shared[0]} names both an LTPP section and one of yours. Nothing was loaded. "
            "Give yours a prefix in the mapping, or use a warehouse of their own. "
            "To LTPP's sections you can add only attributes and measures of your own."
        )


def _refuse_two_ways_of_measuring(con: Connection) -> None:
    rows = " union all ".join(f"select route, begin_marker from {table}" for table in ROUTE_TABLES.values())
    query = f"select route from ({rows}) group by route having count(begin_marker) not in (0, count(*)) order by 1"
    if mixed := first_row(con, query):
        raise PavecastError(
            f"Route {mixed[0]} has rows placed by reference marker and rows placed by milepoint, which cannot be "
            "lined up. Nothing was loaded. Place them all in one way."
        )


def _has_limits_in_id(feed: Feed) -> bool:
    if feed.target.name != "agency.survey" or feed.exact_ids:
        return False
    headers = [feed.sheet.header[n] for n in feed.fields["section_id"].positions]
    return len(headers) > 2 and bool(_LIMIT_HEADERS.fullmatch("\n".join(headers[-2:])))


def _refuse_overlapping_ids(con: Connection) -> None:
    """Ids made of route, begin and end make a second road wherever a limit moves."""
    overlap = first_row(
        con,
        r"""
        with limits as (
            select
                section_id,
                regexp_extract(section_id, '^(.+)_([\d.]+)_([\d.]+)$', ['route', 'one', 'other']) as parts,
                list_sort([try_cast(parts['one'] as double), try_cast(parts['other'] as double)]) as ends
            from (select distinct section_id from agency.survey)
        )
        select lag(section_id) over along, section_id from limits
        window along as (partition by parts['route'] order by ends)
        qualify ends[1] < lag(ends[2]) over along
        order by all limit 1""",
    )
    if overlap:
        raise PavecastError(
            f"Sections {overlap[0]} and {overlap[1]} overlap, so that length would count twice. Nothing was loaded. "
            "In the mapping, replace section_id with route, begin and end. If they are separate roads, put "
            "exact_ids = true at its top."
        )
