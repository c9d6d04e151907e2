-- One row per section and measure that it has been surveyed for: its latest survey.
--
--   origin_date: Date of the latest survey
--   repair_date: Date of the first repair since
--   monitored: Whether LTPP still studies the section; for an agency, surveyed in its last three years of data
with latest as (
    select section_id, measure, max(survey_date) as origin_date from core.reading group by section_id, measure
)

select
    latest.section_id,
    latest.measure,
    latest.origin_date,
    repair.treatment_date as repair_date,
    case
        when s.source = 'agency' then latest.origin_date > agency_span.last_date - 1096
        else s.monitored
    end as monitored
from latest
cross join core.agency_span as agency_span
inner join core.section as s using (section_id)
asof left join mart.repair as repair
    on latest.section_id = repair.section_id and latest.origin_date < repair.treatment_date
