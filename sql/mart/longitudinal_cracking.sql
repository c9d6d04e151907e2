-- One row per survey of longitudinal cracking, with age and family: the imbalance study takes the flexible ones.
-- An agency's measure named longitudinal_cracking is here too, and must be in the same unit.
--
--   longitudinal_cracking [ft/station]: Feet of crack per 100-ft station, which is also metres per 100 m
select
    section_id,
    site_id,
    survey_date,
    value as longitudinal_cracking,
    age_years,
    functional_class,
    pavement_type,
    traffic_level,
    climate_zone,
    treatment_class,
    is_flexible
from mart.family_survey
where measure = 'longitudinal_cracking'
