-- One row per run of the cracking study, target, sampled row and numeric input: the points of the scatter panels
-- in the paper's Figure 3. The sample is 400 random rows. The target is among the features, and gaps have no row.
--
--   row_id: The row's position in results.input
--   feature: The input, or the target
--   feature_value: Its value in that row
select run_id, target, try_cast(detail as bigint) as row_id, item as feature, value as feature_value
from results.finding
where topic = 'scatter'
order by run_id asc, target desc, row_id asc, feature asc
