-- One row per LTPP section and construction number, with its surface and structure.
-- A construction number that only other tables name is here too, dated by its work or its first survey.
-- The surface comes from the layers, else the pavement family, else the last overlay, else the experiment.
-- The kind of concrete comes from the material, else the kind of distress survey, else the family or experiment.
--
--   construction_no: The period: starts at 1 and rises with each piece of work
--   overlay_date: Date of the period's first rebuild or overlay, else of the latest one before it
--   overlay_undated: Whether the surface is an overlay whose date is not on record
--   has_slab: Whether there is a concrete slab at any depth; null where nothing tells
--   start_date: Start of the period; for LTPP's first, entry to the study
--   surface: asphalt or concrete; null where nothing tells
--   surface_type: asphalt, jointed, continuous (continuously reinforced), or concrete where its kind is not known
--   experiment: LTPP experiment, such as GPS-1 or SPS-5
--   layer_count: Layers, the subgrade included
--   asphalt_thickness_mm [mm]: Asphalt layers
--   overlay_thickness_mm [mm]: Asphalt overlays among them, with all their lifts, less what was milled off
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
    union all by name
    select
        state_code, shrp_id, coalesce(construction_no, 1) as construction_no, survey_date as seen,
        'jointed' as surveyed_as
    from ltpp.analysis_dis_jpcc
    where coalesce(hpms16_cracking_percent_jpcc, avg_wheelpath_fault, trans_crack_no, trans_spalling_l) is not null
    union all by name
    select
        state_code, shrp_id, coalesce(construction_no, 1) as construction_no, survey_date as seen,
        'continuous' as surveyed_as
    from ltpp.analysis_dis_crcp
    where coalesce(hpms16_cracking_percent_crcp, punchouts_no) is not null
),

ltpp_periods as (
    select
        s.section_id,
        construction_no,
        coalesce(any_value(e.cn_assign_date), min(seen)) as start_date,
        any_value(s.construction_date) as construction_date,
        any_value(e.gps_sps || 'PS-' || e.experiment_no) as experiment,
        any_value(e.pavement_family) as family,
        max(surveyed_as) as surveyed_as,
        any_value(inputs.sn_value) as structural_number
    from ltpp_named
    inner join core.ltpp_place as s using (state_code, shrp_id)
    left join ltpp.experiment_section as e using (state_code, shrp_id, construction_no)
    left join ltpp.trf_esal_inputs_summary as inputs using (state_code, shrp_id, construction_no)
    where construction_no is not null
    group by s.section_id, construction_no
),

-- A sum skips nulls, but not NaN. So a layer of unknown type or thickness makes the totals unknown, not too thin.
layers as (
    select
        *,
        case
            when layer_no = 1 or role = 'subgrade' then 0
            when layer_type is null or thickness_mm is null then 'nan'::double
            else thickness_mm
        end as mm
    from core.layer
),

structure as (
    select
        section_id,
        construction_no,
        count(*)::integer as layer_count,
        -- A seal coat or an interlayer does not make a concrete road an asphalt one.
        arg_max(case when layer_type = 'PC' then 'concrete' else 'asphalt' end, layer_no) filter (
            where layer_type in ('AC', 'PC') and coalesce(role, '') not in ('seal coat', 'interlayer')
        ) as surface,
        arg_max(material_code, layer_no) filter (where layer_type = 'PC') as slab_material_code,
        bool_or(in_overlay) as has_overlay,
        bool_or(layer_type = 'PC') as has_slab,
        nullif(sum(case when layer_type != 'AC' then 0 else mm end), 'nan') as asphalt_thickness_mm,
        nullif(
            sum(case when layer_type != 'AC' then 0 when in_overlay then mm when role is null then 'nan' else 0 end),
            'nan'
        ) as overlay_thickness_mm,
        nullif(sum(case when layer_type != 'PC' then 0 else mm end), 'nan') as concrete_thickness_mm,
        nullif(
            sum(case when layer_type not in ('GB', 'GS', 'TB', 'TS') or role = 'embankment' then 0 else mm end), 'nan'
        ) as base_thickness_mm,
        nullif(sum(case when layer_type not in ('TB', 'TS') then 0 else mm end), 'nan') as treated_base_thickness_mm,
        arg_max(material_code, layer_no) as top_material_code,
        arg_max(material_code, layer_no) filter (where role = 'base') as base_material_code,
        min(material_code) filter (where role = 'subgrade') as subgrade_material_code,
        arg_max(air_voids_pct, layer_no) as air_voids_pct,
        arg_max(vma_pct, layer_no) as vma_pct,
        arg_max(binder_pct, layer_no) as binder_pct
    from layers
    group by section_id, construction_no
),

work as (
    select
        t.section_id,
        t.construction_no,
        list(t.treatment_date) as overlay_dates,
        max(t.treatment_date) as last_overlay_date,
        -- Lifts laid within a year are one overlay. A later one is the surface of the periods that follow.
        list_max(list_filter(overlay_dates, lambda laid: laid <= list_min(overlay_dates) + 365)) as overlay_date,
        arg_max(codes.surface_laid, t.treatment_date) as surface_laid
    from core.ltpp_treatment as t
    left join core.work_code as codes using (work_code)
    where t.work_class in ('rebuild', 'overlay')
    group by t.section_id, t.construction_no
),

described as (
    select
        p.section_id,
        p.construction_no as construction_no,
        p.start_date,
        p.construction_date,
        coalesce(
            structure.surface,
            case when p.family like 'AC%' then 'asphalt' when p.family is not null then 'concrete' end,
            case when p.surveyed_as is not null then 'concrete' end,
            last_value(work.surface_laid ignore nulls) over so_far,
            case
                when regexp_matches(p.experiment, '^(GPS-(3|4|5|9|7R)|SPS-[2467])$') then 'concrete'
                when p.experiment != 'SPS-8' then 'asphalt'
            end
        ) as surface,
        coalesce(
            case
                when structure.slab_material_code in (4, 5, 17, 18) then 'jointed'
                when structure.slab_material_code in (6, 19) then 'continuous'
            end,
            last_value(p.surveyed_as ignore nulls) over so_far,
            case
                when p.family = 'CRCP' or p.experiment in ('GPS-5', 'SPS-9C') then 'continuous'
                when p.family like 'J%' or regexp_matches(p.experiment, '^(GPS-[34]|SPS-[246])$') then 'jointed'
                else 'concrete'
            end
        ) as concrete_type,
        coalesce(work.overlay_date, max(work.last_overlay_date) over so_far) as overlay_date,
        coalesce(
            arg_max(work.overlay_date is null, work.construction_no) over so_far,
            bool_or(structure.has_overlay) over so_far,
            bool_or(regexp_matches(p.experiment, '^GPS-([67][A-FS]|9)$')) over so_far,
            false
        ) as overlay_undated,
        coalesce(
            structure.has_slab,
            p.family not in ('ACATB', 'ACTB', 'ACUB'),
            regexp_matches(p.experiment, '^(GPS-([3459]|7.)|SPS-([2467]|9[CJ]))$')
        ) as has_slab,
        p.experiment,
        p.structural_number,
        structure.* exclude (section_id, construction_no, surface, slab_material_code, has_overlay, has_slab)
    from ltpp_periods as p
    left join structure using (section_id, construction_no)
    left join work using (section_id, construction_no)
    window so_far as (partition by p.section_id order by p.construction_no)
)

select * exclude (concrete_type), case when surface = 'concrete' then concrete_type else surface end as surface_type
from described
