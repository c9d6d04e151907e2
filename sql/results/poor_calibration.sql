-- One row per measure, validation and tenth of probability: how often held-out pairs that were given that
-- probability of Poor did turn out Poor. The two agree where the probabilities can be trusted.
--
--   bin: Start of the tenth
--   pairs: Held-out pairs in it
--   predicted: Their mean probability of Poor
--   observed: Share of them that was Poor
select
    measure,
    validation,
    least(floor(probability_poor * 10), 9) / 10 as bin,
    count(*) as pairs,
    avg(probability_poor) as predicted,
    avg((sign * actual > sign * poor_edge)::integer) as observed
from results.chance
where validation not in ('forecast', 'latest')
group by all
