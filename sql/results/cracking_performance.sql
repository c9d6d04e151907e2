-- One row per run of the cracking study, target, learner, search and slice: the paper's Table 8, beside our
-- scores on unseen sites and on random rows. The paper split by rows, so only `rows` compares with it.
-- Errors are in the paper's units, which for cracking are not the warehouse's. `mean` is the baseline.
--
--   learner: The learner
--   search: random, narrow_grid or bayesian
--   slice: test or train
--   unit: Unit of the errors; MSE is in its square
--   r2_sites: R² on unseen sites
--   r2_rows: R² on random rows
--   r2_paper: R² as published
--   mae_sites: Mean absolute error on unseen sites
--   mae_rows: Mean absolute error on random rows
--   mae_paper: Mean absolute error as published
--   mse_sites: Mean squared error on unseen sites
--   mse_rows: Mean squared error on random rows
--   mse_paper: Mean squared error as published
--   rmse_sites: Root mean squared error on unseen sites
--   rmse_rows: Root mean squared error on random rows
--   rmse_paper: Root mean squared error as published
with ours as (
    select
        run_id,
        target,
        model,
        learner,
        search,
        baseline,
        if(slice = 'all', 'test', slice) as slice,
        if(target = 'wheel_path_cracking', 0.3048, 1)::double as factor,
        max(value) filter (where metric = 'r2' and validation = 'sites') as r2_sites,
        max(value) filter (where metric = 'r2' and validation = 'rows') as r2_rows,
        max(value) filter (where metric = 'mae' and validation = 'sites') as mae_sites,
        max(value) filter (where metric = 'mae' and validation = 'rows') as mae_rows,
        max(value) filter (where metric = 'rmse' and validation = 'sites') as rmse_sites,
        max(value) filter (where metric = 'rmse' and validation = 'rows') as rmse_rows
    from results.metric
    semi join (select run_id from results.run where kind = 'study' and name = 'cracking') using (run_id)
    inner join results.candidate using (run_id, target, model)
    where ablates is null
    group by all
)

select
    ours.run_id,
    target,
    learner,
    search,
    slice,
    ours.r2_sites,
    ours.r2_rows,
    paper.r2::double as r2_paper,
    ours.mae_sites * ours.factor as mae_sites,
    ours.mae_rows * ours.factor as mae_rows,
    paper.mae::double as mae_paper,
    pow(ours.rmse_sites * ours.factor, 2) as mse_sites,
    pow(ours.rmse_rows * ours.factor, 2) as mse_rows,
    paper.mse::double as mse_paper,
    ours.rmse_sites * ours.factor as rmse_sites,
    ours.rmse_rows * ours.factor as rmse_rows,
    paper.rmse::double as rmse_paper,
    case target when 'wheel_path_cracking' then 'ft/100ft2' when 'crack_initiation_age' then 'years' end as unit,
    ours.model
from ours
left join results.published_cracking_score as paper using (target, learner, search, slice)
order by ours.run_id asc, target desc, slice asc, baseline asc, learner desc, search desc
