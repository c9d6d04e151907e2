-- One row per run and scenario: condition in the plan's last year, against money.
--
--   year: The plan's last year
--   cost: Cost over all the years
select
    run_id, scenario, s.strategy, s.budget, s.cost, s.benefit, s.gap, s.measure, y.year, y.good, y.poor,
    y.poor_lower, y.poor_upper
from results.scenario as s
inner join results.scenario_year as y using (run_id, scenario)
qualify y.year = max(y.year) over (partition by run_id)
order by run_id, scenario
