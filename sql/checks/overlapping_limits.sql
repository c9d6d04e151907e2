-- Rows by milepoint that overlap another of the same thing and year.
-- No length counts twice: the later date prevails, and rows of one date are averaged. Many at once point to lanes or
-- directions that share a route, which the mapping's route should tell apart.
select
    null::varchar as section_id,
    route,
    begin_m,
    least(end_m, max(end_m) over earlier) as end_m,
    year,
    kind,
    name
from core.route_record as record
where kind not in ('inventory', 'line') and begin_m < record.end_m
window earlier as (
    partition by kind, route, name, year order by begin_m, record.end_m rows between unbounded preceding and 1 preceding
)
qualify begin_m < max(record.end_m) over earlier
