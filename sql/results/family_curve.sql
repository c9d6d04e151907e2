-- One row per measure and family, from the newest imbalance study of that measure, ready for a management system:
-- value = start_value + (end_value - start_value) * (1 - exp(-beta1 * age ^ beta2)), with age in years.
-- A family with few rows or none borrows from similar ones.
--
--   model: scurve for the paper's curve, else the remedy that results.imbalance_remedy marks as exported
--   functional_class: Functional class
--   pavement_type: thick or thin asphalt
--   traffic_level: low, medium, high or heavy
--   climate_zone: Climate zone
--   treatment_class: do nothing, preventive, light, medium or heavy
--   start_value [measure]: The curve's value at age 0
--   end_value [measure]: The value that it approaches
--   beta1: Scale of the curve, set by the treatment
--   beta2: Shape of the curve, set by class, type, traffic and zone
--   row_count: Readings of this family
with newest as (
    select run_id, simulated
    from results.run
    where kind = 'study' and name = 'imbalance'
    qualify row_number() over (partition by target order by started_at desc) = 1
)

select
    run_id,
    target,
    detail as model,
    max(note) filter (where quantity = 'functional_class') as functional_class,
    max(note) filter (where quantity = 'pavement_type') as pavement_type,
    max(note) filter (where quantity = 'traffic_level') as traffic_level,
    max(note) filter (where quantity = 'climate_zone') as climate_zone,
    max(note) filter (where quantity = 'treatment_class') as treatment_class,
    max(value) filter (where quantity = 'start_value') as start_value,
    max(value) filter (where quantity = 'end_value') as end_value,
    max(value) filter (where quantity = 'beta1') as beta1,
    max(value) filter (where quantity = 'beta2') as beta2,
    max(value) filter (where quantity = 'rows')::bigint as row_count,
    simulated
from results.finding
inner join newest using (run_id)
where topic = 'family curve'
group by run_id, target, item, detail, simulated
order by target, item
