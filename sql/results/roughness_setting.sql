-- One row per run of the roughness study, tuned learner and setting: the paper's Table 2, beside what our search
-- of all rows chose. Each fold chose its own, which are in results.trial.
--
--   setting: The setting
--   ours: The value that won, as text; null if we did not search it
--   paper: The value as published; null if the paper does not list it
with best as (
    select run_id, model, arg_min(params, (score, trial)) as params
    from results.trial
    semi join (select run_id from results.run where kind = 'study' and name = 'roughness') using (run_id)
    where fold is null and state = 'complete'
    group by run_id, model
),

chosen as (
    select
        run_id,
        model,
        unnest(regexp_extract_all(params, '"(\w+)": "?([^,"}]*)', 1)) as setting,
        unnest(regexp_extract_all(params, '"(\w+)": "?([^,"}]*)', 2)) as value
    from best
),

published as (
    select run_id, model, setting, value from best inner join results.published_roughness_setting using (model)
)

select
    run_id,
    model,
    setting,
    regexp_replace(chosen.value, '(\.\d{5})\d+', '\1') as ours,
    published.value as paper
from chosen
full join published using (run_id, model, setting)
order by run_id, model, setting
