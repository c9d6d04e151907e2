-- One row per section onto which records by milepoint are carried. Sections never overlap.
-- By default they are the runs of core.route_run, cut at their breaks, with each sliver joined to its neighbour.
-- A section is named by its route and limits, so a name never comes to mean another stretch of road.
-- Its site is a stretch of the road, both directions together: ten miles, or less if that would leave too few sites.
-- Batches: whole, because section_id is made here.
--
--   section_id: The section
--   length_m [m]: Length that the records cover, which in a section of fixed length can be less than its limits span
--   site_id: Group of sections that share their fate
--   left_out_reason: Why this length is counted out of the network's shares, if it is
with settings as (
    select
        coalesce(max(value) filter (where name = 'sections'), 'latest survey') as layout,
        case when layout = 'fixed' then max(value) filter (where name = 'section_length_m') end::double as fixed_m,
        case max(value) filter (where name = 'limit_unit')
            when 'm' then 1 when 'km' then 1000 when 'ft' then 0.3048 when 'yd' then 0.9144 else 1609.344
        end as unit_m
    from agency.setting
),

markers as (
    select route, list({ 'marker_m': marker_m, 'name': marker_name }) as markers from core.route_marker group by route
),

runs as (
    select
        run.*,
        layout = 'latest survey' and share_of_row < 0.5 as is_leftover,
        -- A sliver is a leftover of up to a twentieth of a mile, which is half of the shortest usual section.
        is_leftover and end_m - begin_m < 80.5 and markers.route is null as joins_neighbour,
        case
            when layout = 'own' and own_name is null then 'outside the agency''s own sections'
            -- Between markers, a leftover is mostly no road: it appears when the distance is measured again.
            when is_leftover and not is_foremost and markers.route is not null
                then 'no longer within the surveyed limits'
        end as left_out_reason,
        case
            when layout = 'fixed' then list_transform(
                range(floor(begin_m / fixed_m)::bigint, ceil(end_m / fixed_m)::bigint),
                lambda n: round(n * fixed_m, 6)
            )
            else breaks_m
        end as cuts_m,
        list_sort(list_filter(cuts_m, lambda cut_m: begin_m < cut_m and cut_m < end_m)) as inner_cuts_m
    from core.route_run as run
    left join markers using (route)
    cross join settings
),

parts as (
    select
        route, own_name, joins_neighbour, left_out_reason,
        unnest([begin_m] || inner_cuts_m) as part_begin_m,
        unnest(inner_cuts_m || [end_m]) as part_end_m
    from runs
),

-- A sliver goes to the part before it, or at the start of an unbroken stretch to the part after it.
stretched as (
    select *, part_begin_m - coalesce(sum(part_end_m - part_begin_m) over earlier, 0) as gaps_so_far_m
    from parts
    window earlier as (partition by route order by part_begin_m rows between unbounded preceding and 1 preceding)
),

hosted as (
    select
        *,
        case when joins_neighbour then null else part_begin_m end as own_begin_m,
        coalesce(max(own_begin_m) over so_far, min(own_begin_m) over stretch, part_begin_m) as host_m
    from stretched
    window
        stretch as (partition by route, round(gaps_so_far_m, 3)),
        so_far as (partition by route, round(gaps_so_far_m, 3) order by part_begin_m)
),

sections as (
    select
        route,
        own_name,
        left_out_reason,
        min(part_begin_m) as begin_m,
        max(part_end_m) as end_m,
        round(sum(part_end_m - part_begin_m), 6) as length_m
    from hosted
    cross join settings
    group by
        route, own_name, left_out_reason,
        case when layout = 'fixed' then floor((part_begin_m + part_end_m) / 2 / fixed_m) else host_m end
    -- Anything shorter is the rounding of a milepoint.
    having length_m > 0.005
),

-- Ten miles (16,093 m), halved up to three times until the network holds sixty such lengths: thirty sites where each
-- direction is a route.
site_length as (
    select 16093.44 / pow(2, least(greatest(ceil(log2(60 * 16093.44 / sum(length_m))), 0), 3)) as site_m from sections
),

named as (
    select
        *,
        list_max(list_filter(markers, lambda marker: marker.marker_m <= begin_m)) as first_marker,
        list_max(list_filter(markers, lambda marker: marker.marker_m < end_m)) as last_marker,
        rtrim(rtrim(printf('%.6f', (begin_m - coalesce(first_marker['marker_m'], 0)) / unit_m), '0'), '.')
            as begin_name,
        rtrim(rtrim(printf('%.6f', (end_m - coalesce(last_marker['marker_m'], 0)) / unit_m), '0'), '.')
            as end_name,
        concat(route, '_', first_marker['name'] || '+', begin_name, '_', last_marker['name'] || '+', end_name)
            as limits_name,
        regexp_replace(route, '(?i)[-_ ]?[NSEW]B$|[-_ ]([NSEWIDLR]|(NORTH|SOUTH|EAST|WEST)(BOUND)?|INC|DEC)$', '')
            as road
    from sections
    left join markers using (route)
    cross join settings
    cross join site_length
)

select
    case
        when own_name is null then limits_name
        -- One of the agency's own sections that lies in several pieces is a section for each.
        when own_name in (select own_name from sections group by own_name having count(*) > 1)
            then own_name || '_' || limits_name
        else own_name
    end as section_id,
    route,
    begin_m,
    end_m,
    length_m,
    road || ' #' || (floor((begin_m + end_m) / 2 / site_m) + 1)::integer as site_id,
    left_out_reason
from named
