-- Large improvements with no work on record.
-- Large means the measure's resurfacing step. Either work went unrecorded or one of the readings is wrong.
-- Smaller improvements are ordinary survey noise, flagged in core.survey.
with steps as (
    select
        section_id,
        measure,
        lag(survey_date) over untouched as previous_date,
        survey_date,
        lag(value) over untouched as previous_value,
        value
    from core.survey
    window untouched as (partition by section_id, measure, construction_no, last_work_date order by survey_date)
)

select section_id, measure, previous_date, survey_date, previous_value, value
from steps
inner join core.measure as m using (measure)
where case when m.falls_with_wear then -1 else 1 end * (previous_value - value) >= m.resurfacing_step
