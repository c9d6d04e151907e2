-- The probabilities of Good and of Poor, read between the stored quantiles: for each section, measure and year
-- of the current forecast (validation 'forecast'), and for each held-out pair of the chosen training runs.
-- A year is rated on the survey's anniversary; the survey's own year shows the reading with its noise filtered.
--
--   year: Calendar year
--   value [measure]: The forecast
--   lower [measure]: Lower end of its 90% interval
--   upper [measure]: Upper end of its 90% interval
--   probability_good: Probability that the reading is Good
--   probability_poor: Probability that the reading is Poor
with years as (
    select
        c.*,
        unnest(generate_series(0, least(if(c.in_outlook, o.base_year - year(c.origin_date), 0) + o.years, 50)))
            as step
    from results.outlook_curve as c
    cross join results.outlook as o
),

bends as (
    select
        *,
        ((origin_date + to_years(step::integer))::date - origin_date) / 365.25 as ahead,
        least(len(list_filter(knots, lambda knot: knot <= ahead)), len(knots) - 1) as knot_no
    from years
),

distributions as (
    select
        'forecast' as validation,
        section_id,
        measure,
        (year(origin_date) + step)::integer as year,
        origin_date,
        monitored,
        in_outlook,
        ahead > horizon_years + 0.01 as extrapolated,
        good_edge,
        poor_edge,
        sign,
        (ahead - knots[knot_no]) / (knots[knot_no + 1] - knots[knot_no]) as share,
        list_transform(
            range(knot_no * 15 - 14, knot_no * 15 + 1),
            lambda n: quantiles[n] + share * (quantiles[n + 15] - quantiles[n])
        ) as q
    from bends
    union all by name
    select
        p.validation,
        p.section_id,
        t.measure,
        year(p.target_date)::integer as year,
        p.origin_date,
        p.actual,
        t.good_edge,
        t.poor_edge,
        t.sign,
        p.quantiles as q
    from results.prediction as p
    inner join results.threshold as t on p.target = t.measure
    where p.validation != 'forecast' and p.quantiles is not null and p.run_id in (select run_id from results.chosen_run)
),

placed as (
    select
        *,
        -- A quantile on an edge is Fair, so it falls on a side that depends on the sign.
        len(list_filter(q, lambda x: x < good_edge or x = good_edge and sign < 0)) as g,
        len(list_filter(q, lambda x: x < poor_edge or x = poor_edge and sign > 0)) as p
    from distributions
),

below_edges as (
    select
        *,
        case
            when g in (0, 15) then g / 15
            else at_[g] + (at_[g + 1] - at_[g]) * (good_edge - q[g]) / (q[g + 1] - q[g])
        end as below_good,
        case
            when p in (0, 15) then p / 15
            else at_[p] + (at_[p + 1] - at_[p]) * (poor_edge - q[p]) / (q[p + 1] - q[p])
        end as below_poor
    from placed
    cross join (select probabilities as at_ from results.probability)
)

select
    validation,
    section_id,
    measure,
    year,
    round(q[8], 4) as value,
    round(q[3], 4) as lower,
    round(q[13], 4) as upper,
    case when good_edge is not null then if(sign > 0, below_good, 1 - below_good) end as probability_good,
    if(sign > 0, 1 - below_poor, below_poor) as probability_poor,
    actual,
    origin_date,
    monitored,
    extrapolated,
    in_outlook,
    good_edge,
    poor_edge,
    sign
from below_edges
