-- One row per section that any of the agency's sections, surveys or deflection tests name, with what the agency's
-- list says of it.
with named as (
    select section_id from agency.section
    union distinct
    select section_id from agency.survey
    union distinct
    select section_id from agency.deflection
)

select
    section_id, site_id, surface, latitude, longitude, length_m, lanes, width_m, area_m2, route, district,
    functional_class, climate_zone, construction_date, asphalt_thickness_mm, base_thickness_mm, structural_number,
    trucks_per_day
from named
left join agency.section using (section_id)
