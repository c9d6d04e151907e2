-- One row per section and year of work in the newest plan. results.scenario_work has every run and scenario.
select
    w.section_id, w.year, w.treatment, w.cost, w.benefit, w.project, w.route, w.begin_m, w.end_m, w.lane_km,
    w.committed, w.measure, w.value_without, w.value_with, w.rating_without, w.rating_with, w.poor_without,
    w.poor_with, w.effect_source, run.simulated, run.stale, run_id
from results.scenario_work as w
inner join results.plan_run as run using (run_id)
where w.scenario = 1
