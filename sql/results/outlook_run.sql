-- One row per part of the outlook: the models that it should come from, and the newest run that stored it. The parts
-- are the list of sections and each measure. Deflection is costly to work out and has no limits, so d0 is a part only
-- once it is trained.
--
--   measure: The measure, or (sections)
--   model_hash: Hash of the measure's chosen models; empty if it has none
--   parent_run_id: The newest of the runs that trained them
--   stored_record_hash: core.record_hash when that run started
--   stored_model_hash: Hash of the models that it used
with models as (
    select
        target,
        md5(string_agg(concat_ws(' ', surface, run_id, content_hash), ',' order by surface)) as model_hash,
        arg_max(run_id, started_at) as parent_run_id
    from results.chosen_model
    group by target
),

stored as (
    select target, run_id, record_hash, model_hash
    from results.run
    where kind = 'outlook'
    qualify row_number() over (partition by target order by started_at desc, run_id) = 1
)

select
    m.measure,
    coalesce(models.model_hash, '') as model_hash,
    models.parent_run_id,
    stored.run_id,
    stored.record_hash as stored_record_hash,
    stored.model_hash as stored_model_hash
from (select measure from core.measure union all select '(sections)') as m
left join models on m.measure = models.target
left join stored on m.measure = stored.target
where m.measure != 'd0' or models.target is not null
