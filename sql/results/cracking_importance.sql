-- One row per run of the cracking study, target, learner and rank: the paper's Table 6, the five leading
-- features. Forests rank by impurity and XGBoost by mean absolute SHAP value. Both describe a model fitted
-- to all rows, and say nothing of cause. results.importance has every feature.
--
--   learner: The learner
--   rank: 1 is the most important
--   share: The feature's share of the learner's total importance
--   paper_feature: The feature of that rank as published
with ours as (
    select
        run_id,
        target,
        learner,
        method,
        feature,
        row_number() over (partition by run_id, target, model order by value desc, feature asc) as rank,
        value / sum(nullif(value, 0)) over (partition by run_id, target, model) as share
    from results.importance
    semi join (select run_id from results.run where kind = 'study' and name = 'cracking') using (run_id)
    inner join results.candidate using (run_id, target, model)
    where row_id is null and method = case when learner = 'xgboost' then 'shap' else 'impurity' end
)

select run_id, target, learner, method, rank, feature, share, paper.features[rank] as paper_feature
from ours
left join results.published_cracking_feature as paper using (target, learner)
where rank <= 5
order by run_id asc, target desc, learner desc, rank asc
