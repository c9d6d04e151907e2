-- One row per section in the outlook: years from the base date until its first measure turns Poor, if no work is
-- done. That comes sooner than a Poor overall rating, which needs two.
--
--   governing_measure: The measure that turns Poor first
--   measures: The measures considered
select
    section_id,
    any_value(base_date) as base_date,
    min(life.years) as years,
    min(years_lower) as years_lower,
    min(years_upper) as years_upper,
    first(measure order by life.years, years_upper, measure) filter (where life.years is not null) as governing_measure,
    first(extrapolated order by life.years, years_upper, measure) as extrapolated,
    string_agg(measure, ', ' order by measure) as measures,
    max(origin_date) as origin_date,
    bool_or(monitored) as monitored
from results.measure_life as life
group by section_id
