-- One row per section and day of work: what had been done to the section by the end of that day.
--
--   overlay_date: Date of the latest rebuild or overlay
--   skin_date: Date of the latest rebuild, overlay or new skin
--   patch_date: Date of the latest patching
--   seal_date: Date of the latest crack sealing
--   overlays: Overlays on record
--   last_surfacing_code: Kind of the last surfacing
--   last_overlay_mm [mm]: Thickness of the last overlay
with days as (
    select
        section_id,
        treatment_date,
        bool_or(work_class in ('rebuild', 'overlay')) as overlaid,
        bool_or(work_class in ('rebuild', 'overlay', 'skin')) as surfaced,
        bool_or(work_class = 'patching') as patched,
        bool_or(work_class = 'sealing') as sealed,
        max(work_code) filter (where work_class in ('rebuild', 'overlay', 'skin')) as surfacing_code,
        sum(thickness_mm) filter (where work_class in ('rebuild', 'overlay')) as overlay_mm
    from core.treatment
    where treatment_date is not null
    group by section_id, treatment_date
)

select
    section_id,
    treatment_date,
    max(if(overlaid, treatment_date, null)) over so_far as overlay_date,
    max(if(surfaced, treatment_date, null)) over so_far as skin_date,
    max(if(patched, treatment_date, null)) over so_far as patch_date,
    max(if(sealed, treatment_date, null)) over so_far as seal_date,
    (sum(overlaid::integer) over so_far)::integer as overlays,
    arg_max(surfacing_code, treatment_date) over so_far as last_surfacing_code,
    arg_max(overlay_mm, treatment_date) over so_far as last_overlay_mm
from days
window so_far as (partition by section_id order by treatment_date)
