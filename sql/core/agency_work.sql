-- One row per piece of work on the agency's record, done or planned, and section that it touches.
-- Work with no class has that of its name in core.work_name, or is an overlay if it has a thickness.
--
--   work_class: rebuild, overlay, skin, sealing, patching, concrete repair, off lane, or unknown
--   covered_share: Share of the section's length that the work covers, from 0 to 1
--   planned: Whether its date is still to come
with recorded as (
    select section_id, treatment_date, work, work_class, thickness_mm, 1 as covered_share from agency.treatment
    union all
    select section_id, day, name, text, number, covered_share from core.route_overlay where kind = 'work'
),

by_name as (
    select work, arg_min(work_class, precedence) as usual_class
    from (select distinct work from agency.treatment where work_class is null)
    inner join core.work_name on regexp_matches(work, pattern)
    group by work
)

select
    section_id,
    treatment_date,
    work,
    coalesce(work_class, usual_class, case when thickness_mm > 0 then 'overlay' else 'unknown' end) as work_class,
    thickness_mm,
    covered_share,
    treatment_date > current_date as planned
from recorded
left join by_name using (work)
