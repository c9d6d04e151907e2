-- One row per segment of results.deflection_segment and length of history: what the tuned models predicted for
-- an unseen site against what was measured in the field, as in the paper's figure 2.
--
--   last_value [measure]: The baseline: the reading on the origin date
--   svr [measure]: Prediction of SVR
--   random_forest [measure]: Prediction of the random forest
--   mlp [measure]: Prediction of the network
select
    run_id, target, history_years, segment, section_id, origin_date, actual,
    origin_value as last_value,
    max(value) filter (where learner = 'svr') as svr,
    max(value) filter (where learner = 'random_forest') as random_forest,
    max(value) filter (where learner = 'mlp') as mlp
from results.prediction
inner join (select run_id, target, section_id, origin_date, segment from results.deflection_segment) as segments
    using (run_id, target, section_id, origin_date)
inner join results.candidate using (run_id, target, model)
where validation = 'sites' and scenario = 5 and not given_d0
group by all
order by run_id, target, history_years, segment
