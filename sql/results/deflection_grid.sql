-- One row per run of the deflection study and cell of its grid, beside last value on the same rows.
-- The published scores come from other roads and from random folds, so they are context and no benchmark.
--
--   learner: svr, random_forest or mlp
--   scenario: 1 raw basins, 2 basin indexes, 3 basin classes, 4 traffic classes too, 5 tuned too
--   history_years: 2 or 3, the predicted year included
--   scaled: Whether inputs and target were standardised, beyond what the paper's scenario does
--   given_d0: Whether next year's predicted D0 was an input
--   r2: R2 on held-out rows
--   mse: Mean squared error, in the square of the target's metric unit
--   last_value_r2: R2 of repeating the last reading
--   last_value_mse: Mean squared error of repeating the last reading
--   published_r2: R2 in the paper's tables 3 to 8
--   inputs: The features, as in the paper's table 2
with scores as (
    select
        run_id, target, model, validation,
        max(value) filter (where metric = 'r2') as r2,
        max(value) filter (where metric = 'mse') as mse
    from results.metric
    semi join (select run_id from results.run where kind = 'study' and name = 'deflection') using (run_id)
    where slice = 'all'
    group by run_id, target, model, validation
),

-- Each list is D0, IRI, and IRI given D0, with two years of history and then three.
published (learner, scenario, r2) as (
    values
    ('svr', 1, [0.11, 0.14, 0.04, 0.06, 0.03, 0.05]), ('svr', 2, [0.11, 0.15, 0.04, 0.06, 0.04, 0.06]),
    ('svr', 3, [0.11, 0.13, 0.04, 0.05, 0.05, 0.07]), ('svr', 4, [0.91, 0.98, 0.84, 0.86, 0.83, 0.81]),
    ('svr', 5, [0.90, 0.98, 0.86, 0.86, 0.82, 0.90]),
    ('random_forest', 1, [0.93, 0.98, 0.84, 0.89, 0.85, 0.91]),
    ('random_forest', 2, [0.92, 0.98, 0.86, 0.88, 0.85, 0.89]),
    ('random_forest', 3, [0.92, 0.98, 0.84, 0.89, 0.85, 0.90]),
    ('random_forest', 4, [0.92, 0.98, 0.83, 0.86, 0.83, 0.89]),
    ('random_forest', 5, [0.92, 0.98, 0.85, 0.89, 0.84, 0.90]),
    ('mlp', 1, [0, 0, 0, 0, 0, 0]), ('mlp', 2, [0, 0, 0, 0, 0, 0]), ('mlp', 3, [0, 0, 0, 0, 0, 0]),
    ('mlp', 4, [0.92, 0.98, 0.82, 0.91, 0.83, 0.89]), ('mlp', 5, [0.92, 0.99, 0.85, 0.91, 0.84, 0.91])
),

cells as (
    select
        *,
        split_part(model, ' ', 1) as learner,
        try_cast(regexp_extract(model, ' s(\d)', 1) as integer) as scenario,
        try_cast(regexp_extract(model, ' (\d)y', 1) as integer) as history_years,
        model like '% scaled%' as scaled,
        model like '% +d0' as given_d0
    from scores
)

select
    run_id, target, validation, cells.model, learner, scenario, history_years, scaled, given_d0,
    cells.r2,
    cells.mse,
    baseline.r2 as last_value_r2,
    baseline.mse as last_value_mse,
    published.r2[history_years - 1 + if(target = 'd0', 0, if(given_d0, 4, 2))]::double as published_r2,
    listed.note as inputs
from cells
inner join published using (learner, scenario)
left join (select run_id, target, validation, r2, mse from scores where model = 'last_value') as baseline
    using (run_id, target, validation)
left join (select run_id, target, item as model, note from results.finding where topic = 'inputs') as listed
    using (run_id, target, model)
order by run_id, target, learner, scenario, history_years, scaled, given_d0, validation desc
