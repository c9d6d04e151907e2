-- One row per run of the cracking study, target, learner and search: the paper's Table 7, beside what our
-- search of all rows found. Inner errors come from drafts with few trees and pick settings; they are no
-- test scores. The paper gives one set of settings for both targets.
--
--   learner: The learner
--   trials: Trials run
--   pruned: Trials dropped before their last fold
--   seconds [s]: Time spent fitting
--   inner_rmse [measure]: Root mean squared error of the best trial on the inner folds
--   settings: Settings of the best trial
--   paper_fits: Fits as published
--   paper_minutes: Time as published, on 32 cores
--   paper_settings: Settings as published
with forests (model, fits, minutes, max_depth, max_features, min_samples_split, n_estimators) as (
    values
    ('random_forest/random', 2500, 7.5, 30, 'sqrt', 2, 1200),
    ('random_forest/narrow_grid', 400, 14, 29, 'sqrt', 3, 1100),
    ('random_forest/bayesian', 380, 18, 45, 'log2', 3, 2000),
    ('extra_trees/random', 2500, 4.5, 26, 'log2', 5, 2000),
    ('extra_trees/narrow_grid', 675, 10, 25, 'log2', 4, 1900),
    ('extra_trees/bayesian', 280, 12, 46, 'sqrt', 3, 2000)
),

boosters (
    model, fits, minutes, max_depth, n_estimators, subsample, min_child_weight, learning_rate, gamma, colsample_bytree
) as (
    values
    ('xgboost/random', 2500, 12, 17, 2300, 0.8, 8, 0.01, 1.2, 0.85),
    ('xgboost/narrow_grid', 1500, 35, 13, 1850, 0.7, 7, 0.009, 0.95, 0.8),
    ('xgboost/bayesian', 300, 15, 23, 2700, 0.75, 7, 0.01, 0.93, 0.85)
),

paper as (
    select model, fits, minutes, struct_pack(max_depth, max_features, min_samples_split, n_estimators)::varchar as found
    from forests
    union all
    select
        model,
        fits,
        minutes,
        struct_pack(
            max_depth, n_estimators, subsample, min_child_weight, learning_rate, gamma, colsample_bytree
        )::varchar
    from boosters
),

ours as (
    select
        run_id,
        target,
        model,
        search,
        count(*) as trials,
        count(*) filter (where state = 'pruned') as pruned,
        sum(seconds) as seconds,
        sqrt(greatest(min(score) filter (where state = 'complete'), 0)) as inner_rmse,
        first(params order by score, trial) filter (where state = 'complete') as params
    from results.trial
    semi join (select run_id from results.run where kind = 'study' and name = 'cracking') using (run_id)
    where fold is null
    group by all
)

select
    ours.run_id,
    ours.target,
    split_part(model, '/', 1) as learner,
    ours.search,
    ours.trials,
    ours.pruned,
    ours.seconds,
    ours.inner_rmse,
    regexp_replace(ours.params, '(\.\d{4})\d+', '\1', 'g') as settings,
    paper.fits as paper_fits,
    paper.minutes::double as paper_minutes,
    paper.found as paper_settings
from ours
left join paper using (model)
order by ours.run_id asc, ours.target desc, learner desc, ours.search desc
