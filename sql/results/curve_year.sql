-- One row per section, measure and year of the outlook, if no work is done. A year with a survey has its reading.
-- Any other is read off the curve on the anniversary of its origin.
--
--   year: Calendar year
--   date: Date within that year that the value is for
--   basis: measured that year; forecast; or, with no model, carried from an earlier survey or usual after work
--   value [measure]: The reading, or the forecast
--   lower [measure]: Lower end of its 90% interval; a reading itself has no interval
--   upper [measure]: Upper end of that interval
--   quantiles [measure]: For a forecast, its values at results.probability
--   extrapolated: True outside the horizons at which real pairs calibrated the intervals, and so for all of a prior
with years as (
    select *, unnest(generate_series(first_year, last_year))::integer as year
    from results.outlook_curve
    where origin_value is not null
),

placed as (
    select
        *,
        (origin_date + to_years((year - year(origin_date))::integer))::date as date,
        (date - origin_date) / 365.25 as years_ahead,
        case
            when year = from_year and not after_work then 'measured'
            when quantiles is not null then 'forecast'
            when after_work then 'usual after work'
            else 'carried'
        end as basis,
        least(len(list_filter(knots, lambda knot: knot <= years_ahead)), len(knots) - 1) as knot_before,
        (years_ahead - knots[knot_before]) / (knots[knot_before + 1] - knots[knot_before]) as way_to_next_knot,
        len(quantiles) // nullif(len(knots), 0) as per_knot
    from years
),

interpolated as (
    select
        *,
        case when basis = 'forecast' then
            list_transform(
                range((knot_before - 1) * per_knot + 1, knot_before * per_knot + 1),
                lambda n: quantiles[n] + way_to_next_knot * (quantiles[n + per_knot] - quantiles[n])
            )
        end as forecast
    from placed
)

select
    section_id,
    measure,
    year,
    date,
    basis,
    coalesce(round(forecast[p.median_place], 4), origin_value) as value,
    coalesce(round(forecast[p.lower_place], 4), origin_value) as lower,
    coalesce(round(forecast[p.upper_place], 4), origin_value) as upper,
    forecast as quantiles,
    origin_date,
    origin_value,
    after_work,
    surface_type,
    monitored,
    basis = 'forecast'
    and (years_ahead > horizon_years + 0.01 or knots[2] > 1.25 and years_ahead < knots[2] - 0.5) as extrapolated,
    in_outlook,
    until_year,
    good_edge,
    poor_edge,
    sign,
    measures_needed
from interpolated
cross join results.probability as p
