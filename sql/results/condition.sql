-- One row per section and measure with limits: the rating of its latest survey, which needs no forecast.
-- Measure 'overall' is the federal rule, as in results.rating. A section repaired since its survey is left out,
-- and so are rutting and cracking on concrete, whose federal limits differ. Mind survey_date: it can be old.
--
--   measure: The measure, or overall
--   survey_date: Date of the latest survey; for overall, the latest of the three
--   rating: Good, Fair or Poor
with by_measure as (
    select
        s.section_id,
        s.measure,
        s.survey_date,
        s.value,
        case
            when t.sign * s.value > t.sign * t.poor_edge then 'Poor'
            when t.sign * s.value < t.sign * t.good_edge then 'Good'
            else 'Fair'
        end as rating
    from mart.latest_survey as latest
    inner join core.survey as s
        on latest.section_id = s.section_id and latest.measure = s.measure and latest.origin_date = s.survey_date
    inner join results.threshold as t on s.measure = t.measure
    left join core.period as p on s.section_id = p.section_id and s.construction_no = p.construction_no
    where
        latest.repair_date is null
        and (p.surface is distinct from 'concrete' or s.measure not in ('rutting', 'cracking'))
)

select section_id, measure, survey_date, value, rating
from by_measure
union all
select
    section_id,
    'overall',
    max(survey_date),
    null,
    case
        when count(*) filter (where rating = 'Poor') >= 2 then 'Poor'
        when bool_and(rating = 'Good') then 'Good'
        else 'Fair'
    end
from by_measure
where measure in ('iri', 'rutting', 'cracking')
group by section_id
having count(*) = 3
