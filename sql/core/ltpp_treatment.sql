-- One row per piece of work on an LTPP section. It comes from CONSTRUCTION_EVENTS_EXP; a code that only
-- EXPERIMENT_SECTION lists is dated at the start of its construction number.
--
--   treatment_date: Date of the work
--   construction_no: The period: starts at 1 and rises with each piece of work
--   thickness_mm [mm]: Thickness laid
with reasons as (
    select
        state_code,
        shrp_id,
        construction_no,
        cn_assign_date as imp_date,
        try_cast(unnest(regexp_extract_all(cn_change_reason, '[0-9]+')) as integer) as imp_type
    from ltpp.experiment_section
),

events as (
    select state_code, shrp_id, construction_no, imp_date, imp_type, imp_thickness
    from ltpp.construction_events_exp
    union all by name
    select state_code, shrp_id, construction_no, imp_date, imp_type
    from reasons
    anti join ltpp.construction_events_exp using (state_code, shrp_id, construction_no, imp_type)
)

select
    s.section_id,
    events.construction_no as construction_no,
    coalesce(events.imp_date, period.cn_assign_date) as treatment_date,
    events.imp_type as work_code,
    coalesce(codes.work, 'Unknown') as work,
    coalesce(codes.work_class, 'unknown') as work_class,
    events.imp_thickness as thickness_mm
from events
inner join core.ltpp_section as s using (state_code, shrp_id)
left join ltpp.experiment_section as period using (state_code, shrp_id, construction_no)
left join core.work_code as codes on events.imp_type = codes.work_code
