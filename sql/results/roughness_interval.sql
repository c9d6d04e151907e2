-- One row per run of the roughness study and interval model: test coverage and width on unseen sites and on
-- random rows, as in the paper's Figures 11, 12 and 14. Ten folds stand in for leave-one-out. Grey grades
-- come from validation rows inside each fold's training rows. `chosen` takes each fold's top grade, and is
-- the honest score of choosing so; the paper chose minmax/80 on its test rows.
--
--   interval_model: Method and promised coverage in percent, or chosen
--   coverage_sites: Share of test rows covered, on unseen sites
--   coverage_rows: The same on random rows
--   coverage_paper: The same as published
--   width_sites [m/km]: Mean width on unseen sites
--   width_rows [m/km]: Mean width on random rows
--   width_paper [m/km]: Mean width as published
--   grade_sites: Grey relational grade on unseen sites, mean of the folds
--   grade_rows: The same on random rows
--   grade_paper: The same as published
--   folds_chosen_sites: Folds in which it had the top grade, on unseen sites
--   folds_chosen_rows: The same on random rows
with figures as (
    select run_id, item as interval_model, detail as validation, quantity, value
    from results.finding
    where topic = 'interval choice'
    union all
    select run_id, split_part(slice, '=', 2) || '/' || split_part(metric, '_', 2), validation,
        split_part(metric, '_', 1), value
    from results.metric
    semi join (select run_id from results.run where kind = 'study' and name = 'roughness') using (run_id)
    where slice like 'method=%'
)

select
    run_id,
    interval_model,
    max(value) filter (where quantity = 'coverage' and validation = 'sites') as coverage_sites,
    max(value) filter (where quantity = 'coverage' and validation = 'rows') as coverage_rows,
    any_value(paper.coverage) as coverage_paper,
    max(value) filter (where quantity = 'width' and validation = 'sites') as width_sites,
    max(value) filter (where quantity = 'width' and validation = 'rows') as width_rows,
    any_value(paper.width) as width_paper,
    max(value) filter (where quantity = 'grey_grade' and validation = 'sites') as grade_sites,
    max(value) filter (where quantity = 'grey_grade' and validation = 'rows') as grade_rows,
    any_value(paper.grade) as grade_paper,
    max(value::integer) filter (where quantity = 'folds_chosen' and validation = 'sites') as folds_chosen_sites,
    max(value::integer) filter (where quantity = 'folds_chosen' and validation = 'rows') as folds_chosen_rows
from figures
left join results.published_roughness_interval as paper using (interval_model)
group by run_id, interval_model
order by run_id, interval_model = 'chosen', width_sites
