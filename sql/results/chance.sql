-- The rating of one measure, and its probabilities of Good and of Poor. There is a row for each section, measure and
-- year of the outlook (validation 'forecast'), for each latest reading that no resurfacing has followed ('latest'),
-- and for each held-out pair of the chosen models. A reading is certain. A forecast is rated by its median, and its
-- probabilities are read between its quantiles.
--
--   validation: forecast, latest, or the validation that held the pair out
--   rating: Good, Fair or Poor
--   probability_good: Probability that the reading is Good
--   probability_poor: Probability that the reading is Poor
with held_out as (
    select
        p.*,
        -- A run limited to one surface says which, and its rows need not.
        coalesce(p.surface_type, run.surface) as rated_type
    from results.prediction as p
    inner join results.run as run using (run_id)
    where p.validation != 'forecast' and p.quantiles is not null
),

to_rate as (
    select 'forecast' as validation, * exclude (until_year, origin_value, date) from results.curve_year
    union all by name
    select
        'latest' as validation,
        section_id, measure, 'measured' as basis, origin_value as value, origin_date, surface_type,
        good_edge, poor_edge, sign, measures_needed
    from results.outlook_curve
    where until_year is null and not after_work
    union all by name
    select
        p.validation, p.section_id, t.measure, year(p.target_date)::integer as year, 'forecast' as basis, p.value,
        p.quantiles[places.lower_place] as lower, p.quantiles[places.upper_place] as upper, p.quantiles, p.actual,
        p.origin_date, t.surface_type, t.good_edge, t.poor_edge, t.sign, t.measures_needed
    from held_out as p
    inner join results.threshold as t on p.target = t.measure and p.rated_type = t.surface_type
    inner join results.chosen_model as chosen
        on p.run_id = chosen.run_id and (chosen.surface = 'asphalt') = (p.rated_type = 'asphalt')
    cross join results.probability as places
),

rated as (
    select
        *,
        case
            when sign * value > sign * poor_edge then 'Poor'
            when sign * value < sign * good_edge then 'Good'
            else 'Fair'
        end as rating,
        len(list_filter(quantiles, lambda quantile: quantile < good_edge)) as under_good,
        len(list_filter(quantiles, lambda quantile: quantile < poor_edge)) as under_poor
    from to_rate
    where poor_edge is not null
),

below_edges as (
    select
        *,
        case
            when under_good in (0, len(quantiles)) then under_good / len(quantiles)
            else probabilities[under_good] + (probabilities[under_good + 1] - probabilities[under_good])
                * (good_edge - quantiles[under_good]) / (quantiles[under_good + 1] - quantiles[under_good])
        end as below_good,
        case
            when under_poor in (0, len(quantiles)) then under_poor / len(quantiles)
            else probabilities[under_poor] + (probabilities[under_poor + 1] - probabilities[under_poor])
                * (poor_edge - quantiles[under_poor]) / (quantiles[under_poor + 1] - quantiles[under_poor])
        end as below_poor
    from rated
    cross join results.probability
)

select
    validation,
    section_id,
    measure,
    year,
    value,
    lower,
    upper,
    case
        when good_edge is not null
            then coalesce(case when sign > 0 then below_good else 1 - below_good end, (rating = 'Good')::double)
    end as probability_good,
    coalesce(case when sign > 0 then 1 - below_poor else below_poor end, (rating = 'Poor')::double) as probability_poor,
    actual,
    origin_date,
    monitored,
    extrapolated,
    in_outlook,
    good_edge,
    poor_edge,
    sign,
    rating,
    basis,
    after_work,
    surface_type,
    measures_needed
from below_edges
