-- One row per asphalt surface whose date of laying is known, followed until the next surfacing.
-- Onset is never seen, only bracketed between two surveys; surfaces that never cracked are kept.
-- Every input was known when the surface was laid, so mix tests, which come from later cores, are left out.
-- A surface with no cracking survey has both bounds null.
--
--   surface_date: When the surface was laid
--   is_overlay: Whether it is an overlay or rebuild, not the original pavement
--   sound_until_years [years]: Age at the last survey before any cracking; 0 if the first survey found some
--   cracked_by_years [years]: Age at the first survey with wheel-path cracking; null if none found any
--   is_current: Whether nothing has been laid over it since
--   last_surfacing_code: Kind of overlay
--   last_overlay_mm [mm]: Thickness of the overlay
--   laid_year: Year of laying
--   age_years [years]: Age of the pavement beneath
--   cracking_before [%]: Cracking before the overlay
--   iri_before [m/km]: Roughness before the overlay
--   rutting_before [mm]: Rutting before the overlay
with periods as (
    select * from core.period
),

surfacings as (
    select
        section_id, treatment_date, construction_no, work_class, work_code, thickness_mm,
        -- The lifts of one overlay share a construction number and are laid within a year.
        coalesce(treatment_date - min(treatment_date) over (partition by section_id, construction_no), 0) // 366
            as years_into_period,
        100 * construction_no + years_into_period as job_no
    from core.treatment
    where work_class in ('rebuild', 'overlay', 'skin')
),

laid as (
    select
        section_id,
        construction_no,
        job_no,
        years_into_period,
        max(treatment_date) as surface_date,
        true as is_overlay,
        max(work_code) as last_surfacing_code,
        sum(thickness_mm) as last_overlay_mm
    from surfacings
    where work_class != 'skin'
    group by section_id, construction_no, job_no, years_into_period
    having max(treatment_date) is not null
    union all by name
    -- An overlay already there in the first period was laid on an unknown date.
    select section_id, construction_no, 0 as job_no, 0 as years_into_period, surface_date, false as is_overlay
    from periods
    anti join (select section_id, treatment_date as surface_date from surfacings where work_class != 'skin') as overlays
        using (section_id, surface_date)
    where construction_no = 1 and coalesce(overlay_thickness_mm, 0) = 0 and surface_date is not null
),

coverings as (
    select section_id, job_no, min(treatment_date) as covered_date from surfacings group by all
),

surfaces as (
    select laid.*, coverings.covered_date, coverings.job_no is null as is_current
    from laid
    asof left join coverings on laid.section_id = coverings.section_id and laid.job_no < coverings.job_no
),

surveys as (
    select section_id, construction_no, survey_date, measure, value
    from core.survey
    where measure in ('iri', 'rutting', 'cracking')
),

seen as (
    select
        f.section_id,
        f.job_no,
        (s.survey_date - f.surface_date) / 365.25 as age,
        min(case when s.value > 0 then age end) over (partition by f.section_id, f.job_no) as cracked_by_years
    from surfaces as f
    inner join surveys as s
        on
            f.section_id = s.section_id
            and f.surface_date < s.survey_date
            and coalesce(f.covered_date, date '9999-12-31') > s.survey_date
    where s.measure = 'cracking'
),

brackets as (
    select
        section_id,
        job_no,
        max(case when age >= cracked_by_years then 0 else age end) as sound_until_years,
        min(cracked_by_years) as cracked_by_years
    from seen
    group by section_id, job_no
),

beneath as (
    select
        f.section_id,
        f.job_no,
        arg_max(s.value, s.survey_date) filter (where s.measure = 'cracking') as cracking_before,
        arg_max(s.value, s.survey_date) filter (where s.measure = 'iri') as iri_before,
        arg_max(s.value, s.survey_date) filter (where s.measure = 'rutting') as rutting_before
    from surfaces as f
    inner join surveys as s
        on
            f.section_id = s.section_id
            and f.construction_no + sign(f.years_into_period) > s.construction_no
            and f.surface_date > s.survey_date
    group by f.section_id, f.job_no
)

select
    f.section_id,
    s.site_id,
    f.construction_no,
    f.surface_date,
    brackets.sound_until_years,
    brackets.cracked_by_years,
    f.is_current,
    f.is_overlay,
    year(f.surface_date) as laid_year,
    case
        when s.construction_date <= f.surface_date then (f.surface_date - s.construction_date) / 365.25
    end as age_years,
    f.last_surfacing_code,
    f.last_overlay_mm,
    beneath.cracking_before,
    beneath.iri_before,
    beneath.rutting_before,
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
    e.esal,
    e.trucks_per_day,
    e.temperature_c,
    e.precipitation_mm,
    e.freeze_index,
    e.freeze_thaw_days,
    s.latitude,
    s.longitude,
    s.elevation_m
from surfaces as f
inner join core.section as s using (section_id)
inner join periods as p using (section_id, construction_no)
left join brackets using (section_id, job_no)
left join beneath using (section_id, job_no)
asof left join mart.exposure as e on f.section_id = e.section_id and year(f.surface_date) >= e.year
where coalesce(p.surface, 'asphalt') = 'asphalt'
