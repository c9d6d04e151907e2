-- One row per training run that forecasts use. A measure has two only where `train --surface` gave one surface a run
-- of its own.
--
--   surfaces: The surfaces for which it is used
select target, run_id, started_at, simulated, string_agg(surface, ', ' order by surface) as surfaces
from results.chosen_model
group by all
