-- The forecasting mart. One row per pair of surveys with no work in between: the later reading, and every column of
-- mart.origin as known on the earlier date. Filter on measure and surface, and keep each site_id whole when you split
-- it, or a model will be tested on roads that it has seen.
select origin.*, pair.target_date, pair.horizon_years, pair.target_value
from mart.pair as pair
inner join mart.origin as origin using (section_id, measure, origin_date)
