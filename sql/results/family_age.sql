-- One row per curve of results.family_curve and whole year of age from 0 to 30, for a management system that
-- takes tables. Few roads go 30 years untreated, so the late ages mostly extend the curve's shape.
--
--   age_years [years]: Age since the treatment
--   value [measure]: The curve's value
select
    run_id,
    target,
    functional_class,
    pavement_type,
    traffic_level,
    climate_zone,
    treatment_class,
    age_years,
    end_value - (end_value - start_value)
    * exp(-beta1 * case when age_years = 0 then 0 else pow(age_years, beta2) end) as value,
    simulated
from results.family_curve
cross join range(31) as ages (age_years)
order by target, functional_class, pavement_type, traffic_level, climate_zone, treatment_class, age_years
