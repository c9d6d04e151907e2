-- Readings that are impossible or unlikely.
-- Likely means an IRI of 0.2 to 8 m/km (13 to 507 in/mi) and ruts of up to 50 mm (2 in). Many at once point
-- to a wrong unit, or to a code such as 0 or 999 for "not measured".
with likely (measure, lowest, highest) as (
    values ('iri', 0.2, 8), ('rutting', 0, 50)
)

select section_id, survey_date, measure, value
from core.survey
left join core.measure as m using (measure)
left join likely using (measure)
where value < greatest(m.minimum, lowest) or value > least(m.maximum, highest)
