-- One row per reading of any measure on a surface of known age that is not concrete, with the section's family
-- that day. LTPP's longitudinal cracking, in and outside the wheel paths, is the measure longitudinal_cracking,
-- in feet per 100-ft station. Roads that wear fast are treated early, so the old rows are the survivors.
--
--   age_years [years]: Time since the latest treatment or, with none, since construction
with readings as (
    select section_id, survey_date, construction_no, measure, value from core.survey
    union all
    select
        section_id,
        survey_date,
        construction_no,
        'longitudinal_cracking',
        100 * (wheel_path_longitudinal_m + other_longitudinal_m) / survey_length_m
    from core.distress
)

select
    r.section_id,
    f.site_id,
    r.survey_date,
    r.measure,
    r.value,
    (r.survey_date - f.treated_date) / 365.25 as age_years,
    f.functional_class,
    f.pavement_type,
    f.traffic_level,
    f.climate_zone,
    f.treatment_class,
    f.is_flexible
from readings as r
asof join mart.family as f on r.section_id = f.section_id and r.survey_date >= coalesce(f.from_date, date '0001-01-01')
where
    r.value is not null
    and r.survey_date >= f.treated_date
    and f.pavement_type is distinct from 'concrete'
    -- A survey made just before the work can carry the work's date.
    and coalesce(r.construction_no >= f.construction_no, true)
