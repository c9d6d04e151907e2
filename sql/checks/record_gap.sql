-- Years with no traffic or climate, within the span of the surveys.
-- A section with no such yearly record at all is not listed: the table of marts counts those.
with surveyed as (
    select section_id, year(min(survey_date)) as first_year, year(max(survey_date)) as last_year
    from core.survey
    group by section_id
),

recorded as (
    select section_id, 'traffic' as record, list(year) as years
    from core.traffic_year
    where esal is not null or trucks_per_day is not null
    group by section_id
    union all
    select section_id, 'climate', list(year)
    from core.climate_year
    where temperature_c is not null and precipitation_mm is not null
    group by section_id
)

select
    section_id,
    record,
    list_filter(generate_series(first_year, last_year), lambda y: not list_contains(years, y)) as missing_years
from surveyed
inner join recorded using (section_id)
where len(missing_years) > 0
