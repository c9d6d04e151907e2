-- One row per section that any of the agency's sections, surveys or deflection tests name, or that is made from its
-- milepoints, with the latest that the agency says of it. An LTPP section to which it adds a measure is not here.
with yearly as (
    select * from agency.section where year is not null
),

-- What is said of one section more than once: in several years, or both by its id and by milepoint.
statements as (
    select * from agency.section semi join yearly using (section_id)
    union all by name
    select * from agency.section
    semi join (select name as section_id from agency.route_section) using (section_id)
    union all by name
    select * from core.route_inventory
),

merged as materialized (
    select section_id, arg_max(columns(* exclude (section_id, year)), coalesce(year, (begin_m is null)::integer))
    from statements
    group by section_id
),

named as (
    select section_id from agency.section
    union distinct
    select section_id from agency.survey anti join core.ltpp_section using (section_id)
    union distinct
    select section_id from agency.deflection
),

sections as (
    select * from merged
    union all by name
    select * from named left join agency.section using (section_id) anti join merged using (section_id)
)

select
    section_id, site_id, surface, latitude, longitude, length_m, lanes, width_m, area_m2, route, district,
    functional_class, climate_zone, construction_date, asphalt_thickness_mm, base_thickness_mm, structural_number,
    trucks_per_day, begin_m, end_m, left_out_reason
from sections
