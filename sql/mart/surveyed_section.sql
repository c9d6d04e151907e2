-- One row per section and measure that it has been surveyed for. Training draws its sample from here.
--
--   surveys: Surveys of the measure
--   has_concrete: Whether any period of the section has a concrete surface
with counts as (
    select section_id, measure, count(*) as surveys from core.reading group by section_id, measure
),

concrete as (
    select distinct section_id from core.period where surface = 'concrete'
)

select section_id, s.site_id, counts.measure, counts.surveys, concrete.section_id is not null as has_concrete
from counts
inner join core.section as s using (section_id)
left join concrete using (section_id)
