-- The rows of mart.survey_pair that are on asphalt. Filter on measure, and keep each site_id whole when you split it,
-- or a model will be tested on roads that it has seen.
select * exclude (surface_type, has_joints, faulting, faulting_trend, slab_cracks, joint_spalling_m, punchouts)
from mart.survey_pair
where surface = 'asphalt'
