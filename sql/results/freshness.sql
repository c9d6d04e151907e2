-- One row per part of the outlook: whether what is stored comes from today's records and chosen models.
-- Nothing else decides that. While any row is out of date, the views of the outlook refuse to answer.
--
--   up_to_date: Whether neither the records nor the measure's chosen models have changed since it was stored
select
    measure,
    coalesce(stored_record_hash = record_hash and stored_model_hash = model_hash, false) as up_to_date,
    record_hash,
    model_hash,
    run_id
from results.outlook_run
cross join core.record_hash
