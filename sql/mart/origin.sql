-- One row per section, measure and survey, with all that was known on that day. Training and forecasting
-- both read it. Layers, mixes and an agency's traffic snapshot carry no date, so they count as known.
--
--   origin_date: Date of the survey that a forecast starts from
--   origin_value [measure]: Latest reading
--   origin_year: Era of the survey and its equipment
--   origin_month: Season of the survey
--   device_code: Device that measured rutting
--   surface: asphalt or concrete; a surface that nothing describes counts as asphalt
--   age_years [years]: Age of the pavement
--   surface_age_years [years]: Age of the surface; null for an overlay of unknown date
--   skin_age_years [years]: Time since the last surfacing of any kind
--   years_since_patching [years]: Time since patching
--   years_since_sealing [years]: Time since crack sealing
--   years_since_work [years]: Time since any work
--   distress_age_years [years]: Time since the last distress survey
--   value_per_year: Reading per year since surfacing; the metric reading divided by one plus those years
--   asphalt_thickness_mm [mm]: Asphalt thickness
--   overlay_thickness_mm [mm]: Overlay thickness
--   concrete_thickness_mm [mm]: Concrete thickness
--   base_thickness_mm [mm]: Base thickness
--   treated_base_thickness_mm [mm]: Treated base thickness
--   layer_count: Number of layers
--   structural_number: Structural number
--   top_material_code: Surface material
--   base_material_code: Base material
--   subgrade_material_code: Subgrade soil
--   air_voids_pct [%]: Air voids of the mix
--   vma_pct [%]: Voids in the mineral aggregate
--   binder_pct [%]: Binder content
--   trucks_per_day [trucks/day]: Trucks a day
--   has_joints: Jointed, not continuously reinforced
--   slab_cracks: Transverse cracks in the slabs
--   punchouts: Punchouts
select
    h.section_id,
    s.site_id,
    h.measure,
    h.survey_date as origin_date,
    h.value as origin_value,
    h.construction_no,
    coalesce(p.surface, 'asphalt') as surface,
    round(year(h.survey_date) + (dayofyear(h.survey_date) - 1) / 366, 3) as origin_year,
    month(h.survey_date) as origin_month,
    ascii(h.device) as device_code,
    case when s.construction_date <= h.survey_date then (h.survey_date - s.construction_date) / 365.25 end as age_years,
    case when p.overlay_undated is not true then coalesce((h.survey_date - h.overlay_date) / 365.25, age_years) end
        as surface_age_years,
    coalesce((h.survey_date - h.skin_date) / 365.25, case when p.overlay_undated is not true then age_years end)
        as skin_age_years,
    (h.survey_date - h.patch_date) / 365.25 as years_since_patching,
    (h.survey_date - h.seal_date) / 365.25 as years_since_sealing,
    (h.survey_date - h.last_work_date) / 365.25 as years_since_work,
    h.value / (skin_age_years + 1) as value_per_year,
    h.overlays,
    h.last_surfacing_code,
    h.last_overlay_mm,
    h.readings,
    h.history_years,
    h.last_step,
    h.last_step_years,
    h.change_since_first,
    h.first_wear,
    h.below_peak,
    h.above_best,
    h.above_recent,
    h.trend,
    h.above_trend,
    h.scatter,
    h.below_worst_ever,
    h.step_across_work,
    h.wheel_path_imbalance,
    h.iri,
    h.rutting,
    h.cracking,
    h.iri_trend,
    h.rutting_trend,
    h.cracking_trend,
    h.worst_iri,
    h.worst_rutting,
    h.worst_cracking,
    (h.survey_date - d.survey_date) / 365.25 as distress_age_years,
    d.fatigue_cracking_m2,
    d.severe_fatigue_cracking_m2,
    d.block_cracking_m2,
    d.wheel_path_longitudinal_m,
    d.other_longitudinal_m,
    d.transverse_cracking_m,
    d.severe_transverse_cracking_m,
    d.patching_m2,
    d.ravelling_m2,
    d.bleeding_m2,
    d.survey_width_m,
    p.layer_count,
    p.asphalt_thickness_mm,
    p.overlay_thickness_mm,
    p.concrete_thickness_mm,
    p.base_thickness_mm,
    p.treated_base_thickness_mm,
    p.structural_number,
    p.top_material_code,
    p.base_material_code,
    p.subgrade_material_code,
    p.air_voids_pct,
    p.vma_pct,
    p.binder_pct,
    e.esal,
    coalesce(e.trucks_per_day, snapshot.trucks_per_day) as trucks_per_day,
    e.temperature_c,
    e.precipitation_mm,
    e.freeze_index,
    e.freeze_thaw_days,
    s.latitude,
    s.longitude,
    s.elevation_m,
    coalesce(p.surface_type, 'asphalt') as surface_type,
    case p.surface_type when 'jointed' then 1 when 'continuous' then 0 end as has_joints,
    h.faulting,
    h.faulting_trend,
    slabs.slab_cracks,
    slabs.joint_spalling_m,
    slabs.punchouts,
    h.above_median
from mart.survey_history as h
inner join core.section as s on h.section_id = s.section_id
left join core.agency_section as snapshot on h.section_id = snapshot.section_id
left join core.period as p on h.section_id = p.section_id and h.construction_no = p.construction_no
asof left join mart.exposure as e on h.section_id = e.section_id and year(h.survey_date) >= e.year
asof left join core.distress as d
    on h.section_id = d.section_id and h.construction_no = d.construction_no and h.survey_date >= d.survey_date
asof left join core.concrete_distress as slabs
    on
        h.section_id = slabs.section_id
        and h.construction_no = slabs.construction_no
        and h.survey_date >= slabs.survey_date
