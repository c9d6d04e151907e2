-- One row per run of the imbalance study and family, age, or both: its size against the error of the paper's
-- curve on unseen sites. These are the data of the paper's figures 2 to 7. Young surfaces have small errors
-- whatever their number, as they have little distress. Age zero is left out, except in runs stored by 0.1.0.
--
--   grouped_by: family, age or both
--   family: Functional class, pavement type, traffic level, climate zone and treatment class
--   age_years [years]: Age since treatment, to the nearest year
--   row_count: Readings
--   rmse [measure]: Root mean squared error
--   bias [measure]: Mean of prediction less reading
select
    run_id,
    target,
    replace(topic, 'error by ', '') as grouped_by,
    item as family,
    try_cast(detail as double)::integer as age_years,
    max(value) filter (where quantity = 'rows')::bigint as row_count,
    max(value) filter (where quantity = 'rmse') as rmse,
    max(value) filter (where quantity = 'bias') as bias
from results.finding
where topic in ('error by family', 'error by age', 'error by both')
group by run_id, target, topic, item, detail
order by run_id, grouped_by, family, age_years
