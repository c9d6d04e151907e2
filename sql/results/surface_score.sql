-- One row per training run, surface and validation: the forecaster's scores on held-out pairs of that surface, beside
-- repeating the last reading and the best of the baselines. A run that held nothing out has no rows.
--
--   surface: asphalt or concrete
--   pairs: Pairs of surveys tested
--   sites: Sites that they are from
--   mae [measure]: Mean absolute error
--   last_value_mae [measure]: Mean absolute error of repeating the last reading
--   coverage_90: Share of readings inside the 90% interval
--   width_90 [measure]: Mean width of that interval
--   best_baseline: The baseline with the least mean absolute error
--   best_baseline_mae [measure]: That error
with scores as (
    select metric.*, coalesce(candidate.baseline, false) as baseline
    from results.metric as metric
    left join results.candidate as candidate using (run_id, target, model)
)

select
    run_id,
    target,
    model.surface,
    scores.validation,
    model.borrowed,
    max(value) filter (where metric = 'rows' and not baseline)::bigint as pairs,
    max(value) filter (where metric = 'sites' and not baseline)::bigint as sites,
    max(value) filter (where metric = 'mae' and not baseline) as mae,
    max(value) filter (where metric = 'mae' and scores.model = 'last_value') as last_value_mae,
    max(value) filter (where metric = 'coverage_90' and not baseline) as coverage_90,
    max(value) filter (where metric = 'width_90' and not baseline) as width_90,
    first(scores.model order by value, scores.model) filter (where metric = 'mae' and baseline) as best_baseline,
    min(value) filter (where metric = 'mae' and baseline) as best_baseline_mae
from scores
inner join results.model as model using (run_id, target)
where scores.slice = 'surface=' || model.surface
group by all
order by run_id, model.surface, scores.validation desc
