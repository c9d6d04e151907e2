-- One row per section, day and measure, from every source. core.survey adds the period and the work before it, and
-- is the one to query; this is quicker where only the readings matter.
with readings as (
    select section_id, survey_date, measure, value, construction_no, runs, wheel_path_gap, device, basis, flag
    from core.ltpp_survey
    union all by name
    select section_id, survey_date, measure, value, 1 as runs
    from core.agency_reading
    union all by name
    select section_id, survey_date, 'd0' as measure, round(d0_micron, 6) as value, points::integer as runs
    from core.deflection_survey
    where survey_date is not null
)

select section_id, survey_date, measure, value, construction_no, runs, wheel_path_gap, device, basis, flag from readings
