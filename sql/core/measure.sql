-- One row per measure of condition. The built-in limits are the federal ones for asphalt (23 CFR 490.313).
-- A measure that an agency declares without a resurfacing step gets a fifth of its range.
--
--   rating_step [measure]: Values are rounded to this before they are rated
--   scale: Scale on which the measure changes most evenly: log, sqrt or linear
with built_in (measure, unit, minimum, maximum, good, poor, rating_step, resurfacing_step, scale, description) as (
    values
    ('iri', 'm/km', 0.0, 20.0, 95 / 63.36, 170 / 63.36, null, 0.6, 'log', 'Roughness, mean of both wheel paths'),
    ('rutting', 'mm', 0.0, 150.0, 5.08, 10.16, 0.254, 5.0, 'sqrt', 'Rut depth, mean of both wheel paths'),
    ('cracking', '%', 0.0, 100.0, 5, 20, 1, 20.0, 'sqrt', 'Share of the lane with wheel-path cracking'),
    ('d0', 'micron', 0.0, 5000.0, null, null, null, null, 'log', 'Deflection under the plate at the standard load')
)

select
    measure,
    unit,
    minimum::double as minimum,
    maximum::double as maximum,
    false as falls_with_wear,
    good::double as good,
    poor::double as poor,
    rating_step::double as rating_step,
    resurfacing_step::double as resurfacing_step,
    scale,
    description
from built_in
union all by name
select
    declared.measure,
    declared.unit,
    declared.minimum,
    declared.maximum,
    coalesce(declared.falls_with_wear, false) as falls_with_wear,
    declared.good,
    declared.poor,
    coalesce(declared.resurfacing_step, (declared.maximum - declared.minimum) / 5) as resurfacing_step,
    'linear' as scale,
    declared.description
from agency.measure as declared
anti join built_in using (measure)
