-- One row: the newest plan. A plan is a record of a decision, so it stays as it was made.
--
--   stale: Whether the records or the chosen models have changed since it was made
select
    run.run_id,
    run.name,
    run.started_at,
    run.simulated,
    (run.record_hash, run.model_hash) is distinct from (today.record_hash, today.model_hash) as stale
from results.run as run
cross join results.outlook_hash as today
where run.kind = 'plan'
qualify row_number() over (order by run.started_at desc) = 1
