-- One row per forecast run, section and date. Filter on run_id.
--
--   measure: Measure forecast
--   date: Date forecast
--   value [measure]: The forecast: the reading is as likely to be above as below it
--   lower [measure]: Lower end of the interval
--   after_work: Whether it starts from the usual reading after work done since the survey
--   from_prior: Whether it comes from LTPP's roads or the user's curve, the network having too few surveys
--   upper [measure]: Upper end of the interval
--   with_work: Whether the run was a what-if, made with `--work`. Any other assumes that no work is done
select
    p.section_id,
    p.target_date as date,
    p.value,
    i.lower,
    i.upper,
    i.level,
    p.target as measure,
    p.origin_date,
    p.origin_value,
    p.monitored,
    p.extrapolated,
    run.simulated,
    p.run_id,
    coalesce(p.after_work, false) as after_work,
    p.model = 'prior' as from_prior,
    run.kind = 'what-if' as with_work
from results.prediction as p
inner join results.prediction_interval as i on p.run_id = i.run_id and p.row_id = i.row_id
inner join results.run as run on p.run_id = run.run_id
where p.validation = 'forecast' and i.validation = 'forecast'
