-- One row per agency section and period. The first starts at construction, and each day of work starts another.
-- A period's surface is that of its first survey, else that of the period before, else the section's. Concrete of no
-- stated kind is taken as jointed where faulting was found on it.
--
--   surface: asphalt or concrete; null where nothing tells
--   surface_type: asphalt, jointed, continuous (continuously reinforced), or concrete where its kind is not known
--   start_date: Start of the period
--   overlay_date: Date of the latest rebuild or overlay
--   overlay_thickness_mm [mm]: Overlays recorded so far
--   asphalt_thickness_mm [mm]: Original asphalt plus those overlays
with sections as materialized (
    select section_id, surface, construction_date, asphalt_thickness_mm, base_thickness_mm, structural_number
    from core.agency_section
),

telling as materialized (
    select distinct section_id, survey_date, surface, measure = 'faulting' and value != 0 as faulted
    from core.agency_reading
    where surface is not null or measure = 'faulting'
),

starts as (
    select section_id, 1 as construction_no from sections
    union all by name
    select
        section_id,
        construction_no,
        treatment_date as start_date,
        max(case when work_class in ('rebuild', 'overlay') then treatment_date end) as overlay_date,
        sum(case when work_class = 'overlay' then thickness_mm end) as thickness_mm
    from core.agency_treatment
    group by all
),

periods as (
    select
        section_id,
        construction_no,
        start_date,
        lead(start_date) over so_far as end_date,
        max(overlay_date) over so_far as overlay_date,
        sum(thickness_mm) over so_far as overlay_thickness_mm
    from starts
    window so_far as (partition by section_id order by construction_no)
),

surfaced as (
    select p.*, arg_min(s.surface, s.survey_date) as surface
    from periods as p
    left join (select section_id, survey_date, surface from telling where surface is not null) as s
        on
            p.section_id = s.section_id
            and s.survey_date >= coalesce(p.start_date, date '0001-01-01')
            and s.survey_date < coalesce(p.end_date, date '9999-12-31')
    group by all
),

carried as (
    select * replace (last_value(surface ignore nulls) over so_far as surface)
    from surfaced
    window so_far as (partition by section_id order by construction_no)
),

faulted as (
    select distinct section_id from telling where faulted
)

select
    p.section_id,
    p.construction_no,
    coalesce(p.start_date, s.construction_date) as start_date,
    s.construction_date,
    case
        when coalesce(p.surface, s.surface) != 'concrete' then coalesce(p.surface, s.surface)
        when s.surface in ('jointed', 'continuous') then s.surface
        when coalesce(p.surface, s.surface) = 'concrete' and faulted.section_id is not null then 'jointed'
        else coalesce(p.surface, s.surface)
    end as surface_type,
    case when surface_type != 'asphalt' then 'concrete' else surface_type end as surface,
    p.overlay_date,
    p.overlay_thickness_mm,
    s.asphalt_thickness_mm + coalesce(p.overlay_thickness_mm, 0) as asphalt_thickness_mm,
    s.base_thickness_mm,
    s.structural_number
from carried as p
left join sections as s using (section_id)
left join faulted using (section_id)
