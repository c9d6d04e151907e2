-- One row per section, day and measure of the agency's surveys, whether they name their section or have milepoints.
-- A survey that names no surface has the one that the agency gave for the section in that year, if it gave one.
--
--   on_concrete: Whether that surface is concrete, or failing that the one given for the section with no year
with carried as materialized (
    select * from core.route_overlay
    where stands_for_section and kind in ('survey', 'section') and (kind = 'survey' or name = 'surface')
),

by_milepoint as (
    select section_id, day as survey_date, name as measure, number as value, text as surface
    from carried
    where kind = 'survey'
),

readings as (
    select section_id, survey_date, measure, value, surface from agency.survey where value is not null
    union all
    select * from by_milepoint anti join agency.survey using (section_id, survey_date, measure)
),

surfaces as (
    select section_id, year, min(surface) as surface
    from (
        select section_id, coalesce(year, 0) as year, surface from agency.section where surface is not null
        union all
        select section_id, year, text from carried where kind = 'section'
    )
    group by section_id, year
)

select
    r.section_id,
    r.survey_date,
    r.measure,
    r.value,
    coalesce(r.surface, surfaces.surface) as surface,
    coalesce(r.surface, surfaces.surface, undated.surface, 'asphalt') != 'asphalt' as on_concrete
from readings as r
left join surfaces on r.section_id = surfaces.section_id and year(r.survey_date) = surfaces.year
left join surfaces as undated on r.section_id = undated.section_id and undated.year = 0
