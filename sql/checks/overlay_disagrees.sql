-- First overlays whose layers differ from the thickness laid by over 25 mm (1 in).
-- The layers come from cores and the thickness laid from the agency, so either may be wrong. A friction course laid
-- with the overlay, and milling that was filled again, explain some.
with laid as (
    select section_id, construction_no, sum(thickness_mm) as laid_mm
    from core.ltpp_treatment
    inner join core.work_code using (work_code)
    where surface_laid = 'asphalt'
    group by section_id, construction_no
),

periods as (
    select
        section_id,
        construction_no,
        overlay_thickness_mm,
        lag(overlay_thickness_mm) over (partition by section_id order by construction_no) = 0 as is_first
    from core.ltpp_period
)

select section_id, construction_no, overlay_thickness_mm, laid_mm
from periods
inner join laid using (section_id, construction_no)
where is_first and abs(overlay_thickness_mm - laid_mm) > 25
