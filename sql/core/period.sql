-- One row per section and construction number, with its dates, surface and structure.
-- A construction number that only other tables name is here too, dated by its work or its first survey.
-- Surface age runs from the last rebuild or overlay on record, else from construction, so it overstates the
-- age of an overlay that LTPP's section already had on entry. An agency's periods start at its treatments.
--
--   start_date: Start of the period; for LTPP's first, entry to the study
--   end_date: Start of the next period, if there is one
--   surface: asphalt or concrete; null where nothing tells
--   surface_date: When the surface was laid
--   surface_age_years [years]: Age of the surface at the start of the period
--   experiment: LTPP experiment, such as GPS-1 or SPS-5
--   layer_count: Layers, the subgrade included
--   asphalt_thickness_mm [mm]: Asphalt layers
--   overlay_thickness_mm [mm]: Asphalt overlays among them
--   concrete_thickness_mm [mm]: Concrete layers
--   base_thickness_mm [mm]: Base and subbase layers
--   treated_base_thickness_mm [mm]: Bound layers among them
--   top_material_code: LTPP's material code for the top layer
--   base_material_code: LTPP's material code for the top base layer
--   subgrade_material_code: LTPP's material code for the subgrade: 1xx fine-grained, 2xx coarse or rock
--   air_voids_pct [%]: Air voids of the highest tested asphalt layer
--   vma_pct [%]: Voids in the mineral aggregate of that layer
--   binder_pct [%]: Binder content of that layer
--   structural_number: AASHTO structural number; none over concrete
with ltpp_named as (
    select state_code, shrp_id, construction_no, min(visit_date) as seen
    from ltpp.mon_hss_profile_section group by all
    union all
    select state_code, shrp_id, construction_no, survey_date from ltpp.mon_t_prof_index_section
    union all
    select state_code, shrp_id, construction_no, survey_date from ltpp.mon_dis_ac_rev
    union all
    select state_code, shrp_id, construction_no, imp_date from ltpp.construction_events_exp
    union all
    select state_code, shrp_id, construction_no, null from ltpp.tst_l05b
    union all
    select state_code, shrp_id, construction_no, null from ltpp.experiment_section
),

ltpp_periods as (
    select
        s.section_id,
        construction_no,
        coalesce(any_value(e.cn_assign_date), min(seen)) as start_date,
        any_value(e.gps_sps || 'PS-' || e.experiment_no) as experiment,
        any_value(e.pavement_family) as family,
        any_value(inputs.sn_value) as structural_number
    from ltpp_named
    inner join core.ltpp_section as s using (state_code, shrp_id)
    left join ltpp.experiment_section as e using (state_code, shrp_id, construction_no)
    left join ltpp.trf_esal_inputs_summary as inputs using (state_code, shrp_id, construction_no)
    where construction_no is not null
    group by s.section_id, construction_no
),

structure as (
    select
        section_id,
        construction_no,
        count(*)::integer as layer_count,
        -- A seal coat or an interlayer does not make a concrete road an asphalt one.
        arg_max(if(layer_type = 'PC', 'concrete', 'asphalt'), layer_no) filter (
            where layer_type in ('AC', 'PC') and coalesce(role, '') not in ('seal coat', 'interlayer')
        ) as surface,
        coalesce(sum(thickness_mm) filter (where layer_type = 'AC'), 0) as asphalt_thickness_mm,
        coalesce(sum(thickness_mm) filter (where layer_type = 'AC' and role = 'overlay'), 0) as overlay_thickness_mm,
        coalesce(sum(thickness_mm) filter (where layer_type = 'PC'), 0) as concrete_thickness_mm,
        coalesce(
            sum(thickness_mm) filter (where layer_type in ('GB', 'GS', 'TB', 'TS') and role != 'embankment'), 0
        ) as base_thickness_mm,
        coalesce(sum(thickness_mm) filter (where layer_type in ('TB', 'TS')), 0) as treated_base_thickness_mm,
        arg_max(material_code, layer_no) as top_material_code,
        arg_max(material_code, layer_no) filter (where role = 'base') as base_material_code,
        min(material_code) filter (where role = 'subgrade') as subgrade_material_code,
        arg_max(air_voids_pct, layer_no) as air_voids_pct,
        arg_max(vma_pct, layer_no) as vma_pct,
        arg_max(binder_pct, layer_no) as binder_pct
    from core.layer
    group by section_id, construction_no
),

work as (
    select
        t.section_id,
        t.construction_no,
        min(t.treatment_date) as start_date,
        max(t.treatment_date) filter (where t.work_class in ('rebuild', 'overlay')) as laid,
        arg_max(codes.surface_laid, t.treatment_date) as surface_laid,
        sum(t.thickness_mm) filter (where t.work_class = 'overlay') as thickness_mm
    from core.treatment as t
    left join core.work_code as codes using (work_code)
    group by t.section_id, t.construction_no
),

sections as (
    select section_id, source, construction_date from core.section
),

agency_periods as (
    select section_id, 1 as construction_no, construction_date as start_date from sections where source = 'agency'
    union all
    select section_id, construction_no, start_date
    from work semi join (select section_id from sections where source = 'agency') using (section_id)
),

agency_surface as (
    select p.section_id, p.construction_no, arg_min(s.surface, s.survey_date) as surface
    from (select section_id, survey_date, surface from agency.survey where surface is not null) as s
    asof join (
        select section_id, construction_no, if(construction_no = 1, date '0001-01-01', start_date) as survey_date
        from agency_periods
    ) as p using (section_id, survey_date)
    group by p.section_id, p.construction_no
),

periods as (
    select
        p.section_id,
        p.construction_no,
        p.start_date,
        coalesce(
            structure.surface,
            case when p.family like 'AC%' then 'asphalt' when p.family is not null then 'concrete' end,
            last_value(work.surface_laid ignore nulls) over so_far,
            case
                when regexp_matches(p.experiment, '^(GPS-(3|4|5|9|7R)|SPS-[2467])$') then 'concrete'
                when p.experiment != 'SPS-8' then 'asphalt'
            end
        ) as surface,
        max(work.laid) over so_far as laid,
        p.experiment,
        p.structural_number,
        structure.* exclude (section_id, construction_no, surface)
    from ltpp_periods as p
    left join structure using (section_id, construction_no)
    left join work using (section_id, construction_no)
    window so_far as (partition by p.section_id order by p.construction_no)
    union all by name
    select
        p.section_id,
        p.construction_no,
        p.start_date,
        coalesce(agency_surface.surface, s.surface) as surface,
        max(work.laid) over until_now as laid,
        sum(work.thickness_mm) over until_now as overlay_thickness_mm,
        s.asphalt_thickness_mm + coalesce(overlay_thickness_mm, 0) as asphalt_thickness_mm,
        s.base_thickness_mm,
        s.structural_number
    from agency_periods as p
    left join agency.section as s using (section_id)
    left join agency_surface using (section_id, construction_no)
    left join work using (section_id, construction_no)
    window until_now as (partition by p.section_id order by p.construction_no)
)

select
    section_id,
    construction_no as construction_no,
    start_date,
    lead(start_date) over (partition by section_id order by construction_no) as end_date,
    surface,
    coalesce(laid, construction_date) as surface_date,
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
    structural_number
from periods
left join sections using (section_id)
