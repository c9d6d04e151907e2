-- One row per LTPP distress survey: wheel-path cracking, with the structure, mix, climate and traffic of its
-- period. Age, climate and traffic run from the period's start to the survey, never to the first crack. The
-- first period starts at entry to the study, or at construction if that came later, and a survey from before
-- construction is left out. Thicknesses and mixes are those of asphalt, never of a slab. A gap in climate or
-- traffic is filled at the rate of the rest. Initiation age is only bracketed by surveys, repeats on each of
-- a period's rows and is null if it never cracked: it describes the past and forecasts nothing.
--
--   wheel_path_cracking [m/100m2]: Cracked length of the wheel paths per 100 m2 of lane
--   crack_initiation_age [years]: Age at the period's first survey with wheel-path cracking
--   cracked_at_first_survey: Whether the period was already cracked when first surveyed
--   age_years [years]: Time since the period began
--   surface_age_years [years]: Time since the surface was laid; null for an overlay of unknown date
--   overlay_thickness_mm [mm]: Asphalt overlays, with all their lifts
--   surface_thickness_mm [mm]: Original asphalt surface
--   binder_thickness_mm [mm]: Binder course of the original pavement
--   base_thickness_mm [mm]: Base layers
--   subbase_thickness_mm [mm]: Subbase layers
--   base_material: Material of the top base layer
--   subgrade_material: fine-grained or coarse-grained; rock counts as coarse
--   overlay_air_voids_pct [%]: Air voids in the wheel path, mean of the overlays
--   surface_air_voids_pct [%]: Air voids in the wheel path of the original surface
--   binder_air_voids_pct [%]: Air voids in the wheel path of the binder course
--   overlay_vma_pct [%]: Voids in the mineral aggregate, mean of the overlays
--   surface_vma_pct [%]: Voids in the mineral aggregate of the original surface
--   binder_vma_pct [%]: Voids in the mineral aggregate of the binder course
--   overlay_vfa_pct [%]: Voids filled with asphalt, mean of the overlays
--   surface_vfa_pct [%]: Voids filled with asphalt in the original surface
--   binder_vfa_pct [%]: Voids filled with asphalt in the binder course
--   density_kg_m3 [kg/m3]: Density of the highest tested overlay or original surface; from BSG if unmeasured
--   laydown_temperature_c [degC]: Laydown temperature of the highest overlay or original surface that has one
--   temperature_c [degC]: Mean air temperature since the period's previous survey, else since its start
--   precipitation_mm [mm]: Precipitation since the period began
--   freeze_thaw_days [days]: Days that crossed freezing since the period began
--   esal [ESAL]: Equivalent single axle loads since the period began
with places as (
    select section_id, site_id, state, construction_date from core.ltpp_site left join core.state using (state_code)
),

periods as (
    select p.*, places.site_id, places.state, greatest(p.start_date, places.construction_date) as first_date
    from core.period as p
    inner join places using (section_id)
    where p.start_date is not null
),

surveys as (
    select
        d.section_id,
        p.site_id,
        p.state,
        d.survey_date,
        p.construction_no,
        p.first_date as start_date,
        case
            when p.overlay_undated then null
            when work.overlay_date is not null then work.overlay_date
            when p.surface_date <= d.survey_date then p.surface_date
        end as surface_date,
        p.layer_count,
        p.is_flexible,
        d.cracking as wheel_path_cracking,
        d.basis,
        d.survey_date - p.first_date as days,
        coalesce(lag(d.survey_date) over period, p.first_date) as previous_date
    from core.ltpp_cracking as d
    inner join periods as p using (section_id, construction_no)
    asof left join mart.work_history as work on d.section_id = work.section_id and d.survey_date >= work.treatment_date
    where d.cracking is not null and d.survey_date >= p.first_date
    window period as (partition by d.section_id, p.construction_no order by d.survey_date)
),

-- A sum skips nulls, but not NaN. So a layer of unknown role or thickness makes the totals unknown, not too thin.
layers as (
    select
        * replace (case when in_overlay then 'overlay' else role end as role),
        case when layer_no = 1 then 0 when role is null or thickness_mm is null then 'nan'::double else thickness_mm end
            as mm
    from core.layer
    where layer_type is distinct from 'PC' or role in ('base', 'subbase')
),

