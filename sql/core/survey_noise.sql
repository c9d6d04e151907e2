-- One row per measure, surface and pair of years in which enough of an agency's sections were surveyed in turn:
-- how their readings changed, on the measure's scale. core.agency_treatment infers work from what stands out.
-- Noise is read from the changes for the worse, which work does not cause. Where most sections were plainly renewed,
-- there is no row. A large network is judged by 20,000 of its sections.
--
--   on_concrete: Whether the surveys found concrete
--   previous_year: Year of the earlier survey
--   survey_year: Year of the later one
--   sections: Sections that show the change
--   shift: Median change for the worse, from wear or from new equipment, on the measure's scale
--   noise: Standard deviation of the changes about that, on the measure's scale
with spared as (
    select section_id
    from (select distinct section_id from agency.survey)
    order by md5(section_id)
    offset 20000
),

steps as (
    select
        r.measure,
        coalesce(r.surface != 'asphalt', false) as on_concrete,
        year(lag(r.survey_date) over history)::integer as previous_year,
        year(r.survey_date)::integer as survey_year,
        m.resurfacing_step,
        case when m.falls_with_wear then m.maximum - r.value else r.value - m.minimum end as wear,
        case m.scale when 'log' then ln(greatest(wear, 0.01)) when 'sqrt' then sqrt(greatest(wear, 0)) else wear end
            as scaled,
        lag(wear) over history as previous_wear,
        scaled - lag(scaled) over history as change
    from core.agency_reading as r
    inner join core.measure as m using (measure)
    anti join spared using (section_id)
    where m.resurfacing_step is not null and not m.step_is_given
    window history as (partition by r.section_id, r.measure order by r.survey_date)
)

select
    measure,
    on_concrete,
    previous_year,
    survey_year,
    count(*) as sections,
    median(change) as shift,
    (quantile_cont(change, 0.95) - shift) / 1.645 as noise
from steps
-- A road that stays perfect says nothing of noise.
where previous_year is not null and greatest(wear, previous_wear) > 0
group by measure, on_concrete, previous_year, survey_year
having count(*) >= 50 and avg((previous_wear - wear >= greatest(resurfacing_step, previous_wear / 3))::integer) < 0.5
