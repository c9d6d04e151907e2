-- One row per measure: the training run that forecasts use. It is the one last chosen, else the newest.
select target, run_id, started_at, simulated
from results.run
where kind = 'train'
qualify row_number() over (partition by target order by chosen_at desc nulls last, started_at desc) = 1
