-- One row per section and measure that it has been surveyed for: where a forecast would start.
-- Crack sealing and work off the lane repair nothing, so they leave the survey valid.
--
--   origin_date: Date of the latest survey
--   repair_date: Date of the first repair since, which makes the survey stale
--   monitored: Whether LTPP still studies the section; for an agency, surveyed in its last three years of data
with surveys as (
    select section_id, measure, survey_date, construction_no from core.survey
),

latest as (
    select section_id, measure, max(survey_date) as origin_date, max(construction_no) as construction_no
    from surveys
    group by section_id, measure
),

work as (
    select section_id, construction_no, treatment_date, work_class from core.treatment
),

repairs as (
    select section_id, treatment_date from work where work_class not in ('off lane', 'sealing')
    union all
    -- A new period whose work is not on record could be anything.
    select section_id, start_date
    from core.period
    anti join work using (section_id, construction_no)
    where construction_no > 1
)

select
    latest.section_id,
    latest.measure,
    latest.origin_date,
    repairs.treatment_date as repair_date,
    if(s.source = 'agency', latest.origin_date > agency_span.last_date - 1096, s.monitored) as monitored
from latest
cross join core.agency_span as agency_span
inner join core.section as s using (section_id)
asof left join repairs on latest.section_id = repairs.section_id and latest.origin_date < repairs.treatment_date
