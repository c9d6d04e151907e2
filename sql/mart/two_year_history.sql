-- One row per section and pair of consecutive years with no work from the first reading to the last, on a
-- surface that is not concrete. Each year brings its last IRI and its last deflection survey; either can be
-- missing. The two years' latest readings lie 6 to 18 months apart. Only the next_ columns and target_date
-- were unknown on the origin date.
--
--   origin_date: Date of the first year's latest reading
--   target_date: Date of the second year's latest reading
--   surface_age_years [years]: Age of the surface on the origin date
--   five_year_esal [ESAL]: Five times the mean load of the latest five years on record before the origin's year
--   traffic_class: 1 to 6, with upper limits of 1, 5, 10, 25 and 50 million five-year ESAL
--   last_iri [m/km]: IRI in the first year
--   next_iri [m/km]: IRI in the second year
--   next_d0_micron [micron]: D0 in the second year
with years as (
    select
        section_id,
        construction_no,
        last_work_date,
        max(survey_date) as origin_date,
        arg_max(value, survey_date) filter (where measure = 'iri') as last_iri,
        arg_max(value, survey_date) filter (where measure = 'd0') as d0,
        max(survey_date) filter (where measure = 'd0') as survey_date
    from core.survey
    where measure in ('iri', 'd0')
    group by section_id, construction_no, last_work_date, year(survey_date)
),

steps as (
    select
        *,
        lead(origin_date) over untouched as target_date,
        lead(last_iri) over untouched as next_iri,
        lead(d0) over untouched as next_d0_micron
    from years
    window untouched as (partition by section_id, construction_no, last_work_date order by origin_date)
    qualify year(target_date) = year(origin_date) + 1 and target_date - origin_date between 183 and 548
),

traffic as (
    select
        section_id,
        make_date(year + 1, 1, 1) as origin_date,
        avg(coalesce(esal, 365 * esal_per_truck * trucks_per_day)) over five_years as esal
    from core.traffic_year
    cross join mart.family_limit
    where coalesce(esal, trucks_per_day) is not null
    window five_years as (partition by section_id order by year rows 4 preceding)
)

select
    section_id,
    sections.site_id,
    origin_date,
    target_date,
    case when origin_date >= period.surface_date then (origin_date - period.surface_date) / 365.25 end
        as surface_age_years,
    5 * coalesce(traffic.esal, 365 * limits.esal_per_truck * own.trucks_per_day) as five_year_esal,
    1 + (five_year_esal > 1e6)::integer + (five_year_esal > 5e6)::integer + (five_year_esal > 1e7)::integer
    + (five_year_esal > 2.5e7)::integer + (five_year_esal > 5e7)::integer as traffic_class,
    last_iri,
    d0_micron, d20_micron, d30_micron, d45_micron, d60_micron, d90_micron,
    sci_micron, bdi_micron, bci_micron, area_cm,
    weak_surface, weak_base, weak_subgrade, area_class,
    next_iri,
    next_d0_micron,
    period.is_flexible
from steps
asof left join traffic using (section_id, origin_date)
left join core.deflection_survey using (section_id, survey_date)
left join core.period as period using (section_id, construction_no)
inner join core.section as sections using (section_id)
left join core.agency_section as own using (section_id)
cross join mart.family_limit as limits
where period.surface is distinct from 'concrete' and coalesce(last_iri + next_iri, d0 + next_d0_micron) is not null
