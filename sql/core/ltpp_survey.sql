-- One row per LTPP section, day and measure, with the day's runs averaged.
-- Cracking on asphalt follows the federal definition: cracked wheel paths, each 1 m wide, as a share of the lane.
-- FHWA's own figure stands in where the cracked length was not delivered, and on concrete.
--
--   survey_date: Date of the survey
--   measure: A measure in core.measure
--   value [measure]: The reading
--   construction_no: The period: starts at 1 and rises with each piece of work
--   runs: Runs averaged
--   device: Code of the device that measured rutting
--   wheel_path_gap [measure]: Difference between the two wheel paths
with readings as (
    select
        state_code,
        shrp_id,
        coalesce(run.visit_date, visit.visit_date) as survey_date,
        'iri' as measure,
        coalesce(run.mri, (run.iri_left_wheel_path + run.iri_right_wheel_path) / 2) as value,
        run.iri_right_wheel_path - run.iri_left_wheel_path as gap,
        coalesce(run.construction_no, visit.construction_no) as construction_no
    from ltpp.mon_hss_profile_section as run
    left join ltpp.mon_hss_visit_no as visit using (state_code, shrp_id, visit_no)
    union all by name
    select
        state_code,
        shrp_id,
        survey_date,
        'rutting' as measure,
        (llh_depth_1_8_mean + rlh_depth_1_8_mean) / 2 as value,
        rlh_depth_1_8_mean - llh_depth_1_8_mean as gap,
        construction_no,
        t_prof_device_code as device
    from ltpp.mon_t_prof_index_section
    union all by name
    select
        state_code,
        shrp_id,
        survey_date,
        'cracking' as measure,
        coalesce(
            100 * d.wp_length_cracked / (152.4 * nullif(d.survey_width, 0)), fhwa.hpms16_cracking_percent_ac
        ) as value,
        d.construction_no
    from ltpp.mon_dis_ac_rev as d
    full join ltpp.mon_dis_ac_crack_index as fhwa using (state_code, shrp_id, survey_date)
    union all by name
    select
        state_code, shrp_id, survey_date, 'cracking' as measure, hpms16_cracking_percent_jpcc as value, construction_no
    from ltpp.analysis_dis_jpcc
    union all by name
    select
        state_code, shrp_id, survey_date, 'cracking' as measure, hpms16_cracking_percent_crcp as value, construction_no
    from ltpp.analysis_dis_crcp
    union all by name
    select state_code, shrp_id, survey_date, 'faulting' as measure, avg_wheelpath_fault as value, construction_no
    from ltpp.analysis_dis_jpcc
)

select
    s.section_id,
    survey_date as survey_date,
    measure,
    -- Rounded so that the order in which threads add the runs cannot change a model.
    round(avg(if(measure = 'cracking', least(readings.value, 100), readings.value)), 6) as value,
    max(construction_no) as construction_no,
    count(*)::integer as runs,
    round(avg(gap), 6) as wheel_path_gap,
    min(device) as device
from readings
inner join core.ltpp_section as s using (state_code, shrp_id)
where readings.value is not null and survey_date is not null
group by s.section_id, survey_date, measure
