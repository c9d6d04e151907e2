-- One row per section and measure whose life can be told: years from the base date until it turns Poor, if no work is
-- done. It follows the forecast from the latest reading, or from the usual one after work since. A reading that is
-- Poor already has no life left, with or without a model. The range is where the ends of the 90% interval turn Poor.
-- Null is beyond 50 years from the survey. A section that is in the outlook for one measure has all of its measures
-- here, however old their surveys. With planned work, life lasts until the road turns Poor and stays so.
--
--   years [years]: Years until the forecast turns Poor; 0 if it already has
--   years_lower [years]: Pessimistic end of the range
--   years_upper [years]: Optimistic end of the range
--   extrapolated: Whether that date lies beyond the calibrated horizon
with states as (
    select *, sign * origin_value > sign * poor_edge as starts_poor
    from results.outlook_curve
    where until_year is null and poor_edge is not null
    qualify
        bool_or(in_outlook) over (partition by section_id)
        and max(year(survey_date)) over (partition by section_id) <= last_life_year
),

tracks as (
    select
        s.* exclude (quantiles),
        unnest(['median', 'pessimistic', 'optimistic']) as track,
        unnest(case
            when s.sign > 0 then [median_place, upper_place, lower_place]
            else [median_place, lower_place, upper_place]
        end) as place,
        len(probabilities) as per_knot,
        s.quantiles
    from states as s
    cross join results.probability
    where s.origin_value is not null and (s.starts_poor or s.quantiles is not null)
),

-- In wear, where more is worse. The median starts from the reading itself, and the ends on their side of it.
in_wear as (
    select
        * exclude (quantiles),
        sign * poor_edge as poor_wear,
        list_transform(list_slice(quantiles, place, len(quantiles), per_knot), lambda x: sign * x::double) as stored,
        case
            when with_work then stored[1]
            when track = 'median' then sign * origin_value
            when track = 'pessimistic' then greatest(stored[1], sign * origin_value)
            else least(stored[1], sign * origin_value)
        end as first_wear,
        list_prepend(first_wear, stored[2:]) as wear,
        list_transform(wear, lambda x: x > poor_wear) as is_poor,
        case
            when not with_work then list_position(is_poor, true)
            when is_poor[-1] then coalesce(len(is_poor) + 2 - list_position(list_reverse(is_poor), false), 1)
        end as first_poor
    from tracks
),

crossings as (
    select
        *,
        case
            when first_poor = 1 then 0
            else knots[first_poor - 1] + (knots[first_poor] - knots[first_poor - 1])
                * (poor_wear - wear[first_poor - 1]) / (wear[first_poor] - wear[first_poor - 1])
        end as years_ahead,
        case
            when first_poor = 1 and (with_work or not after_work) then 0
            when first_poor > 0 then round(greatest(years_ahead - (base_date - origin_date) / 365.25, 0), 2)
        end as life
    from in_wear
)

select
    section_id,
    measure,
    base_date,
    max(life) filter (where track = 'median') as years,
    max(life) filter (where track = 'pessimistic') as years_lower,
    max(life) filter (where track = 'optimistic') as years_upper,
    bool_or(coalesce(years_ahead > coalesce(horizon_years, 0), true)) filter (where track = 'median') as extrapolated,
    origin_date,
    monitored,
    poor_edge,
    surface_type
from crossings
group by section_id, measure, base_date, origin_date, monitored, poor_edge, surface_type
