-- One row per section, day and measure; repeat runs on one day are averaged.
-- A survey counts even where its section or period is missing from EXPERIMENT_SECTION. One that names no
-- construction number takes that of the last work before it. Improvements without work are noise or
-- unrecorded repairs; they are flagged and kept.
--
--   construction_no: The period: starts at 1 and rises with each piece of work
--   last_work_date: Date of the latest work on or before the survey, work off the lane aside
--   improved: Whether the reading is better than the previous one with no work in between
with work_days as (
    select
        section_id,
        treatment_date as survey_date,
        max(max(construction_no)) over so_far as construction_no,
        max(max(treatment_date) filter (where work_class != 'off lane')) over so_far as last_work_date
    from core.treatment
    where treatment_date is not null
    group by section_id, treatment_date
    window so_far as (partition by section_id order by treatment_date)
),

placed as (
    select
        r.section_id,
        r.survey_date,
        r.measure,
        r.value,
        coalesce(r.construction_no, w.construction_no, 1) as construction_no,
        w.last_work_date,
        r.runs,
        r.wheel_path_gap,
        r.device,
        r.basis,
        r.flag
    from core.reading as r
    asof left join work_days as w using (section_id, survey_date)
)

select
    section_id,
    survey_date,
    measure,
    value,
    construction_no,
    last_work_date,
    runs,
    wheel_path_gap,
    device,
    coalesce(case when m.falls_with_wear then -1 else 1 end * (value - lag(value) over untouched) < 0, false)
        as improved,
    basis,
    flag
from placed
left join core.measure as m using (measure)
window untouched as (partition by section_id, measure, construction_no, last_work_date order by survey_date)
