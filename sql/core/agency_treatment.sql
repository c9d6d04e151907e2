-- One row per piece of work on an agency's sections: those recorded, and resurfacings inferred from surveys.
-- Work is inferred, halfway between two surveys with no recorded work between them, where the surface changed
-- or a measure improved by its resurfacing step. The step must also hold against the survey before last, so
-- the return from one bad reading is noise and stays in the data. No later survey is consulted.
--
--   treatment_date: Date of the work
--   construction_no: The period: starts at 1 and rises with each piece of work
--   inferred: True where the work was inferred from the surveys, not recorded
with steps as (
    select
        s.section_id,
        s.survey_date,
        m.resurfacing_step,
        if(m.falls_with_wear, -s.value, s.value) as wear,
        lag(s.survey_date) over history as previous_date,
        lag(wear) over history as previous_wear,
        lag(wear, 2) over history as wear_before_last,
        (s.surface = 'asphalt') != (lag(s.surface) over history = 'asphalt') as surface_changed
    from agency.survey as s
    inner join core.measure as m using (measure)
    where s.value is not null
    window history as (partition by s.section_id, s.measure order by s.survey_date)
),

leaps as (
    select section_id, survey_date, max(previous_date) as previous_date
    from steps
    where
        surface_changed
        or previous_wear - wear >= resurfacing_step
        and coalesce(wear_before_last - wear >= resurfacing_step / 2, true)
    group by section_id, survey_date
),

recorded as (
    select section_id, treatment_date, work, coalesce(work_class, 'overlay') as work_class, thickness_mm
    from agency.treatment
),

unexplained as (
    select leaps.*
    from leaps
    left join recorded
        on
            leaps.section_id = recorded.section_id
            and leaps.previous_date < recorded.treatment_date
            and leaps.survey_date >= recorded.treatment_date
            and recorded.work_class not in ('off lane', 'sealing')
    where recorded.section_id is null
),

treatments as (
    select *, false as inferred from recorded
    union all by name
    select distinct
        section_id,
        previous_date + ((survey_date - previous_date + 1) // 2)::integer as treatment_date,
        'Resurfacing, inferred' as work,
        'overlay' as work_class,
        true as inferred
    from unexplained
)

select
    section_id,
    1 + dense_rank() over (partition by section_id order by treatment_date)::integer as construction_no,
    treatment_date,
    work,
    work_class,
    thickness_mm,
    inferred
from treatments
