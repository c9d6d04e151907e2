-- One row per input, and one for the target: Table 1 of the roughness study's paper, under our names.
--
--   place: Its place in that table
--   feature: The input, or iri
--   unit: Its unit
--   minimum: Least value, in that unit
--   maximum: Greatest value
--   mean: Mean
--   std: Standard deviation
--   target: Measure predicted
select *, 'iri' as target
from (
    values
    (1, 'initial_iri', 'm/km', 0.54, 3.57, 1.13, 0.47),
    (2, 'structural_number', null, 0, 10, 4.63, 1.6),
    (3, 'cumulative_esal', 'ESAL', 0, 4103546.08, 391899.25, 513441.69),
    (4, 'fatigue_low_m2', 'm2', 0, 488, 16.16, 52.14),
    (5, 'fatigue_moderate_m2', 'm2', 0, 218.8, 4.56, 22.1),
    (6, 'fatigue_high_m2', 'm2', 0, 411.5, 2.91, 28.02),
    (7, 'wheel_path_longitudinal_low_m', 'm', 0, 161.7, 4.12, 16.42),
    (8, 'wheel_path_longitudinal_moderate_m', 'm', 0, 61.7, 0.99, 6.18),
    (9, 'wheel_path_longitudinal_high_m', 'm', 0, 4.4, 0.01, 0.2),
    (10, 'other_longitudinal_low_m', 'm', 0, 329.1, 37.62, 72.47),
    (11, 'other_longitudinal_moderate_m', 'm', 0, 305, 11.56, 38.01),
    (12, 'other_longitudinal_high_m', 'm', 0, 305, 6.03, 31.82),
    (13, 'sealed_other_longitudinal_low_m', 'm', 0, 329.1, 1.44, 17.67),
    (14, 'sealed_other_longitudinal_moderate_m', 'm', 0, 7.2, 0.04, 0.48),
    (15, 'transverse_low_count', null, 0, 152, 5.43, 17.28),
    (16, 'transverse_moderate_count', null, 0, 62, 1.36, 6.23),
    (17, 'transverse_high_count', null, 0, 12, 0.2, 1),
    (18, 'transverse_low_m', 'm', 0, 134, 4.44, 14.68),
    (19, 'transverse_moderate_m', 'm', 0, 140.5, 2.32, 10.21),
    (20, 'transverse_high_m', 'm', 0, 27.7, 0.55, 2.68),
    (21, 'sealed_transverse_low_m', 'm', 0, 106, 0.33, 4.79),
    (22, 'sealed_transverse_moderate_m', 'm', 0, 6.5, 0.03, 0.42),
    (23, 'sealed_transverse_high_m', 'm', 0, 7, 0.02, 0.33),
    (24, 'bleeding_m2', 'm2', 0, 320.3, 20.9, 63.73),
    (25, 'ravelling_m2', 'm2', 0, 564.3, 24.4, 93.66),
    (26, 'pumping_count', null, 0, 10, 0.13, 0.78),
    (27, 'pumping_m', 'm', 0, 186.80, 1.78, 14.91),
    (28, 'survey_width_m', 'm', 3.00, 4.3, 3.63, 0.17),
    (29, 'wheel_path_cracked_m', 'm', 0, 305, 45.04, 83.92),
    (30, 'long_transverse_m', 'm', 0, 114.6, 3.23, 12.67),
    (31, 'precipitation_mm', 'mm', 122.3, 1923.4, 902.86, 447.67),
    (32, 'temperature_c', 'degC', 1.3, 24.4, 14.20, 6.12),
    (33, 'freeze_index', 'degC-days', 0, 1744, 275.43, 422.50),
    (34, 'freeze_thaw_days', 'days', 0, 179, 67.95, 41.17),
    (35, 'duration_days', 'days', 106, 2651, 728.27, 476.94),
    (36, 'iri', 'm/km', 0.59, 4.37, 1.26, 0.56)
) as paper (place, feature, unit, minimum, maximum, mean, std)
