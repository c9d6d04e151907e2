-- One row per crack-onset forecast, section and age of its current surface: the probability of wheel-path
-- cracking by then, as foreseen on the day the surface was laid. Later surveys do not update it.
--
--   surface_date: When the surface was laid
--   age_years [years]: Age of the surface
--   date: Date on which it has that age
--   probability: Probability that it has cracked by then
select
    p.section_id,
    p.origin_date as surface_date,
    date_diff('year', p.origin_date, p.target_date) as age_years,
    p.target_date as date,
    p.value as probability,
    run.simulated,
    p.run_id
from results.prediction as p
inner join results.run as run using (run_id)
where p.target = 'crack-onset' and p.validation = 'forecast'
