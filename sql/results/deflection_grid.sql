-- One row per run of the deflection study and cell of its grid, beside last value on the same rows.
-- The published scores come from other roads and from random folds, so they are context and no benchmark.
--
--   learner: svr, random_forest or mlp
--   scenario: 1 raw basins, 2 basin indexes, 3 basin classes, 4 traffic classes too, 5 tuned too
--   history_years: 2 or 3, the predicted year included
--   scaled: Whether inputs and target were standardised, beyond what the paper's scenario does
--   given_d0: Whether next year's predicted D0 was an input
--   r2: R2 on held-out rows
--   mse [measure2]: Mean squared error
--   last_value_r2: R2 of repeating the last reading
--   last_value_mse [measure2]: Mean squared error of repeating the last reading
--   published_r2: R2 in the paper's tables 3 to 8
--   published_mse [measure2]: Mean squared error in those tables; infinite where the paper's network failed
--   inputs: The features, as in the paper's table 2
with scores as (
    select
        run_id, target, model, validation,
        max(value) filter (where metric = 'r2') as r2,
        max(value) filter (where metric = 'mse') as mse
    from results.metric
    semi join (select run_id from results.run where kind = 'study' and name = 'deflection') using (run_id)
    where slice = 'all'
    group by run_id, target, model, validation
),

cells as (
    select
        *,
        history_years - 1 + case when target = 'd0' then 0 when given_d0 then 4 else 2 end as published_column
    from scores
    inner join results.candidate using (run_id, target, model)
)

select
    run_id, target, validation, cells.model, learner, scenario, history_years, scaled, given_d0,
    cells.r2,
    cells.mse,
    baseline.r2 as last_value_r2,
    baseline.mse as last_value_mse,
    published.r2[cells.published_column]::double as published_r2,
    coalesce(published.mse[cells.published_column]::double, 'infinity'::double) as published_mse,
    listed.note as inputs
from cells
inner join results.published_deflection_score as published using (learner, scenario)
left join (select run_id, target, validation, r2, mse from scores where model = 'last_value') as baseline
    using (run_id, target, validation)
left join (select run_id, target, item as model, note from results.finding where topic = 'inputs') as listed
    using (run_id, target, model)
order by run_id, target, learner, scenario, history_years, scaled, given_d0, validation desc
