-- One row per stored forecast run and number of years ahead, and one for the run as a whole: its errors on the surveys
-- that came later, beside those of repeating the last reading. Runs are never pooled. The roads that went unrepaired
-- are the ones that lasted, so a right do-nothing forecast looks somewhat pessimistic here, the more so far ahead.
--
--   years_ahead [years]: Time from the origin to the survey; null for the run as a whole
--   surveys: Later surveys scored
--   mae [measure]: Mean absolute error
--   last_value_mae [measure]: Mean absolute error of repeating the last reading, on the same surveys
--   bias [measure]: Mean of the forecast less the reading
--   last_value_bias [measure]: Mean of the last reading less the later one
--   coverage: Share of readings inside the interval
--   width [measure]: Mean width of the interval
--   repaired: Surveys left out because work came between the origin and them
--   out_of_reach: Surveys left out because the forecast has no date near them
--   seen_in_training: Surveys left out because the model was trained on surveys as late as they are
--   not_surveyed: Sections with no later survey, or no longer in the network
select
    run_id,
    measure,
    made_at,
    years_ahead,
    count(error) as surveys,
    avg(abs(error)) as mae,
    avg(abs(last_value - actual)) filter (where reason is null) as last_value_mae,
    avg(error) as bias,
    avg(last_value - actual) filter (where reason is null) as last_value_bias,
    level,
    avg(covered::integer) as coverage,
    avg(upper - lower) filter (where reason is null) as width,
    count(*) filter (where reason = 'repaired') as repaired,
    count(*) filter (where reason = 'no forecast near that date') as out_of_reach,
    count(*) filter (where reason = 'seen in training') as seen_in_training,
    count(*) filter (where survey_date is null) as not_surveyed,
    simulated
from results.verified_forecast
group by run_id, measure, made_at, level, simulated, rollup (years_ahead)
having grouping(years_ahead) = 1 or years_ahead is not null
