-- One row per section and construction number, with its dates, surface and structure.
-- Surface age runs from the last rebuild or overlay on record, else from construction, so it overstates the
-- age of an overlay that LTPP's section already had on entry. An agency's periods start at its treatments.
--
--   end_date: Start of the next period, if there is one
--   surface_date: When the surface was laid
--   surface_age_years [years]: Age of the surface at the start of the period
with periods as (
    select * from core.ltpp_period
    union all by name
    select * from core.agency_period
)

select
    section_id,
    construction_no,
    start_date,
    lead(start_date) over (partition by section_id order by construction_no) as end_date,
    surface,
    coalesce(overlay_date, construction_date) as surface_date,
    case when start_date - surface_date is not null then greatest(start_date - surface_date, 0) / 365.25 end
        as surface_age_years,
    experiment,
    layer_count,
    asphalt_thickness_mm,
    overlay_thickness_mm,
    concrete_thickness_mm,
    base_thickness_mm,
    treated_base_thickness_mm,
    top_material_code,
    base_material_code,
    subgrade_material_code,
    air_voids_pct,
    vma_pct,
    binder_pct,
    structural_number,
    surface_type
from periods
