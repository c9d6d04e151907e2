-- One row per section, measure and year, from the year of its survey: Good, Fair or Poor if no work is done.
-- Measure 'overall' is the federal rule: Good needs iri, rutting and cracking all Good, and Poor needs two
-- Poor. Its probabilities treat the three as independent. The ratings approximate a federal submission.
--
--   measure: The measure, or overall
--   rating: Good, Fair or Poor
with by_measure as (
    select
        section_id,
        measure,
        year,
        case
            when sign * value > sign * poor_edge then 'Poor'
            when sign * value < sign * good_edge then 'Good'
            else 'Fair'
        end as rating,
        probability_good,
        probability_poor,
        value,
        lower,
        upper,
        origin_date,
        monitored,
        extrapolated,
        in_outlook
    from results.chance
    where validation = 'forecast'
),

-- Pairs of probabilities come from the square of their sum, less their squares.
overall as (
    select
        section_id,
        year,
        case
            when count(*) filter (where rating = 'Poor') >= 2 then 'Poor'
            when bool_and(rating = 'Good') then 'Good'
            else 'Fair'
        end as rating,
        product(probability_good) as probability_good,
        (pow(sum(probability_poor), 2) - sum(pow(probability_poor, 2))) / 2 - 2 * product(probability_poor)
            as probability_poor,
        min(origin_date) as origin_date,
        bool_and(monitored) as monitored,
        bool_or(extrapolated) as extrapolated,
        bool_and(in_outlook) as in_outlook
    from by_measure
    where
        measure in ('iri', 'rutting', 'cracking')
        and (select count(*) from results.forecast_run where target in ('iri', 'rutting', 'cracking')) = 3
    group by section_id, year
    having count(*) = 3
)

select
    section_id, measure, year, rating, probability_good, probability_poor, value, lower, upper, origin_date,
    monitored, extrapolated, in_outlook
from by_measure
union all by name
select
    section_id,
    'overall' as measure,
    year,
    rating,
    probability_good,
    least(greatest(probability_poor, 0), 1) as probability_poor,
    origin_date,
    monitored,
    extrapolated,
    in_outlook
from overall
