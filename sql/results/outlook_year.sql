-- One row per measure and year that shares answer for. A measure with no model stops at the base year or the latest
-- survey. Overall is there if some type of surface has all of its measures, and goes as far as they all do.
--
--   measure: The measure, or overall
--   year: Calendar year
with stored as (
    select target as measure, surface_type, count(horizon_years) > 0 as has_curves
    from results.curve
    where run_id in (select run_id from results.outlook_run)
    group by all
),

rated as (
    select * from stored inner join results.threshold using (measure, surface_type)
),

asked as (
    select measure, has_curves from rated where getvariable('measure')::varchar is distinct from 'overall'
    union all
    select 'overall', bool_and(has_curves)
    from rated
    where in_overall
    group by surface_type
    having count(*) = max(measures_needed)
),

spans as (
    select measure, bool_or(has_curves) as has_curves from asked group by measure
)

select
    measure,
    unnest(generate_series(
        base_year, least(base_year + years, if(has_curves and not measured, null, last_carried_year))
    ))::integer as year
from spans
cross join results.outlook
