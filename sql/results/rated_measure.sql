-- One row per measure with limits and type of surface that has readings of it. Overall is there for a type of surface
-- that has readings of all its federal measures. This is a step of the outlook, and is not checked for being current.
--
--   measure: The measure, or overall
--   has_curves: Whether a model forecasts it; for overall, all of those measures
with stored as (
    select target as measure, surface_type, count(horizon_years) > 0 as has_curves
    from results.curve
    where run_id in (select run_id from results.outlook_run)
    group by all
),

rated as (
    select * from stored inner join results.threshold using (measure, surface_type)
)

select measure, surface_type, has_curves from rated where getvariable('measure')::varchar is distinct from 'overall'
union all
select 'overall', surface_type, bool_and(has_curves)
from rated
where in_overall
group by surface_type
having count(*) = max(measures_needed)
