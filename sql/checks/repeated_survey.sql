-- Surveys of several measures whose readings all equal those of the survey before.
-- They may be ratings carried forward. If so, date them by when they were made, or map them with carried_forward.
with compared as (
    select
        section_id,
        survey_date,
        value = lag(value) over (partition by section_id, measure order by survey_date) as same
    from core.agency_reading
)

select section_id, survey_date, count(*) as measures
from compared
group by section_id, survey_date
having count(*) > 1 and bool_and(same is true)