structure as (
    select
        section_id,
        construction_no,
        nullif(sum(case when role != 'overlay' then 0 else mm end), 'nan') as overlay_thickness_mm,
        nullif(sum(case when role != 'original surface' then 0 else mm end), 'nan') as surface_thickness_mm,
        nullif(sum(case when role != 'binder course' then 0 else mm end), 'nan') as binder_thickness_mm,
        nullif(sum(case when role != 'base' then 0 else mm end), 'nan') as base_thickness_mm,
        nullif(sum(case when role != 'subbase' then 0 else mm end), 'nan') as subbase_thickness_mm,
        arg_max(material_code, layer_no) filter (where role = 'base') as base_code,
        min(material_code) filter (where role = 'subgrade') as subgrade_code,
        avg(air_voids_pct) filter (where role = 'overlay') as overlay_air_voids_pct,
        avg(air_voids_pct) filter (where role = 'original surface') as surface_air_voids_pct,
        avg(air_voids_pct) filter (where role = 'binder course') as binder_air_voids_pct,
        avg(vma_pct) filter (where role = 'overlay') as overlay_vma_pct,
        avg(vma_pct) filter (where role = 'original surface') as surface_vma_pct,
        avg(vma_pct) filter (where role = 'binder course') as binder_vma_pct,
        avg(vfa_pct) filter (where role = 'overlay') as overlay_vfa_pct,
        avg(vfa_pct) filter (where role = 'original surface') as surface_vfa_pct,
        avg(vfa_pct) filter (where role = 'binder course') as binder_vfa_pct,
        arg_max(density_kg_m3, layer_no) filter (where role in ('overlay', 'original surface')) as density_kg_m3,
        arg_max(laydown_temperature_c, layer_no) filter (where role in ('overlay', 'original surface'))
            as laydown_temperature_c
    from layers
    group by section_id, construction_no
),

-- Deliveries differ in whether they spell a code out, and one material must not become two.
materials as (
    select matl_code as base_code, min(matl_code_exp) as material from ltpp.tst_l05b group by matl_code
),

months as (
    select section_id, year, month, temperature_c, precipitation_mm, freeze_thaw_days
    from core.climate_month
    semi join surveys using (section_id)
),

-- The load of the year in which a road was built is either a whole year's or that of the months left.
loads as (
    select
        section_id,
        esal,
        make_date(year + 1, 1, 1) as next_day,
        (next_day - construction_date) / 365 as share_left,
        esal < lead(esal) over (partition by section_id order by year) * (1 + share_left) / 2 as part_year,
        case when year = year(construction_date) and part_year then construction_date else make_date(year, 1, 1) end
            as first_day
    from core.traffic_year
    inner join places using (section_id)
),

spells as (
    select section_id, make_date(year, month, 1) as first_day, last_day(first_day) + 1 as next_day,
        temperature_c, precipitation_mm, freeze_thaw_days, null::double as esal
    from months
    union all by name
    select section_id, make_date(year, 1, 1) as first_day, make_date(year + 1, 1, 1) as next_day,
        temperature_c, precipitation_mm, freeze_thaw_days
    from core.climate_year
    anti join months using (section_id, year)
    union all by name
    select section_id, first_day, next_day, esal from loads
),

overlap as (
    select
        spells.*,
        surveys.survey_date,
        spells.next_day - spells.first_day as spell_days,
        -- A survey on the period's first day still gets that day's weather.
        least(spells.next_day, greatest(surveys.survey_date, surveys.start_date + 1)) as shared_end,
        shared_end - greatest(spells.first_day, surveys.start_date) as shared_days,
        greatest(shared_end - greatest(spells.first_day, surveys.previous_date), 0) as recent_days
    from surveys
    inner join spells using (section_id)
    where spells.next_day > surveys.start_date and spells.first_day <= surveys.survey_date
),

-- Decimals add up to the same in any order, so the number of threads cannot change a model.
daily as (
    select
        section_id,
        survey_date,
        sum((temperature_c * recent_days)::decimal(18, 6))
        / nullif(sum(recent_days) filter (where temperature_c is not null), 0) as temperature_c,
        sum((precipitation_mm * shared_days / spell_days)::decimal(18, 6))
        / nullif(sum(shared_days) filter (where precipitation_mm is not null), 0) as precipitation_mm,
        sum((freeze_thaw_days * shared_days / spell_days)::decimal(18, 6))
        / nullif(sum(shared_days) filter (where freeze_thaw_days is not null), 0) as freeze_thaw_days,
        sum((esal * shared_days / spell_days)::decimal(18, 6))
        / nullif(sum(shared_days) filter (where esal is not null), 0) as esal
    from overlap
    group by section_id, survey_date
)

select
    section_id,
    surveys.site_id,
    surveys.state,
    surveys.survey_date as survey_date,
    surveys.construction_no as construction_no,
    surveys.wheel_path_cracking,
    min(case when surveys.wheel_path_cracking > 0 then surveys.days / 365.25 end) over period as crack_initiation_age,
    arg_min(surveys.wheel_path_cracking, surveys.survey_date) over period > 0 as cracked_at_first_survey,
    surveys.days / 365.25 as age_years,
    (surveys.survey_date - surveys.surface_date) / 365.25 as surface_age_years,
    surveys.layer_count,
    round(columns(structure.* exclude (section_id, construction_no, base_code, subgrade_code)), 4),
    coalesce(materials.material, 'code ' || structure.base_code) as base_material,
    case structure.subgrade_code // 100 when 1 then 'fine-grained' when 2 then 'coarse-grained' end
        as subgrade_material,
    round(daily.temperature_c, 4) as temperature_c,
    round(daily.precipitation_mm * surveys.days, 2) as precipitation_mm,
    round(daily.freeze_thaw_days * surveys.days, 3) as freeze_thaw_days,
    round(daily.esal * surveys.days, 2) as esal,
    surveys.is_flexible,
    surveys.basis
from surveys
left join structure using (section_id, construction_no)
left join materials using (base_code)
left join daily using (section_id, survey_date)
window period as (partition by section_id, construction_no)
