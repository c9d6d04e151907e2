-- One row per section and day of work: what had been done to the section by the end of that day.
-- Lifts that share a construction number and are laid within a year are one overlay.
--
--   overlay_date: Date of the latest rebuild or overlay
--   skin_date: Date of the latest rebuild, overlay or new skin
--   patch_date: Date of the latest patching
--   seal_date: Date of the latest crack sealing
--   overlays: Overlays on record
--   last_surfacing_code: Kind of the last surfacing
--   last_overlay_mm [mm]: Thickness of the last overlay, with all its lifts; null if that was not recorded
with days as (
    select
        section_id,
        treatment_date,
        max(construction_no) as construction_no,
        bool_or(work_class in ('rebuild', 'overlay')) as overlaid,
        bool_or(work_class in ('rebuild', 'overlay', 'skin')) as surfaced,
        bool_or(work_class = 'patching') as patched,
        bool_or(work_class = 'sealing') as sealed,
        max(work_code) filter (where work_class in ('rebuild', 'overlay', 'skin')) as surfacing_code,
        sum(thickness_mm) filter (where work_class in ('rebuild', 'overlay')) as overlay_mm
    from core.treatment
    where treatment_date is not null
    group by section_id, treatment_date
),

jobs as (
    select
        *,
        sum(overlay_mm) over job as laid_mm,
        overlaid and sum(overlaid::integer) over job = 1 as first_lift
    from days
    window job as (partition by section_id, construction_no order by treatment_date range interval 365 days preceding)
)

select
    section_id,
    treatment_date,
    max(case when overlaid then treatment_date end) over so_far as overlay_date,
    max(case when surfaced then treatment_date end) over so_far as skin_date,
    max(case when patched then treatment_date end) over so_far as patch_date,
    max(case when sealed then treatment_date end) over so_far as seal_date,
    (sum(first_lift::integer) over so_far)::integer as overlays,
    arg_max_null(surfacing_code, treatment_date) filter (where surfaced) over so_far as last_surfacing_code,
    arg_max_null(laid_mm, treatment_date) filter (where overlaid) over so_far as last_overlay_mm
from jobs
window so_far as (partition by section_id order by treatment_date)
