-- One row per run, target, model and validation that has outcomes: its total squared error at each site. Two rows
-- with one fingerprint were tested on the same outcomes in the same folds, so their errors can be paired.
--
--   fingerprint: Hash of the rows tested
--   errors: Total squared error at each site, in the order of site_id
with by_site as (
    select
        run_id, target, model, validation, site_id,
        sum(hash(section_id, site_id, origin_date, target_date, actual, fold)) as fingerprint,
        sum((value - actual) ^ 2) as error
    from results.prediction
    where actual is not null
    group by all
)

select run_id, target, model, validation, sum(fingerprint) as fingerprint, list(error order by site_id) as errors
from by_site
group by all
