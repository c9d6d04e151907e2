-- One row per run of the roughness study, model and input: the SHAP ranking of the paper's Figure 10, for
-- LightGBM and for the best learner, each fitted to all rows. The paper's text names its first four.
--
--   rank: 1 is the most influential
--   mean_shap [m/km]: Mean absolute contribution to the predicted IRI
--   paper_rank: Rank as published
select
    run_id,
    model,
    row_number() over (partition by run_id, model order by value desc, feature asc) as rank,
    feature,
    value as mean_shap,
    list_position(['initial_iri', 'temperature_c', 'duration_days', 'other_longitudinal_high_m'], feature)
        as paper_rank
from results.importance
semi join (select run_id from results.run where kind = 'study' and name = 'roughness') using (run_id)
where method = 'shap' and row_id is null
order by run_id, model, rank
