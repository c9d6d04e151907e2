-- One row per held-out prediction and interval around it, beside what was then measured. For the roughness
-- study these are the points of the paper's Figure 13. Filter on run_id.
--
--   covered: Whether the reading lies within the interval
select
    run_id, target, model, validation, method, level, row_id, section_id, actual, value, lower, upper,
    actual between lower and upper as covered
from results.prediction_interval
inner join results.prediction using (run_id, target, model, validation, row_id)
where actual is not null
