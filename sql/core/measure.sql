-- One row per measure of condition. Built-in limits are the federal ones for asphalt, or for faulting those for
-- jointed concrete; core.federal_limit has every surface. A measure that an agency declares without a resurfacing
-- step gets a fifth of its range.
--
--   resurfacing_step [measure]: Improvement that implies work; unless given, core.survey_noise may replace it
--   step_is_given: Whether a mapping set the resurfacing step, which then holds whatever the network's noise
--   scale: Scale on which the measure changes most evenly: log, sqrt or linear
--   only_on: The one surface that has the measure, if the other has not
--   same_on_every_surface: Whether a reading means the same on asphalt and on concrete
--   built_in: False for a measure that an agency declared
with standard (measure, unit, minimum, maximum, resurfacing_step, scale, only_on, description) as (
    values
    ('iri', 'm/km', 0.0, 20.0, 0.6, 'log', null, 'Roughness, mean of both wheel paths'),
    ('rutting', 'mm', 0.0, 150.0, 5.0, 'sqrt', 'asphalt', 'Rut depth, mean of both wheel paths'),
    ('cracking', '%', 0.0, 100.0, 20.0, 'sqrt', null, 'Cracked share of the lane or, on jointed concrete, of slabs'),
    ('faulting', 'mm', -25.0, 50.0, null, 'sqrt', 'concrete', 'Mean step at the joints, in the wheel path'),
    ('d0', 'micron', 0.0, 5000.0, null, 'log', null, 'Deflection under the plate at the standard load')
),

limits as (
    select measure, good, poor, rating_step
    from core.federal_limit
    where surface_type = case when measure = 'faulting' then 'jointed' else 'asphalt' end
)

select
    measure,
    unit,
    minimum::double as minimum,
    maximum::double as maximum,
    false as falls_with_wear,
    good,
    poor,
    rating_step,
    coalesce(given.value::double, resurfacing_step::double) as resurfacing_step,
    given.value is not null as step_is_given,
    scale,
    description,
    only_on,
    measure not in ('cracking', 'd0') as same_on_every_surface,
    true as built_in
from standard
left join limits using (measure)
left join agency.setting as given on given.name = standard.measure || '_resurfacing_step'
anti join agency.measure using (measure)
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
    declared.resurfacing_step is not null as step_is_given,
    'linear' as scale,
    declared.description,
    true as same_on_every_surface,
    false as built_in
from agency.measure as declared
