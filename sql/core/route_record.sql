-- One row per thing that the agency's records say of a stretch of route, with its limits in order and measured from
-- the start of the route. Rows may overlap, and a row whose limits are equal says nothing of any length.
--
--   kind: survey, work, traffic, section (one of its columns), attribute, inventory (a row of sections) or line
--   name: The measure, work, column or attribute; for inventory, the agency's name for the section
--   begin_m [m]: Lower limit, from the start of the route
--   end_m [m]: Upper limit, from the start of the route
--   year: Year of the record; 0 where it has none
--   day: Date of a survey or of work
--   number: The reading or quantity, in metric units; lengths and areas are for each metre of route
--   text: The surface, class of work or category; for inventory, why it is left out; for a line, its geometry
--   reversed: Whether the limits were delivered with the upper one first
with delivered as (
    select
        route, begin_marker, begin_m, end_marker, end_m, stated_length_m, 'survey' as kind,
        year(survey_date) as year, survey_date as day, measure as name, value as number, surface as text
    from agency.route_survey
    where value is not null
    union all
    select
        route, begin_marker, begin_m, end_marker, end_m, stated_length_m, 'work',
        year(treatment_date), treatment_date, work, thickness_mm, work_class
    from agency.route_treatment
    union all
    select
        route, begin_marker, begin_m, end_marker, end_m, stated_length_m, 'traffic',
        year, null, unnest(['esal', 'trucks_per_day']), unnest([esal, trucks_per_day]), null
    from agency.route_traffic
    union all
    select
        route, begin_marker, begin_m, end_marker, end_m, stated_length_m, 'attribute',
        year, null, attribute, null, value
    from agency.route_attribute
    union all
    select route, begin_marker, begin_m, end_marker, end_m, stated_length_m, 'line', null, null, null, null, geometry
    from agency.route_line
    union all
    select
        route, begin_marker, begin_m, end_marker, end_m, stated_length_m, 'inventory',
        year, null, name, coalesce(lanes, two_way_lanes), left_out_reason
    from agency.route_section
    union all
    select
        route, begin_marker, begin_m, end_marker, end_m, stated_length_m, 'section',
        year, null, name, number, null
    from (select * exclude (name) from agency.route_section)
    unpivot (number for name in (
        lanes, two_way_lanes, length_m, width_m, area_m2, latitude, longitude,
        asphalt_thickness_mm, base_thickness_mm, structural_number, trucks_per_day
    ))
    union all
    select
        route, begin_marker, begin_m, end_marker, end_m, stated_length_m, 'section',
        year, null, name, null, text
    from (select * exclude (name) replace (construction_date::varchar as construction_date) from agency.route_section)
    unpivot (text for name in (
        site_id, surface, district, functional_class, climate_zone, construction_date, left_out_reason
    ))
),

markers as materialized (
    select route, marker, marker_m from core.route_marker
),

placed as (
    select
        d.*,
        coalesce(first_marker.marker_m, 0) + d.begin_m as first_m,
        coalesce(last_marker.marker_m, 0) + d.end_m as last_m,
        round(least(first_m, last_m), 6) as lower_m,
        round(coalesce(least(first_m, last_m) + d.stated_length_m, greatest(first_m, last_m)), 6) as upper_m
    from delivered as d
    left join markers as first_marker on d.route = first_marker.route and d.begin_marker = first_marker.marker
    left join markers as last_marker on d.route = last_marker.route and d.end_marker = last_marker.marker
)

select
    kind,
    name,
    route,
    lower_m as begin_m,
    upper_m as end_m,
    coalesce(year, 0)::integer as year,
    day,
    case
        when kind = 'section' and name in ('length_m', 'area_m2') then number / (upper_m - lower_m)
        else number
    end as number,
    text,
    coalesce(first_m > last_m, false) as reversed
from placed
where kind != 'traffic' or placed.number is not null
