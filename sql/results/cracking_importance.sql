-- One row per run of the cracking study, target, learner and rank: the paper's Table 6, the five leading
-- features. Forests rank by impurity and XGBoost by mean absolute SHAP value. Both describe a model fitted
-- to all rows, and say nothing of cause. results.importance has every feature.
--
--   learner: The learner
--   rank: 1 is the most important
--   share: The feature's share of the learner's total importance
--   paper_feature: The feature of that rank as published
with paper (target, learner, features) as (
    values
    ('wheel_path_cracking', 'random_forest',
        ['esal', 'age_years', 'precipitation_mm', 'freeze_thaw_days', 'surface_thickness_mm']),
    ('wheel_path_cracking', 'extra_trees',
        ['layer_count', 'age_years', 'precipitation_mm', 'esal', 'freeze_thaw_days']),
    ('wheel_path_cracking', 'xgboost',
        ['esal', 'layer_count', 'age_years', 'precipitation_mm', 'surface_thickness_mm']),
    ('crack_initiation_age', 'random_forest',
        ['precipitation_mm', 'surface_vfa_pct', 'binder_vfa_pct', 'density_kg_m3', 'esal']),
    ('crack_initiation_age', 'extra_trees',
        ['precipitation_mm', 'laydown_temperature_c', 'density_kg_m3', 'layer_count', 'surface_thickness_mm']),
    ('crack_initiation_age', 'xgboost',
        ['precipitation_mm', 'esal', 'surface_vfa_pct', 'temperature_c', 'freeze_thaw_days'])
),

ours as (
    select
        run_id,
        target,
        split_part(model, '/', 1) as learner,
        method,
        feature,
        row_number() over (partition by run_id, target, model order by value desc, feature asc) as rank,
        value / sum(nullif(value, 0)) over (partition by run_id, target, model) as share
    from results.importance
    semi join (select run_id from results.run where kind = 'study' and name = 'cracking') using (run_id)
    where row_id is null and method = if(model like 'xgboost%', 'shap', 'impurity')
)

select run_id, target, learner, method, rank, feature, share, paper.features[rank] as paper_feature
from ours
left join paper using (target, learner)
where rank <= 5
order by run_id asc, target desc, learner desc, rank asc
