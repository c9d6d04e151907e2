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
with paper (target, slice, model, r2, mse, mae, rmse) as (
    values
    ('wheel_path_cracking', 'train', 'xgboost/random', 0.948, 0.888, 0.472, 0.942),
    ('wheel_path_cracking', 'train', 'xgboost/narrow_grid', 0.957, 0.725, 0.427, 0.851),
    ('wheel_path_cracking', 'train', 'xgboost/bayesian', 0.983, 0.453, 0.352, 0.673),
    ('wheel_path_cracking', 'train', 'extra_trees/random', 0.973, 0.464, 0.296, 0.681),
    ('wheel_path_cracking', 'train', 'extra_trees/narrow_grid', 0.970, 0.528, 0.319, 0.727),
    ('wheel_path_cracking', 'train', 'extra_trees/bayesian', 0.972, 0.470, 0.296, 0.686),
    ('wheel_path_cracking', 'train', 'random_forest/random', 0.939, 1.046, 0.587, 1.022),
    ('wheel_path_cracking', 'train', 'random_forest/narrow_grid', 0.965, 0.995, 0.456, 0.997),
    ('wheel_path_cracking', 'train', 'random_forest/bayesian', 0.970, 0.513, 0.315, 0.716),
    ('wheel_path_cracking', 'test', 'xgboost/random', 0.753, 4.250, 1.131, 2.061),
    ('wheel_path_cracking', 'test', 'xgboost/narrow_grid', 0.761, 4.131, 1.104, 2.032),
    ('wheel_path_cracking', 'test', 'xgboost/bayesian', 0.791, 3.862, 1.071, 1.965),
    ('wheel_path_cracking', 'test', 'extra_trees/random', 0.749, 4.302, 1.088, 2.074),
    ('wheel_path_cracking', 'test', 'extra_trees/narrow_grid', 0.747, 4.442, 1.102, 2.107),
    ('wheel_path_cracking', 'test', 'extra_trees/bayesian', 0.751, 4.302, 1.089, 2.074),
    ('wheel_path_cracking', 'test', 'random_forest/random', 0.725, 4.820, 1.264, 2.195),
    ('wheel_path_cracking', 'test', 'random_forest/narrow_grid', 0.756, 4.177, 1.115, 2.044),
    ('wheel_path_cracking', 'test', 'random_forest/bayesian', 0.747, 4.345, 1.099, 2.084),
    ('crack_initiation_age', 'train', 'xgboost/random', 0.952, 0.373, 0.293, 0.611),
    ('crack_initiation_age', 'train', 'xgboost/narrow_grid', 0.961, 0.270, 0.248, 0.520),
    ('crack_initiation_age', 'train', 'xgboost/bayesian', 0.987, 0.117, 0.173, 0.342),
    ('crack_initiation_age', 'train', 'extra_trees/random', 0.993, 0.152, 0.195, 0.390),
    ('crack_initiation_age', 'train', 'extra_trees/narrow_grid', 0.990, 0.190, 0.218, 0.436),
    ('crack_initiation_age', 'train', 'extra_trees/bayesian', 0.992, 0.156, 0.195, 0.395),
    ('crack_initiation_age', 'train', 'random_forest/random', 0.968, 0.535, 0.291, 0.360),
    ('crack_initiation_age', 'train', 'random_forest/narrow_grid', 0.994, 0.484, 0.200, 0.335),
    ('crack_initiation_age', 'train', 'random_forest/bayesian', 0.999, 0.002, 0.019, 0.054),
    ('crack_initiation_age', 'test', 'xgboost/random', 0.883, 1.855, 0.807, 1.362),
    ('crack_initiation_age', 'test', 'xgboost/narrow_grid', 0.891, 1.777, 0.780, 1.333),
    ('crack_initiation_age', 'test', 'xgboost/bayesian', 0.921, 1.603, 0.747, 1.266),
    ('crack_initiation_age', 'test', 'extra_trees/random', 0.902, 1.839, 0.790, 1.356),
    ('crack_initiation_age', 'test', 'extra_trees/narrow_grid', 0.905, 1.979, 0.804, 1.389),
    ('crack_initiation_age', 'test', 'extra_trees/bayesian', 0.909, 1.839, 0.791, 1.356),
    ('crack_initiation_age', 'test', 'random_forest/random', 0.865, 2.190, 0.930, 1.480),
    ('crack_initiation_age', 'test', 'random_forest/narrow_grid', 0.896, 1.766, 0.781, 1.329),
    ('crack_initiation_age', 'test', 'random_forest/bayesian', 0.907, 1.874, 0.765, 1.369)
),

ours as (
    select
        run_id,
        target,
        model,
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
    where model not like '%/no_materials'
    group by all
)

select
    ours.run_id,
    target,
    split_part(model, '/', 1) as learner,
    nullif(split_part(model, '/', 2), '') as search,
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
    case target when 'wheel_path_cracking' then 'ft/100ft2' when 'crack_initiation_age' then 'years' end as unit
from ours
left join paper using (target, model, slice)
order by ours.run_id asc, target desc, slice asc, model = 'mean' asc, learner desc, search desc
