-- One row per survey: the next survey of its measure, and the work between them, or since, that most changed the
-- surface. A new surface outranks work of unknown kind, and that outranks a skin. Patches do not count, because the
-- usual one leaves every measure as it was.
--
--   surface_type: Type of the surface that was surveyed; one that nothing describes counts as asphalt
--   next_date: Date of the next survey, if there is one
--   next_value [measure]: Its reading
--   work_class: rebuild, overlay, unknown or skin; null if there was no such work
--   work_date: Date of that work
--   work_construction_no: The period that the work led to
--   type_after_work: Type of the surface in that period
with surveys as (
    select
        section_id,
        measure,
        survey_date,
        value,
        construction_no,
        lead(survey_date) over history as next_date,
        lead(value) over history as next_value,
        coalesce(next_date, date '9999-12-31') as until_date
    from core.survey
    window history as (partition by section_id, measure order by survey_date)
),

work_so_far as (
    select
        section_id,
        treatment_date,
        max(max(construction_no)) over so_far as construction_no,
        max(max(treatment_date) filter (where work_class = 'rebuild')) over so_far as rebuild_date,
        max(max(treatment_date) filter (where work_class in ('rebuild', 'overlay'))) over so_far as surface_date,
        max(max(treatment_date) filter (where work_class = 'unknown')) over so_far as unknown_date,
        max(max(treatment_date) filter (where work_class = 'skin')) over so_far as skin_date
    from mart.repair
    group by section_id, treatment_date
    window so_far as (partition by section_id order by treatment_date)
),

steps as (
    select
        s.* exclude (until_date),
        case
            when w.surface_date > s.survey_date and w.surface_date = w.rebuild_date then 'rebuild'
            when w.surface_date > s.survey_date then 'overlay'
            when w.unknown_date > s.survey_date then 'unknown'
            when w.skin_date > s.survey_date then 'skin'
        end as work_class,
        case
            when work_class in ('rebuild', 'overlay') then w.surface_date
            when work_class = 'unknown' then w.unknown_date
            when work_class = 'skin' then w.skin_date
        end as work_date,
        case when work_class is null then null else w.construction_no end as work_construction_no
    from surveys as s
    asof left join work_so_far as w on s.section_id = w.section_id and s.until_date >= w.treatment_date
),

periods as (
    select section_id, construction_no, surface_type from core.period
)

select
    steps.section_id,
    steps.measure,
    steps.survey_date,
    steps.value,
    coalesce(surveyed.surface_type, 'asphalt') as surface_type,
    steps.next_date,
    steps.next_value,
    steps.work_class,
    steps.work_date,
    steps.work_construction_no,
    coalesce(worked.surface_type, surveyed.surface_type, 'asphalt') as type_after_work
from steps
left join periods as surveyed
    on steps.section_id = surveyed.section_id and steps.construction_no = surveyed.construction_no
left join periods as worked
    on steps.section_id = worked.section_id and steps.work_construction_no = worked.construction_no
