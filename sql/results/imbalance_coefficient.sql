-- One row per run of the imbalance study and coefficient of the paper's curve, fitted to all rows:
-- beta1 = eta0 + eta of the treatment, and beta2 = exp(a0 + a of the group + gamma of the zone).
--
--   term: start, end, eta0, eta, a0, a or gamma
--   applies_to: The treatment, the group (class, type, traffic) or the zone
--   estimate: The coefficient; start and end are in the target's unit
select run_id, target, item as term, detail as applies_to, value as estimate
from results.finding
where topic = 'coefficient'
order by run_id, list_position(['start', 'end', 'eta0', 'eta', 'a0', 'a', 'gamma'], item), detail
