-- One row per run of the cracking study, target, model and validation: scores with and without the base and
-- subgrade materials, under the same settings. The paper reports 15 to 20% more accuracy, by no named score.
--
--   r2: R² with the materials
--   r2_without: R² without them
--   rmse_gain_pct [%]: How far the materials lower the root mean squared error
select
    own.run_id,
    own.target,
    own.model,
    own.validation,
    own.r2,
    bare.r2 as r2_without,
    100 * (1 - own.rmse / nullif(bare.rmse, 0)) as rmse_gain_pct
from results.score as own
inner join results.candidate as ablation
    on own.run_id = ablation.run_id and own.target = ablation.target and own.model = ablation.ablates
inner join results.score as bare
    on
        own.run_id = bare.run_id
        and own.target = bare.target
        and own.validation = bare.validation
        and ablation.model = bare.model
order by own.run_id asc, own.target desc, own.model desc, own.validation desc
