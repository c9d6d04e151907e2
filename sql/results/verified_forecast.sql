-- One row per stored forecast run and later survey of a section that it forecast, and one for each section with no
-- such survey. A forecast starts from the section's latest survey, so every later one was loaded after it was made.
-- Several runs may forecast one survey, so filter or group on run_id. Only rows with no reason are a test.
--
--   made_at: When the forecast was made, in UTC
--   survey_date: Date of the later survey
--   years_ahead [years]: Time from the origin to that survey, to the nearest year and at least 1
--   actual [measure]: Its reading
--   value [measure]: The forecast for that day: between two of its dates a year apart, else at the nearest one
--   last_value [measure]: The baseline: the value that the forecast started from
--   error [measure]: The forecast less the reading
--   covered: Whether the reading lies within the interval
--   reason: Why the row is not scored: not surveyed since, repaired, and so on; null if it is scored
with reach as (
    select 183 as half_year_days, 366 as year_days
),

forecasts as (
    select run_id, measure, section_id, origin_date, origin_value, after_work, level, date, value, lower, upper
    from results.stored_forecast
    where not with_work
),

starts as (
    select distinct run_id, measure, section_id, origin_date, origin_value, after_work, level from forecasts
),

later as (
    select starts.*, r.survey_date, r.value as actual
    from starts
    left join core.reading as r
        on starts.section_id = r.section_id and starts.measure = r.measure and starts.origin_date < r.survey_date
),

neighbours as (
    select
        s.run_id,
        s.section_id,
        s.survey_date,
        max([f.date - s.survey_date, f.value, f.lower, f.upper]) filter (where f.date <= s.survey_date) as earlier,
        min([f.date - s.survey_date, f.value, f.lower, f.upper]) filter (where f.date > s.survey_date) as following
    from later as s
    inner join forecasts as f on s.run_id = f.run_id and s.section_id = f.section_id
    cross join reach
    where abs(f.date - s.survey_date) <= reach.year_days
    group by s.run_id, s.section_id, s.survey_date
),

-- Each list holds the days from the survey, then the value, the lower end and the upper end.
on_the_day as (
    select
        run_id,
        section_id,
        survey_date,
        case
            when following[1] - earlier[1] <= year_days then list_transform(
                [1, 2, 3, 4],
                lambda n: earlier[n] - earlier[1] * (following[n] - earlier[n]) / (following[1] - earlier[1])
            )
            when -earlier[1] <= half_year_days then earlier
            when following[1] <= half_year_days then following
        end as forecast
    from neighbours
    cross join reach
),

first_repairs as (
    select starts.run_id, starts.section_id, min(work.treatment_date) as repair_date
    from starts
    inner join mart.repair as work on starts.section_id = work.section_id and starts.origin_date < work.treatment_date
    group by starts.run_id, starts.section_id
),

judged as (
    select
        s.*,
        day.forecast[2] as value,
        day.forecast[3] as lower,
        day.forecast[4] as upper,
        case
            when s.survey_date is null and s.section_id not in (select section_id from core.section)
                then 'no longer in the network'
            when s.survey_date is null then 'not surveyed since'
            when s.survey_date <= hindsight.trained_until then 'seen in training'
            when work.repair_date <= s.survey_date then 'repaired'
            when day.forecast is null then 'no forecast near that date'
        end as reason
    from later as s
    left join on_the_day as day
        on s.run_id = day.run_id and s.section_id = day.section_id and s.survey_date = day.survey_date
    left join first_repairs as work on s.run_id = work.run_id and s.section_id = work.section_id
    left join results.hindsight as hindsight on s.run_id = hindsight.run_id
)

select
    j.run_id,
    j.measure,
    date_trunc('second', run.started_at) as made_at,
    j.section_id,
    j.origin_date,
    j.survey_date,
    case
        when j.survey_date is not null then greatest(round((j.survey_date - j.origin_date) / 365.25), 1)::integer
    end as years_ahead,
    j.actual,
    j.value,
    j.lower,
    j.upper,
    j.level,
    j.origin_value as last_value,
    case when j.reason is null then j.value - j.actual end as error,
    case when j.reason is null then j.actual between j.lower and j.upper end as covered,
    j.reason,
    j.after_work,
    run.simulated
from judged as j
inner join results.run as run using (run_id)
