-- One row per run of the deflection study, learner, scenario and validation: next year's D0, laid out as the
-- paper's tables 3 to 5. The published scores are of other roads and of random rows.
--
--   r2_2y: R2 with two years of history
--   mse_2y [micron2]: Mean squared error with two years of history
--   r2_3y: R2 with three years of history
--   mse_3y [micron2]: Mean squared error with three years of history
--   last_value_mse [micron2]: Mean squared error of repeating the last reading
--   published_r2_2y: R2 as published, with two years of history
--   published_mse_2y [micron2]: Mean squared error as published, with two years of history
--   published_r2_3y: R2 as published, with three years of history
--   published_mse_3y [micron2]: Mean squared error as published, with three years of history
select
    run_id, learner, scenario, validation,
    max(r2) filter (where history_years = 2) as r2_2y,
    max(mse) filter (where history_years = 2) as mse_2y,
    max(r2) filter (where history_years = 3) as r2_3y,
    max(mse) filter (where history_years = 3) as mse_3y,
    max(last_value_r2) as last_value_r2,
    max(last_value_mse) as last_value_mse,
    max(published_r2) filter (where history_years = 2) as published_r2_2y,
    max(published_mse) filter (where history_years = 2) as published_mse_2y,
    max(published_r2) filter (where history_years = 3) as published_r2_3y,
    max(published_mse) filter (where history_years = 3) as published_mse_3y
from results.deflection_grid
where target = 'd0' and not scaled
group by run_id, learner, scenario, validation
order by run_id, learner desc, scenario, validation desc
