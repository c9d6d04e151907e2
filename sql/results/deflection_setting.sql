-- One row per run of the deflection study, tuned model and fold: the settings from the paper's table 1 that won.
--
--   settings_tried: Points of the grid that were tried
select
    run_id, target, model, validation, fold,
    arg_min(params, (score, trial)) filter (where state = 'complete') as params,
    count(*) as settings_tried
from results.trial
semi join (select run_id from results.run where kind = 'study' and name = 'deflection') using (run_id)
group by run_id, target, model, validation, fold
order by run_id, target, model, validation desc, fold
