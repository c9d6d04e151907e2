-- One row per measure, section and date: the newest forecast of the whole network, if no work is done.
-- Most LTPP sections left the study years ago, so mind origin_date and monitored.
select
    section_id, date, value, lower, upper, level, measure, origin_date, origin_value, monitored, extrapolated,
    simulated, run_id
from results.stored_forecast
where run_id in (select run_id from results.forecast_run)
