-- One row per run of the roughness study, model and input: the SHAP ranking of the paper's Figure 10, for
-- LightGBM and for the best learner, each fitted to all rows. The paper's text names its first four.
--
--   rank: 1 is the most influential
--   mean_shap [m/km]: Mean absolute contribution to the predicted IRI
select
    run_id,
    model,
    row_number() over (partition by run_id, model order by value desc, feature asc) as rank,
    feature,
    value as mean_shap,
    paper_rank
from results.importance
semi join (select run_id from results.run where kind = 'study' and name = 'roughness') using (run_id)
left join results.published_roughness_feature using (feature)
where method = 'shap' and row_id is null
order by run_id, model, rank
