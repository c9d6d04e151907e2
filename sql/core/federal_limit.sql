-- One row per type of surface and measure that the federal rule rates on it (23 CFR 490.311 and 490.313).
-- Cracking is a share of the lane on asphalt and continuously reinforced concrete, and of the slabs on jointed.
--
--   surface_type: asphalt, jointed, continuous (continuously reinforced), or concrete where its kind is not known
--   measure: The measure
--   good [measure]: Limit between Good and Fair
--   poor [measure]: Limit between Fair and Poor
--   rating_step [measure]: Values are rounded to this before they are rated
--   measures_needed: Measures that an overall rating needs on this type of surface; null where it can have none
with in_us_units (surface_type, measure, good, poor) as (
    values
    ('asphalt', 'iri', 95, 170), ('asphalt', 'rutting', 0.20, 0.40), ('asphalt', 'cracking', 5, 20),
    ('jointed', 'iri', 95, 170), ('jointed', 'faulting', 0.10, 0.15), ('jointed', 'cracking', 5, 15),
    ('continuous', 'iri', 95, 170), ('continuous', 'cracking', 5, 10),
    ('concrete', 'iri', 95, 170), ('concrete', 'faulting', 0.10, 0.15)
),

units (measure, step, to_metric) as (
    values ('iri', 1, 1 / 63.36), ('rutting', 0.01, 25.4), ('faulting', 0.01, 25.4), ('cracking', 1, 1)
)

select
    surface_type,
    measure,
    round(good * to_metric::double, 12) as good,
    round(poor * to_metric::double, 12) as poor,
    round(step * to_metric::double, 12) as rating_step,
    case when surface_type = 'concrete' then null else count(*) over (partition by surface_type) end as measures_needed
from in_us_units
inner join units using (measure)
