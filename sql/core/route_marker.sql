-- One row per route and reference marker, with its place along the route.
-- Markers are only roughly as far apart as their numbers say. The distance to the next is the longest that any row
-- shows, so rows that do not overlap on the ground do not overlap here. Where no row with a stated length runs from
-- one marker to the next, it is at least the difference of their numbers, in miles or kilometres.
--
--   marker: The marker, as delivered
--   marker_name: The marker, without leading zeros
--   marker_m [m]: Its place along the route
with limits as (
    select route, begin_marker, begin_m, end_marker, end_m, stated_length_m from agency.route_survey
    union all
    select route, begin_marker, begin_m, end_marker, end_m, stated_length_m from agency.route_section
    union all
    select route, begin_marker, begin_m, end_marker, end_m, stated_length_m from agency.route_attribute
    union all
    select route, begin_marker, begin_m, end_marker, end_m, stated_length_m from agency.route_treatment
    union all
    select route, begin_marker, begin_m, end_marker, end_m, stated_length_m from agency.route_traffic
    union all
    select route, begin_marker, begin_m, end_marker, end_m, stated_length_m from agency.route_line
),

-- Each end of each row, with the row's other end.
ends as (
    select
        route,
        stated_length_m,
        unnest([begin_marker, end_marker]) as marker,
        unnest([begin_m, end_m]) as offset_m,
        unnest([end_marker, begin_marker]) as other_marker,
        unnest([end_m, begin_m]) as other_offset_m,
        upper(regexp_replace(marker, '^0+(\d)|\.0+$', '\1', 'g')) as marker_name,
        upper(regexp_replace(other_marker, '^0+(\d)|\.0+$', '\1', 'g')) as other_name,
        coalesce(try_cast(regexp_extract(marker, '\d+(\.\d+)?') as double), 0) as marker_no
    from (select distinct * from limits where begin_marker is not null)
),

neighboured as (
    select
        *,
        first_value(marker_name) over following_marker as next_name,
        first_value(marker_no) over following_marker as next_no,
        min(offset_m) over following_marker as next_least_offset_m
    from ends
    where marker is not null
    window following_marker as (
        partition by route order by marker_no, marker_name groups between 1 following and 1 following
    )
),

numbering as (
    select case when max(value) in ('km', 'm') then 1000 else 1609.344 end as unit_m
    from agency.setting
    where name = 'limit_unit'
),

spaced as (
    select
        route,
        marker_no,
        marker_name,
        list(distinct marker) as spellings,
        unit_m,
        max(offset_m + stated_length_m - other_offset_m) filter (where other_name = next_name) as measured_m,
        max(offset_m + case when other_name is null then stated_length_m else 0 end)
        - least(min(next_least_offset_m), 0) as reached_m,
        greatest(coalesce(measured_m, (min(next_no) - marker_no) * unit_m), reached_m) as spacing_m
    from neighboured
    cross join numbering
    group by route, marker_no, marker_name, unit_m
)

select
    route,
    unnest(spellings) as marker,
    marker_name,
    marker_m
from (
    select *, round(min(marker_no) over so_far * unit_m + sum(spacing_m) over so_far - spacing_m, 6) as marker_m
    from spaced
    window so_far as (partition by route order by marker_no, marker_name)
)
