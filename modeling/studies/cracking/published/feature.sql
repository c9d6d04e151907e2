-- One row per target and learner: Table 6 of the cracking study's paper, under our names for the features.
--
--   target: What was predicted
--   learner: The learner
--   features: The five leading features, in order
from (
    values
    ('wheel_path_cracking', 'random_forest',
        ['esal', 'age_years', 'precipitation_mm', 'freeze_thaw_days', 'surface_thickness_mm']),
    ('wheel_path_cracking', 'extra_trees',
        ['layer_count', 'age_years', 'precipitation_mm', 'esal', 'freeze_thaw_days']),
    ('wheel_path_cracking', 'xgboost',
        ['esal', 'layer_count', 'age_years', 'precipitation_mm', 'surface_thickness_mm']),
    ('crack_initiation_age', 'random_forest',
        ['precipitation_mm', 'surface_vfa_pct', 'binder_vfa_pct', 'density_kg_m3', 'esal']),
    ('crack_initiation_age', 'extra_trees',
        ['precipitation_mm', 'laydown_temperature_c', 'density_kg_m3', 'layer_count', 'surface_thickness_mm']),
    ('crack_initiation_age', 'xgboost',
        ['precipitation_mm', 'esal', 'surface_vfa_pct', 'temperature_c', 'freeze_thaw_days'])
) as paper (target, learner, features)
