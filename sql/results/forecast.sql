-- One row per measure, section and date: the newest forecast of the whole network that anyone asked for, if no work is
-- done. It is a record of that answer, so mind stale; results.curve_year is always current.
-- Most LTPP sections left the study years ago, so mind origin_date and monitored.
--
--   stale: Whether the records have changed since it was made, or that cannot be told
select
    f.section_id, f.date, f.value, f.lower, f.upper, f.level, f.measure, f.origin_date, f.origin_value, f.monitored,
    f.extrapolated, f.simulated, f.run_id, f.after_work, run.record_hash is distinct from today.record_hash as stale,
    f.from_prior
from results.stored_forecast as f
inner join results.run as run using (run_id)
cross join core.record_hash as today
where f.run_id in (select run_id from results.forecast_run)
