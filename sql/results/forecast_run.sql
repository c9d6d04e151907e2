-- One row per measure: its newest forecast of the whole network. Forecasts at chosen dates do not count.
--
--   horizon_years [years]: Longest horizon up to which its intervals were calibrated; null once its models are removed
with horizons as (
    select run_id, max(horizon_years) as horizon_years from results.model group by run_id
)

select
    run.target,
    run.run_id,
    run.parent_run_id,
    run.started_at,
    horizons.horizon_years,
    run.simulated or coalesce(training.simulated, false) as simulated
from results.run as run
left join results.run as training on run.parent_run_id = training.run_id
left join horizons on run.parent_run_id = horizons.run_id
where run.kind = 'forecast' and not run.at_dates
qualify row_number() over (partition by run.target order by run.started_at desc) = 1
