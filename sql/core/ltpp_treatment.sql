-- One row per piece of work on an LTPP section. It comes from CONSTRUCTION_EVENTS_EXP; a code that only
-- EXPERIMENT_SECTION lists is dated at the start of its construction number. So is an overlay that only the layers
-- show, which is marked as inferred.
--
--   treatment_date: Date of the work
--   construction_no: The period: starts at 1 and rises with each piece of work
--   thickness_mm [mm]: Thickness laid
--   inferred: Whether the work is not on record, but shows in the surveys or the layers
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
),

recorded as (
    select
        events.*,
        coalesce(codes.work, 'Unknown') as work,
        coalesce(codes.work_class, 'unknown') as work_class
    from events
    left join core.work_code as codes on events.imp_type = codes.work_code
),

stacks as (
    select state_code, shrp_id, construction_no + 1 as construction_no, max(layer_no) as top_layer_before
    from ltpp.tst_l05b
    group by all
),

-- Overlay (1) and binder course (4) layers that the period before did not have.
unrecorded as (
    select state_code, shrp_id, construction_no, sum(repr_thickness) as imp_thickness
    from ltpp.tst_l05b
    inner join stacks using (state_code, shrp_id, construction_no)
    anti join (select * from recorded where work_class in ('rebuild', 'overlay')) as overlays
        using (state_code, shrp_id, construction_no)
    where layer_no > top_layer_before and description in (1, 4) and repr_thickness is distinct from 0
    group by state_code, shrp_id, construction_no
),

pieces as (
    select *, false as inferred from recorded
    union all by name
    select *, 'Overlay seen in the layers' as work, 'overlay' as work_class, true as inferred from unrecorded
)

select
    s.section_id,
    pieces.construction_no as construction_no,
    coalesce(pieces.imp_date, period.cn_assign_date) as treatment_date,
    pieces.imp_type as work_code,
    pieces.work,
    pieces.work_class,
    pieces.imp_thickness as thickness_mm,
    pieces.inferred
from pieces
inner join core.ltpp_section as s using (state_code, shrp_id)
left join ltpp.experiment_section as period using (state_code, shrp_id, construction_no)
