-- One row per measure, surface and pair of years in which 30 or more of an agency's sections were surveyed in turn:
-- how their readings changed. core.agency_treatment infers work from the improvements that stand out from that.
-- Noise is read from the changes for the worse, which work does not cause. There is no row where most sections were
-- plainly renewed, or for a measure whose step is given. Every batch of sections reads all of this view, so it keeps
-- to 10,000 sections, and takes rows by milepoint as they came, comparing those with the same limits.
--
--   on_concrete: Whether the row is for concrete. Surveys that name no surface count for both
--   previous_year: Year of the earlier survey
--   survey_year: Year of the later one
--   sections: Sections compared
--   shift: Median change for the worse, from wear or new equipment, on the measure's scale
--   noise: Standard deviation of the changes, on the measure's scale
with delivered as not materialized (
    select section_id as place, survey_date, measure, value, surface from agency.survey
    union all
    select concat_ws(' ', route, begin_marker, begin_m, end_marker, end_m), survey_date, measure, value, surface
    from agency.route_survey
),

drawn as (
    select place from (select distinct place from delivered) order by md5(place) limit 10000
),

steps as (
    select
        r.measure,
        r.surface,
        year(lag(r.survey_date) over history)::integer as previous_year,
        year(r.survey_date)::integer as survey_year,
        m.resurfacing_step,
        case when m.falls_with_wear then m.maximum - r.value else r.value - m.minimum end as wear,
        case m.scale when 'log' then ln(greatest(wear, 0.01)) when 'sqrt' then sqrt(greatest(wear, 0)) else wear end
            as scaled_wear,
        lag(wear) over history as previous_wear,
        scaled_wear - lag(scaled_wear) over history as worsening
    from delivered as r
    semi join drawn using (place)
    inner join core.measure as m using (measure)
    where r.value is not null and m.resurfacing_step is not null and not m.step_is_given
    window history as (partition by r.place, r.measure order by r.survey_date, r.value)
),

by_surface as (
    select
        *,
        unnest(case when surface is null then [false, true] else [surface != 'asphalt'] end) as on_concrete,
        previous_wear - wear >= greatest(resurfacing_step, previous_wear / 3) as plainly_renewed
    from steps
    -- A road that stays perfect says nothing of noise.
    where previous_year is not null and greatest(wear, previous_wear) > 0
)

select
    measure,
    on_concrete,
    previous_year,
    survey_year,
    count(*) as sections,
    median(worsening) as shift,
    -- The 95th percentile of normal noise is 1.645 standard deviations above its median.
    (quantile_cont(worsening, 0.95) - shift) / 1.645 as noise
from by_surface
group by measure, on_concrete, previous_year, survey_year
having count(*) >= 30 and avg(plainly_renewed::integer) < 0.5
