-- One row per section in the outlook: years from the base date until its first measure turns Poor, if no work is
-- done. That comes sooner than a Poor overall rating, which needs two. results.life_left_out has the other sections.
--
--   governing_measure: The measure that turns Poor first
--   poor_edge [measure]: The value of that measure beyond which it is Poor
--   measures: The measures considered
--   measures_lacking: Measures with limits on its surface that it has no survey or no forecast of
with lives as (
    select
        section_id,
        any_value(base_date) as base_date,
        min(life.years) as years,
        min(years_lower) as years_lower,
        min(years_upper) as years_upper,
        first(struct_pack(measure, poor_edge, extrapolated) order by life.years, years_upper, measure) as soonest,
        list(measure order by measure) as considered,
        max(origin_date) as origin_date,
        bool_or(monitored) as monitored,
        arg_max(surface_type, (origin_date, measure)) as surface_type
    from results.measure_life as life
    group by section_id
),

rated as (
    select surface_type, list(measure order by measure) as measures from results.threshold group by surface_type
)

select
    section_id,
    base_date,
    years,
    years_lower,
    years_upper,
    case when years is null then null else soonest.measure end as governing_measure,
    soonest.extrapolated,
    array_to_string(considered, ', ') as measures,
    origin_date,
    monitored,
    nullif(array_to_string(list_filter(rated.measures, lambda name: name not in considered), ', '), '')
        as measures_lacking,
    case when years is null then null else round(soonest.poor_edge, 6) end as poor_edge
from lives
inner join rated using (surface_type)
