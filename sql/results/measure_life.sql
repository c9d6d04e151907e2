-- One row per section and measure in the outlook: years from the base date until the forecast turns Poor, if no
-- work is done. The range is where the ends of the 90% interval do so. Null is beyond 50 years from the survey.
--
--   years [years]: Years until the forecast turns Poor; 0 if it already has
--   years_lower [years]: Pessimistic end of the range
--   years_upper [years]: Optimistic end of the range
--   extrapolated: Whether that date lies beyond the calibrated horizon
with tracks as (
    select
        c.* exclude (quantiles),
        ends.outlook,
        list_slice(c.quantiles, 8 + c.sign * ends.shift, len(c.quantiles), 15) as track,
        list_position(list_transform(track, lambda x: c.sign * x > c.sign * c.poor_edge), true) as k
    from results.outlook_curve as c
    cross join (values ('median', 0), ('pessimistic', 5), ('optimistic', -5)) as ends (outlook, shift)
    where c.in_outlook
),

crossings as (
    select
        section_id,
        measure,
        outlook,
        origin_date,
        monitored,
        horizon_years,
        o.base_date,
        if(k = 1, 0, knots[k - 1] + (knots[k] - knots[k - 1]) * (poor_edge - track[k - 1]) / (track[k] - track[k - 1]))
            as ahead,
        case
            when k = 1 then 0
            when k > 1 then round(greatest(ahead - (o.base_date - origin_date) / 365.25, 0), 2)
        end as life
    from tracks
    cross join results.outlook as o
)

select
    section_id,
    measure,
    base_date,
    max(life) filter (where outlook = 'median') as years,
    max(life) filter (where outlook = 'pessimistic') as years_lower,
    max(life) filter (where outlook = 'optimistic') as years_upper,
    bool_or(coalesce(ahead > horizon_years, true)) filter (where outlook = 'median') as extrapolated,
    origin_date,
    monitored
from crossings
group by section_id, measure, base_date, origin_date, monitored
