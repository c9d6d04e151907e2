-- One row: hashes of today's records and of all the chosen models. A plan keeps them, to tell when it is stale.
--
--   model_hash: Hash of every measure's chosen models
select max(record_hash) as record_hash, md5(string_agg(model_hash, '' order by measure)) as model_hash
from results.freshness
