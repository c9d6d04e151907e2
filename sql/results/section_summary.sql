-- One row per section: its latest readings, how they are rated, and its remaining life. The report lists these.
--
--   readings: The latest reading of each measure, in metric units
--   survey_year: Year of the latest survey
--   ratings: The rating of each measure in results.condition, overall among them
--   rated_dates: The survey date of each of those
--   poor_measures: Measures that are Poor
--   excess: How far its worst measure is past the Poor limit, as a share of that limit
with latest as (
    select section_id, measure, arg_max(value, survey_date) as value, max(survey_date) as survey_date
    from core.reading
    group by section_id, measure
),

readings as (
    select section_id, map(list(measure), list(value)) as readings, year(max(survey_date)) as survey_year
    from latest
    group by section_id
),

rated as (
    select
        section_id,
        map(list(measure), list(rating)) as ratings,
        map(list(measure), list(survey_date)) as rated_dates,
        count(*) filter (where rating = 'Poor' and measure != 'overall') as poor_measures,
        max(t.sign * (value - t.poor) / abs(nullif(t.poor, 0))) as excess
    from results.condition
    left join results.threshold as t using (measure, surface_type)
    group by section_id
)

select
    section_id, s.site_id, s.state, s.functional_class, s.latitude, s.longitude, readings.readings,
    readings.survey_year, rated.ratings, rated.rated_dates, rated.poor_measures, rated.excess, life.base_date,
    life.years, life.years_lower, life.years_upper, life.governing_measure, life.measures_lacking
from core.section as s
left join readings using (section_id)
left join rated using (section_id)
left join results.remaining_life as life using (section_id)
