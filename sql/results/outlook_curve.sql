-- One row per section and measure with limits: its current curve, and whether the outlook counts it.
--
--   in_outlook: Whether the survey is from the base year or at most max_gap_years before it
select
    c.section_id,
    t.measure,
    c.origin_date,
    c.monitored,
    o.base_year - year(c.origin_date) between 0 and o.max_gap_years as in_outlook,
    c.knots,
    c.quantiles,
    run.horizon_years,
    t.good_edge,
    t.poor_edge,
    t.sign
from results.curve as c
inner join results.forecast_run as run using (run_id)
inner join results.threshold as t on c.target = t.measure
cross join results.outlook as o
