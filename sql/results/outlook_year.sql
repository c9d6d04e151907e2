-- One row per measure and year that shares answer for. A measure with no model stops at the base year or the latest
-- survey.
--
--   year: Calendar year
with spans as (
    select measure, bool_or(has_curves) as has_curves from results.rated_measure group by measure
)

select
    measure,
    unnest(generate_series(
        base_year, least(base_year + years, case when has_curves and not measured then null else last_carried_year end)
    ))::integer as year
from spans
cross join results.outlook
