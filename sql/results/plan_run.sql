-- One row: the newest plan. A plan is a record of a decision, so it stays as it was made.
--
--   stale: Whether the records or the chosen models have changed since it was made
with today as (
    select max(record_hash) as record_hash, md5(string_agg(model_hash, '' order by measure)) as model_hash
    from results.freshness
)

select
    run.run_id,
    run.name,
    run.started_at,
    run.simulated,
    (run.record_hash, run.model_hash) is distinct from (today.record_hash, today.model_hash) as stale
from results.run as run
cross join today
where run.kind = 'plan'
qualify row_number() over (order by run.started_at desc) = 1
