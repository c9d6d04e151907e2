-- One row per measure and surface: the model that forecasts use. It is that of the training run last chosen, else of
-- the newest, among the runs that serve the surface.
--
--   surface: The surface that it serves
--   content_hash: Hash of the model itself
select
    model.target,
    model.surface,
    model.run_id,
    model.borrowed,
    model.horizon_years,
    hash(model.content) as content_hash,
    run.started_at,
    run.simulated
from results.model as model
inner join results.run as run using (run_id)
where model.surface is not null and run.kind = 'train'
qualify row_number() over (
    partition by model.target, model.surface order by run.chosen_at desc nulls last, run.started_at desc
) = 1
