-- One row per run of the deflection study, learner, scenario and validation, without and with predicted D0:
-- next year's IRI, laid out as the paper's tables 6 to 8. Squared errors are in (m/km) squared.
--
--   r2_2y: R2 with two years of history
--   mse_2y: Mean squared error with two years of history
--   r2_3y: R2 with three years of history
--   mse_3y: Mean squared error with three years of history
select
    run_id, learner, scenario, given_d0, validation,
    max(r2) filter (where history_years = 2) as r2_2y,
    max(mse) filter (where history_years = 2) as mse_2y,
    max(r2) filter (where history_years = 3) as r2_3y,
    max(mse) filter (where history_years = 3) as mse_3y,
    max(last_value_r2) as last_value_r2,
    max(last_value_mse) as last_value_mse
from results.deflection_grid
where target = 'iri' and not scaled
group by run_id, learner, scenario, given_d0, validation
order by run_id, given_d0, learner desc, scenario, validation desc
