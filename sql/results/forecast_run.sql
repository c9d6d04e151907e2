-- One row per measure: its newest forecast of the whole network. Forecasts at chosen dates do not count.
--
--   horizon_years [years]: Horizon up to which the model's intervals were calibrated
select
    run.target,
    run.run_id,
    run.parent_run_id,
    run.started_at,
    try_cast(regexp_extract(training.settings, '"horizon_years": ([0-9.]+)', 1) as double) as horizon_years,
    run.simulated or training.simulated as simulated
from results.run as run
inner join results.run as training on run.parent_run_id = training.run_id
where run.kind = 'forecast' and not contains(run.settings, '"at_dates": true')
qualify row_number() over (partition by run.target order by run.started_at desc) = 1
