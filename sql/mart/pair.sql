-- One row per survey and later survey of the same measure, a quarter to ten years apart, in one construction
-- number with no work in between. Sections that go long without work are the better ones, so long pairs
-- show too little wear. `train` corrects for that, and a model of your own must too.
--
--   origin_date: Date of the survey that a forecast starts from
--   target_date: Date of the later survey
--   horizon_years [years]: Years ahead
--   target_value [measure]: Reading of the later survey
with surveys as (
    select section_id, measure, survey_date, value, construction_no, last_work_date from core.survey
)

select
    origin.section_id,
    origin.measure,
    origin.survey_date as origin_date,
    later.survey_date as target_date,
    (later.survey_date - origin.survey_date) / 365.25 as horizon_years,
    later.value as target_value
from surveys as origin
inner join surveys as later
    on
        origin.section_id = later.section_id
        and origin.measure = later.measure
        and origin.construction_no = later.construction_no
        and origin.last_work_date is not distinct from later.last_work_date
where horizon_years between 0.25 and 10
