-- One row per run of the deflection study and cell of SVR or the network in scenarios 1 to 3: whether scaling
-- alone cures its failure. Forests need no scaling, so the forest on the same inputs is the yardstick.
--
--   unscaled_r2: R2 as the paper ran it
--   scaled_r2: R2 with inputs and target standardised, and nothing else changed
--   forest_r2: R2 of the random forest
--   outcome: no failure if unscaled is within 0.05 of the forest; else cured if scaled is, improved or not cured
with cells as (
    select
        run_id, target, learner, scenario, history_years, validation,
        max(r2) filter (where not scaled) as unscaled_r2,
        max(r2) filter (where scaled) as scaled_r2,
        max(max(r2) filter (where learner = 'random_forest')) over same_inputs as forest_r2,
        max(last_value_r2) as last_value_r2
    from results.deflection_grid
    where scenario <= 3 and not given_d0
    group by run_id, target, learner, scenario, history_years, validation
    window same_inputs as (partition by run_id, target, scenario, history_years, validation)
)

select
    run_id, target, learner, scenario, history_years, validation, unscaled_r2, scaled_r2, forest_r2, last_value_r2,
    case
        when unscaled_r2 >= forest_r2 - 0.05 then 'no failure'
        when scaled_r2 >= forest_r2 - 0.05 then 'cured'
        when scaled_r2 > unscaled_r2 then 'improved'
        else 'not cured'
    end as outcome
from cells
where learner != 'random_forest'
order by run_id, target, learner desc, scenario, history_years, validation desc
