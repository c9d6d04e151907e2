-- One row per section, measure and stretch of years in which one thing is the latest known: the last reading of a
-- year, or the usual reading after work that has not been surveyed yet. The outlook starts from these.
-- A year with a survey belongs to the survey, even if work followed in that year.
--
--   from_year: First year in which this is the latest that is known
--   until_year: First year in which something later is known; null if nothing is
--   origin_date: Date of the survey, or of the work since
--   origin_value [measure]: The reading, or the usual one after such work; null where that is not known
--   origin_range [measure]: After work, the 10th and 90th percentile of that reading
--   known_year: Year of the survey, or of a new surface since
--   after_work: Whether it starts from the usual reading after work done since the survey
--   is_latest: Whether no survey of the measure came later
--   reason: Why there is no value
with last_of_year as (
    select *, year(survey_date)::integer as survey_year, year(next_date)::integer as next_year
    from mart.survey_step
    where year(next_date) is distinct from year(survey_date)
),

spans as (
    select *, case when work_date is not null then greatest(year(work_date), survey_year + 1)::integer end as work_year
    from last_of_year
),

worked as (
    select
        spans.*,
        coalesce(
            usual.reading,
            list_transform(usual.share_left, lambda share: usual.best + share * (spans.value - usual.best))
        ) as percentiles
    from spans
    left join mart.usual_reading as usual
        on
            spans.measure = usual.measure
            and spans.work_class = usual.work_class
            and case when spans.type_after_work = 'asphalt' then 'asphalt' else 'concrete' end = usual.surface
    where spans.work_year < coalesce(spans.next_year, 9999)
)

select
    section_id,
    measure,
    survey_year as from_year,
    least(work_year, next_year) as until_year,
    survey_date,
    survey_date as origin_date,
    value as origin_value,
    survey_year as known_year,
    false as after_work,
    next_date is null as is_latest,
    surface_type
from spans
union all by name
select
    section_id,
    measure,
    work_year as from_year,
    next_year as until_year,
    survey_date,
    work_date as origin_date,
    case
        when percentiles is null then null
        else round(least(greatest(percentiles[2], m.minimum), m.maximum), 6)
    end as origin_value,
    case when work_class in ('rebuild', 'overlay') then year(work_date)::integer else survey_year end as known_year,
    true as after_work,
    next_date is null as is_latest,
    type_after_work as surface_type,
    [percentiles[1], percentiles[3]] as origin_range,
    work_class,
    work_construction_no,
    case
        when work_class = 'unknown' then 'work of unknown kind since the survey'
        when percentiles is null then 'resurfaced since the survey, and the usual reading after that is not known'
    end as reason
from worked
inner join core.measure as m using (measure)
