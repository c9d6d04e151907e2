-- One row per run, target, model and validation: the main scores, with baselines among the models.
-- `rows` lets a section's surveys fall on both sides of a split, so read it with the `sites` row above it.
--
--   r2: R² on the test rows
--   r2_lower: Lower end of its 95% bootstrap range over sites
--   r2_upper: Upper end of that range
--   mae [measure]: Mean absolute error on the test rows
--   rmse [measure]: Root mean squared error on the test rows
--   train_r2: R² on the training rows
select
    run_id,
    target,
    model,
    validation,
    max(value) filter (where slice = 'all' and metric = 'r2') as r2,
    max(lower) filter (where slice = 'all' and metric = 'r2') as r2_lower,
    max(upper) filter (where slice = 'all' and metric = 'r2') as r2_upper,
    max(value) filter (where slice = 'all' and metric = 'mae') as mae,
    max(value) filter (where slice = 'all' and metric = 'rmse') as rmse,
    max(value) filter (where slice = 'train' and metric = 'r2') as train_r2
from results.metric
left join results.candidate using (run_id, target, model)
where slice in ('all', 'train') and metric in ('r2', 'mae', 'rmse')
group by run_id, target, model, validation
order by run_id, target, bool_or(baseline), model, validation desc
