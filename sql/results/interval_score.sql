-- One row per run, target, model, interval method, level and validation: coverage beside width.
--
--   method: How the interval was built; null for a forecaster's own
--   level: Coverage promised, 0 to 1
--   coverage: Share of test rows inside their interval
--   coverage_lower: Lower end of its 95% bootstrap range over sites
--   coverage_upper: Upper end of that range
--   width [measure]: Mean width of the intervals
--   winkler [measure]: Mean width plus a penalty for each miss; lower is better
select
    run_id,
    target,
    model,
    nullif(split_part(slice, '=', 2), '') as method,
    try_cast(split_part(metric, '_', 2) as double) / 100 as level,
    validation,
    max(value) filter (where metric like 'coverage%') as coverage,
    max(lower) filter (where metric like 'coverage%') as coverage_lower,
    max(upper) filter (where metric like 'coverage%') as coverage_upper,
    max(value) filter (where metric like 'width%') as width,
    max(value) filter (where metric like 'winkler%') as winkler
from results.metric
where regexp_full_match(metric, '(coverage|width|winkler)_[0-9.]+') and (slice = 'all' or slice like 'method=%')
group by all
order by run_id, target, model, method, level, validation desc
