-- One row per training run, surface and validation: the forecaster's scores on held-out pairs of that surface, beside
-- repeating the last reading.
--
--   surface: asphalt or concrete
--   pairs: Pairs of surveys tested
--   sites: Sites that they are from
--   mae [measure]: Mean absolute error
--   last_value_mae [measure]: Mean absolute error of repeating the last reading
--   coverage_90: Share of readings inside the 90% interval
--   width_90 [measure]: Mean width of that interval
select
    run_id,
    target,
    model.surface,
    metric.validation,
    model.borrowed,
    max(value) filter (where metric = 'rows')::bigint as pairs,
    max(value) filter (where metric = 'sites')::bigint as sites,
    max(value) filter (where metric = 'mae' and metric.model = model.model) as mae,
    max(value) filter (where metric = 'mae' and metric.model != model.model) as last_value_mae,
    max(value) filter (where metric = 'coverage_90') as coverage_90,
    max(value) filter (where metric = 'width_90') as width_90
from results.metric as metric
inner join results.model as model using (run_id, target)
where metric.slice = 'surface=' || model.surface
group by all
order by run_id, model.surface, metric.validation desc
