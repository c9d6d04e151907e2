-- One row per measure and calendar year of the outlook: the expected share of lane length in each class if no
-- work is done. It adds up probabilities, so it differs from a count of ratings. A section with unknown lanes
-- counts as one lane, and one of unknown length as the mean length.
--
--   good: Expected share that is Good, 0 to 1
--   fair: Expected share that is Fair
--   poor: Expected share that is Poor
--   lane_km [km]: Lane length of the sections counted; null where no length is known
--   sections: Sections counted
--   sections_left_out: Sections with a forecast whose survey is too long before the base year, or after it
with sections as (
    select section_id, coalesce(length_m, avg(length_m) over ()) * coalesce(lanes, 1) as lane_m, lanes
    from core.section
),

totals as (
    select
        r.measure,
        r.year,
        sum(r.probability_good * coalesce(s.lane_m, s.lanes, 1)) / sum(coalesce(s.lane_m, s.lanes, 1)) as good,
        sum(r.probability_poor * coalesce(s.lane_m, s.lanes, 1)) / sum(coalesce(s.lane_m, s.lanes, 1)) as poor,
        sum(s.lane_m) / 1000 as lane_km,
        count(*) as sections
    from results.rating as r
    inner join sections as s using (section_id)
    cross join results.outlook as o
    where r.in_outlook and r.year >= o.base_year
    group by r.measure, r.year
),

forecast as (
    select coalesce(measure, 'overall') as measure, count(distinct section_id) as sections
    from results.outlook_curve
    group by rollup (measure)
)

select
    measure,
    year,
    good,
    greatest(1 - coalesce(good, 0) - poor, 0) as fair,
    poor,
    lane_km,
    totals.sections,
    forecast.sections - totals.sections as sections_left_out
from totals
inner join forecast using (measure)
