-- One row per section and construction number, with its dates, surface and structure.
-- Surface age runs from the last rebuild or overlay, else from construction. It is null for an overlay of unknown
-- date, such as one that a section already had when it entered LTPP. LTPP opens a period when work starts, so its
-- surface can be some months younger. mart.origin has the age at each survey, which also counts a second overlay
-- within one period. An agency's periods start at its treatments.
--
--   end_date: Start of the next period, if there is one
--   surface_date: When the surface was laid
--   surface_age_years [years]: Age of the surface at the start of the period
--   is_flexible: Whether the surface is asphalt with no concrete slab on record beneath; null if it is not known
with periods as (
    select * from core.ltpp_period
    union all by name
    select * from core.agency_period
)

select
    section_id,
    construction_no,
    start_date,
    lead(start_date) over so_far as end_date,
    surface,
    case when overlay_undated is not true then coalesce(overlay_date, construction_date) end as surface_date,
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
    surface_type,
    surface = 'asphalt' and not coalesce(has_slab, bool_or(surface = 'concrete') over so_far) as is_flexible,
    coalesce(overlay_undated, false) as overlay_undated
from periods
window so_far as (partition by section_id order by construction_no)
