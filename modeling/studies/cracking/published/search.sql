-- One row per learner and search: Table 7 of the cracking study's paper.
--
--   learner: The learner
--   search: random, narrow_grid or bayesian
--   fits: Fits made
--   minutes: Time taken on 32 cores
--   settings: The settings found
with forests (learner, search, fits, minutes, max_depth, max_features, min_samples_split, n_estimators) as (
    values
    ('random_forest', 'random', 2500, 7.5, 30, 'sqrt', 2, 1200),
    ('random_forest', 'narrow_grid', 400, 14, 29, 'sqrt', 3, 1100),
    ('random_forest', 'bayesian', 380, 18, 45, 'log2', 3, 2000),
    ('extra_trees', 'random', 2500, 4.5, 26, 'log2', 5, 2000),
    ('extra_trees', 'narrow_grid', 675, 10, 25, 'log2', 4, 1900),
    ('extra_trees', 'bayesian', 280, 12, 46, 'sqrt', 3, 2000)
),

boosters (
    learner, search, fits, minutes, max_depth, n_estimators, subsample, min_child_weight, learning_rate, gamma,
    colsample_bytree
) as (
    values
    ('xgboost', 'random', 2500, 12, 17, 2300, 0.8, 8, 0.01, 1.2, 0.85),
    ('xgboost', 'narrow_grid', 1500, 35, 13, 1850, 0.7, 7, 0.009, 0.95, 0.8),
    ('xgboost', 'bayesian', 300, 15, 23, 2700, 0.75, 7, 0.01, 0.93, 0.85)
)

select
    learner, search, fits, minutes,
    struct_pack(max_depth, max_features, min_samples_split, n_estimators)::varchar as settings
from forests
union all
select
    learner, search, fits, minutes,
    struct_pack(max_depth, n_estimators, subsample, min_child_weight, learning_rate, gamma, colsample_bytree)::varchar
from boosters
