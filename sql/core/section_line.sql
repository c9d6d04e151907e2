-- One row per piece of centre line in a section. A line given by milepoint is shared out in proportion to its limits.
--
--   wkt: The whole line as well-known text, in longitude and latitude
--   from_share: Where the section starts, as a share of the line's length, from 0 to 1
--   to_share: Where the section ends, likewise; never less than from_share
with along_routes as (
    select
        s.section_id,
        line.text as wkt,
        line.reversed,
        greatest((s.begin_m - line.begin_m) / (line.end_m - line.begin_m), 0) as lower_share,
        least((s.end_m - line.begin_m) / (line.end_m - line.begin_m), 1) as upper_share
    from core.route_section as s
    inner join core.route_record as line on s.route = line.route and s.begin_m < line.end_m and line.begin_m < s.end_m
    where line.kind = 'line' and line.begin_m < line.end_m
)

select section_id, geometry as wkt, 0::double as from_share, 1::double as to_share from agency.line
union all
select
    section_id,
    wkt,
    case when reversed then 1 - upper_share else lower_share end,
    case when reversed then 1 - lower_share else upper_share end
from along_routes
anti join agency.line using (section_id)
