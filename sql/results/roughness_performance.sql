-- One row per run of the roughness study, model and score: the paper's Table 3, beside our scores on unseen
-- sites and on random rows. Errors are in m/km. `best` is each fold's best learner on its training rows.
-- The paper's R² is a squared correlation, and its MAPE is our `wape`: total error over total IRI. Each is
-- shown against both. AIC counts one parameter an input, plus one, and grows with the number of test rows.
--
--   sites: The score on unseen sites
--   sites_lower: Lower end of its 95% bootstrap range over sites
--   sites_upper: Upper end of that range
--   random_rows: The score on random rows
--   paper: The score as published
with published (model, r2, mae, mse, aic, explained_variance, wape) as (
    values
    ('mlp', 0.929, 0.095, 0.017, -419.453, 0.921, 0.081),
    ('decision_tree', 0.917, 0.095, 0.021, -405.717, 0.908, 0.075),
    ('knn', 0.789, 0.152, 0.046, -319.624, 0.782, 0.121),
    ('random_forest', 0.919, 0.092, 0.020, -428.647, 0.920, 0.074),
    ('gradient_boosting', 0.905, 0.094, 0.022, -398.625, 0.901, 0.074),
    ('xgboost', 0.894, 0.093, 0.024, -388.888, 0.889, 0.073),
    ('catboost', 0.915, 0.095, 0.019, -414.226, 0.914, 0.078),
    ('adaboost', 0.916, 0.095, 0.018, -421.255, 0.916, 0.079),
    ('lightgbm', 0.927, 0.090, 0.016, -431.953, 0.926, 0.072),
    ('linear', 0.885, 0.141, 0.030, -341.853, 0.838, 0.085)
),

ours as (
    select
        run_id,
        model,
        metric,
        max(value) filter (where validation = 'sites') as sites,
        max(lower) filter (where validation = 'sites') as sites_lower,
        max(upper) filter (where validation = 'sites') as sites_upper,
        max(value) filter (where validation = 'rows') as random_rows
    from results.metric
    semi join (select run_id from results.run where kind = 'study' and name = 'roughness') using (run_id)
    where slice = 'all' and metric not in ('bias', 'rmse', 'rows')
    group by all
)

select
    ours.*,
    case
        when ours.metric in ('r2', 'squared_correlation') then published.r2
        when ours.metric in ('wape', 'mape') then published.wape
        when ours.metric = 'mae' then published.mae
        when ours.metric = 'mse' then published.mse
        when ours.metric = 'aic' then published.aic
        when ours.metric = 'explained_variance' then published.explained_variance
    end::double as paper
from ours
left join published using (model)
order by ours.run_id, ours.metric, ours.model
