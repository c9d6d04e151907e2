-- One row per run of the cracking study, base material and subgrade: the age at which periods were first
-- seen cracked, as in the paper's Figure 5. It is retrospective. Periods that never cracked have no age, and
-- for one cracked at its first survey the age is only an upper bound, so read the counts too.
--
--   base_material: Material of the top base layer
--   subgrade_material: fine-grained or coarse-grained
--   periods: Periods surveyed
--   cracked: Those that cracked
--   cracked_at_first_survey: Those already cracked when first surveyed
--   mean_years [years]: Mean initiation age
--   lower_quartile_years [years]: Its lower quartile
--   median_years [years]: Its median
--   upper_quartile_years [years]: Its upper quartile
select
    run_id,
    item as base_material,
    detail as subgrade_material,
    max(value::integer) filter (where quantity = 'periods') as periods,
    max(value::integer) filter (where quantity = 'count') as cracked,
    max(value::integer) filter (where quantity = 'cracked_at_first_survey') as cracked_at_first_survey,
    max(value) filter (where quantity = 'mean') as mean_years,
    max(value) filter (where quantity = '25%') as lower_quartile_years,
    max(value) filter (where quantity = '50%') as median_years,
    max(value) filter (where quantity = '75%') as upper_quartile_years
from results.finding
where topic = 'initiation by material'
group by all
order by run_id asc, median_years desc, base_material asc, subgrade_material asc
