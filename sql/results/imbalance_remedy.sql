-- One row per run of the imbalance study and model: each remedy against the paper's curve, on unseen sites.
-- Small families are the quarter with the fewest rows. They often have a few rows each, so read the range.
--
--   model: scurve for the paper's curve, else the remedy
--   rmse [measure]: RMSE over all rows
--   change_pct [%]: Its change from the paper's curve
--   small_rmse [measure]: Mean of the small families' RMSEs, without readings of age zero
--   small_change_pct [%]: Its change from the paper's curve
--   small_change_lower_pct [%]: Lower end of that change's 95% bootstrap range over sites
--   small_change_upper_pct [%]: Upper end of that range
--   meets_target: Whether small_rmse fell by 15% or more while rmse rose by 3% or less
--   exported: Whether results.family_curve holds this model's curves
select
    run_id,
    target,
    item as model,
    max(value) filter (where quantity = 'rmse') as rmse,
    max(value) filter (where quantity = 'change_pct') as change_pct,
    max(value) filter (where quantity = 'small_rmse') as small_rmse,
    max(value) filter (where quantity = 'small_change_pct') as small_change_pct,
    max(value) filter (where quantity = 'small_change_lower_pct') as small_change_lower_pct,
    max(value) filter (where quantity = 'small_change_upper_pct') as small_change_upper_pct,
    bool_or(quantity = 'meets_target' and value = 1) as meets_target,
    bool_or(quantity = 'exported' and value = 1) as exported
from results.finding
where topic = 'remedy'
group by run_id, target, item
order by run_id, item != 'scurve', small_rmse
