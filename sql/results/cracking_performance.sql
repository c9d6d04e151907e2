-- One row per run of the cracking study, target, learner, search and slice: the paper's Table 8, beside our
-- scores on unseen sites and on random rows. The paper split by rows, so only `rows` compares with it.
-- Its errors are converted from the US units that it printed. `mean` is the baseline.
--
--   learner: The learner
--   search: random, narrow_grid or bayesian; null for the linear model and the baseline
--   slice: test or train
--   unit: Unit of the errors; MSE is in its square
--   r2_sites: R² on unseen sites
--   r2_rows: R² on random rows
--   r2_paper: R² as published
--   mae_sites [measure]: Mean absolute error on unseen sites
--   mae_rows [measure]: Mean absolute error on random rows
--   mae_paper [measure]: Mean absolute error as published
--   mse_sites [measure2]: Mean squared error on unseen sites
--   mse_rows [measure2]: Mean squared error on random rows
--   mse_paper [measure2]: Mean squared error as published
--   rmse_sites [measure]: Root mean squared error on unseen sites
--   rmse_rows [measure]: Root mean squared error on random rows
--   rmse_paper [measure]: Root mean squared error as published
with ours as (
    select
        run_id,
        target,
        model,
        learner,
        search,
        baseline,
        case slice when 'all' then 'test' else slice end as slice,
        (case target when 'wheel_path_cracking' then 0.3048 else 1 end)::double as to_paper_unit,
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
    ours.mae_sites,
    ours.mae_rows,
    paper.mae / ours.to_paper_unit as mae_paper,
    pow(ours.rmse_sites, 2) as mse_sites,
    pow(ours.rmse_rows, 2) as mse_rows,
    paper.mse / pow(ours.to_paper_unit, 2) as mse_paper,
    ours.rmse_sites,
    ours.rmse_rows,
    paper.rmse / ours.to_paper_unit as rmse_paper,
    case target when 'wheel_path_cracking' then 'm/100m2' when 'crack_initiation_age' then 'years' end as unit,
    ours.model
from ours
left join results.published_cracking_score as paper using (target, learner, search, slice)
order by ours.run_id asc, target desc, slice asc, baseline asc, learner desc, search desc
