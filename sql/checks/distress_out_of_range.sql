-- Distress that is larger than the section.
-- Areas cannot exceed the lane surveyed, nor longitudinal cracks in the wheel paths four times its length. Both allow
-- 10%. Many at once point to feet that were loaded as metres.
with sizes as (
    select
        section_id,
        survey_date,
        survey_length_m * coalesce(nullif(survey_width_m, 0), 3.7) as surveyed_m2,
        greatest(fatigue_cracking_m2, block_cracking_m2, patching_m2, ravelling_m2, bleeding_m2) as largest_m2,
        survey_length_m,
        wheel_path_longitudinal_m
    from core.distress
)

select * from sizes
where largest_m2 > 1.1 * surveyed_m2 or wheel_path_longitudinal_m > 1.1 * 4 * survey_length_m
