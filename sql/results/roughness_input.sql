-- One row per run of the roughness study and input, and one for the target: the paper's Table 1, beside the same
-- statistics of our rows. Runs stored by 0.1.0 have none.
--
--   feature: The input, or iri
--   unit: Its unit
--   row_count: Rows that have it
--   minimum: Least value
--   maximum: Greatest value
--   mean: Mean
--   std: Standard deviation
--   paper_minimum: Least value as published
--   paper_maximum: Greatest value as published
--   paper_mean: Mean as published
--   paper_std: Standard deviation as published
with ours as (
    select
        run_id,
        target,
        item as feature,
        max(value) filter (where quantity = 'count')::bigint as row_count,
        max(value) filter (where quantity = 'min') as minimum,
        max(value) filter (where quantity = 'max') as maximum,
        max(value) filter (where quantity = 'mean') as mean,
        max(value) filter (where quantity = 'std') as std
    from results.finding
    where topic = 'statistics'
    group by run_id, target, item
)

select
    ours.*,
    paper.minimum::double as paper_minimum,
    paper.maximum::double as paper_maximum,
    paper.mean::double as paper_mean,
    paper.std::double as paper_std,
    paper.unit
from ours
left join results.published_roughness_input as paper using (feature)
order by ours.run_id, paper.place, feature
