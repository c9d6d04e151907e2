-- One row per year of the newest plan, from its base year: what it spends, and the network's condition with it and
-- with no work. results.scenario_year has every run and scenario.
--
--   good_with_no_work: Share that is Good if no work is done
--   poor_with_no_work: Share that is Poor if no work is done
select
    y.year, y.budget, y.cost, y.sections, y.lane_km, y.good, y.fair, y.poor, y.good_lower, y.good_upper, y.poor_lower,
    y.poor_upper, idle.good as good_with_no_work, idle.poor as poor_with_no_work, run.simulated, run.stale, run.run_id
from results.plan_run as run
inner join results.scenario_year as y on run.run_id = y.run_id and y.scenario = 1
inner join results.scenario as s on run.run_id = s.run_id and s.strategy = 'no work'
inner join results.scenario_year as idle on s.run_id = idle.run_id and s.scenario = idle.scenario and y.year = idle.year
