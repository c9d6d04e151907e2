-- One row per run of the roughness study, model and score: the paper's Table 3, beside our scores on unseen
-- sites and on random rows. `best` is each fold's best learner on its training rows.
-- The paper's R² is a squared correlation, and its MAPE is our `wape`: total error over total IRI. Each is
-- shown against both. AIC counts one parameter an input, plus one, and grows with the number of test rows.
-- MAE and MSE follow the units. AIC is always that of errors in m/km, as its differences are the same in any.
--
--   target: Measure predicted
--   sites: The score on unseen sites
--   sites_lower: Lower end of its 95% bootstrap range over sites
--   sites_upper: Upper end of that range
--   random_rows: The score on random rows
--   paper: The score as published
--   unit: Unit of MAE; MSE is in its square. Null for other scores
with ours as (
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
    end::double as paper,
    case when ours.metric in ('mae', 'mse') then 'm/km' end as unit,
    'iri' as target
from ours
left join results.published_roughness_score as published using (model)
order by ours.run_id, ours.metric, ours.model
