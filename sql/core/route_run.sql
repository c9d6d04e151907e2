-- One row per unbroken stretch of route on which one row's limits prevail. Runs never overlap, and together they cover
-- every metre that a survey or the inventory names. The agency's own sections prevail where it has chosen them, then
-- the surveys from the latest back, then the rest of the inventory. Within a year the shorter row prevails.
--
--   own_name: The agency's name for the section, where it has chosen its own
--   share_of_row: Share of the prevailing row's length that is in this run
--   is_foremost: Whether that row is of the route's latest survey, or one of the agency's own sections
--   breaks_m [m]: Places within the run where a bridge or other left-out length, or the record of lanes, begins or ends
with choice as (
    select bool_or(value = 'own') as own_chosen from agency.setting where name = 'sections'
),

limits as (
    select
        route,
        begin_m,
        end_m,
        case when kind = 'inventory' and own_chosen then name end as own_name,
        -- A higher standing prevails. Years have four digits, so the kind of row counts first.
        year + 10000 * case when own_name is not null then 2 when kind = 'survey' then 1 else 0 end as standing,
        case when kind = 'inventory' and number is not null then year end as lanes_year,
        kind = 'inventory' and text is not null as left_out
    from core.route_record
    cross join choice
    where kind in ('survey', 'inventory') and begin_m < end_m
),

claims as materialized (
    select
        route, begin_m, end_m, own_name,
        max(standing) as standing, max(lanes_year) as lanes_year, bool_or(left_out) as left_out
    from limits
    group by route, begin_m, end_m, own_name
),

routes as (
    select
        route, min(begin_m) as first_m, max(end_m) as last_m, max(standing) as standing, max(lanes_year) as lanes_year
    from claims
    group by route
),

foremost as materialized (
    select route, begin_m, end_m, own_name, standing from claims semi join routes using (route, standing)
),

-- Only the rows that reach into a gap between the foremost ones need be weighed, which spares most earlier years.
gaps as (
    select route, max(end_m) over earlier as gap_begin_m, begin_m as gap_end_m
    from (
        select route, begin_m, end_m from foremost
        union all
        select route, unnest([first_m - 1, last_m]), unnest([first_m, last_m + 1]) from routes
    )
    window earlier as (partition by route order by begin_m, end_m rows between unbounded preceding and 1 preceding)
    qualify gap_begin_m < gap_end_m
),

contenders as materialized (
    select route, begin_m, end_m, own_name, standing from foremost
    union all
    select c.route, c.begin_m, c.end_m, c.own_name, c.standing
    from claims as c
    semi join gaps on c.route = gaps.route and c.begin_m < gaps.gap_end_m and c.end_m > gaps.gap_begin_m
),

breaks as (
    select route, place_m
    from (
        select route, left_out, unnest([begin_m, end_m]) as place_m, unnest([1, -1]) as step
        from claims
        inner join routes using (route)
        where left_out or claims.lanes_year = routes.lanes_year
    )
    group by route, place_m, left_out
    having sum(step) != 0
),

-- Each point starts a step, which ends at the next.
points as materialized (
    select
        route,
        place_m,
        bool_or(is_break) as is_break,
        row_number() over along as point_no,
        lead(place_m) over along as next_m
    from (
        select route, unnest([begin_m, end_m]) as place_m, false as is_break from contenders
        union all
        select route, place_m, true from breaks
    )
    group by route, place_m
    window along as (order by route, place_m)
),

winners as (
    select
        point_no,
        min({ 'precedence': -standing, 'row_m': end_m - begin_m, 'begin_m': begin_m, 'own_name': own_name }) as winner
    from (
        select c.*, unnest(range(first_point.point_no, last_point.point_no)) as point_no
        from contenders as c
        inner join points as first_point on c.route = first_point.route and c.begin_m = first_point.place_m
        inner join points as last_point on c.route = last_point.route and c.end_m = last_point.place_m
    )
    group by point_no
),

steps as (
    select
        points.*,
        winner.own_name as own_name,
        winner.row_m as row_m,
        winner.precedence as precedence,
        -- The same for consecutive steps that one row, or one of the agency's own sections, has won.
        point_no - row_number() over (partition by prevailing order by point_no) as run_no,
        prevailing
    from points
    inner join (
        select *, case when winner.own_name is null then hash(winner) else hash(winner.own_name) end as prevailing
        from winners
    ) using (point_no)
)

select
    route,
    min(place_m) as begin_m,
    max(next_m) as end_m,
    own_name,
    least((end_m - begin_m) / min(row_m), 1) as share_of_row,
    min(precedence) = min(min(precedence)) over (partition by route) as is_foremost,
    coalesce(list(place_m) filter (where is_break and own_name is null), []) as breaks_m
from steps
group by route, prevailing, run_no, own_name
