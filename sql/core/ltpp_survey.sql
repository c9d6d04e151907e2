-- One row per LTPP section, day and measure, with the day's runs averaged.
-- Cracking on asphalt is that of core.ltpp_cracking, and on concrete FHWA's own figure. Where a delivery lacks a
-- wheel path, the nearest reading that it has stands in, and basis says which. Of a day's runs, only those with the
-- best basis count. In a section that has IRI from both wheel paths, a run without is a failed sensor, and is ignored.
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
        coalesce(mri, (iri_left_wheel_path + iri_right_wheel_path) / 2) as both_paths,
        coalesce(both_paths, iri_right_wheel_path, iri_left_wheel_path, iri_center_lane) as value,
        case
            when both_paths is not null then null
            when coalesce(iri_right_wheel_path, iri_left_wheel_path) is not null then 'one wheel path'
            else 'centre of the lane'
        end as basis,
        coalesce(mri_flag, iri_right_wheel_path_flag, iri_left_wheel_path_flag) as flag,
        iri_right_wheel_path - iri_left_wheel_path as gap,
        coalesce(run.construction_no, visit.construction_no) as construction_no
    from ltpp.mon_hss_profile_section as run
    left join ltpp.mon_hss_visit_no as visit using (state_code, shrp_id, visit_no)
    union all by name
    select
        state_code,
        shrp_id,
        survey_date,
        'rutting' as measure,
        (llh_depth_1_8_mean + rlh_depth_1_8_mean) / 2 as both_paths,
        coalesce(
            both_paths,
            max_mean_depth_1_8,
            rlh_depth_1_8_mean,
            llh_depth_1_8_mean,
            (llh_depth_wire_ref_mean + rlh_depth_wire_ref_mean) / 2,
            max_mean_depth_wire_ref
        ) as value,
        case
            when both_paths is not null then null
            when max_mean_depth_1_8 is not null then 'deeper wheel path'
            when coalesce(rlh_depth_1_8_mean, llh_depth_1_8_mean) is not null then 'one wheel path'
            when llh_depth_wire_ref_mean + rlh_depth_wire_ref_mean is not null then 'wire'
            else 'wire, deeper wheel path'
        end as basis,
        coalesce(max_mean_depth_1_8_flag, rlh_depth_1_8_mean_flag, llh_depth_1_8_mean_flag) as flag,
        rlh_depth_1_8_mean - llh_depth_1_8_mean as gap,
        construction_no,
        t_prof_device_code as device
    from ltpp.mon_t_prof_index_section
    union all by name
    select
        state_code, shrp_id, survey_date, construction_no, 'cracking' as measure,
        hpms16_cracking_percent_jpcc as value, hpms16_cracking_percent_jpcc_flag as flag
    from ltpp.analysis_dis_jpcc
    union all by name
    select
        state_code, shrp_id, survey_date, construction_no, 'cracking' as measure,
        hpms16_cracking_percent_crcp as value, hpms16_cracking_percent_crcp_flag as flag
    from ltpp.analysis_dis_crcp
    union all by name
    select
        state_code, shrp_id, survey_date, construction_no, 'faulting' as measure,
        avg_wheelpath_fault as value, avg_wheelpath_fault_flag as flag
    from ltpp.analysis_dis_jpcc
),

named as (
    select s.section_id, survey_date, measure, value, construction_no, gap, device, basis, flag
    from readings
    inner join core.ltpp_section as s using (state_code, shrp_id)
    union all by name
    select section_id, survey_date, 'cracking' as measure, least(cracking, 100) as value, construction_no, basis, flag
    from core.ltpp_cracking
    where cracking is not null
),

days as (
    select
        section_id,
        survey_date,
        measure,
        -- Rounded so that the order in which threads add the runs cannot change a model.
        round(avg(named.value), 6) as value,
        max(construction_no) as construction_no,
        count(*)::integer as runs,
        round(avg(gap), 6) as wheel_path_gap,
        min(device) as device,
        basis,
        min(flag) as flag
    from named
    where named.value is not null and survey_date is not null
    group by section_id, survey_date, measure, basis
),

ranked as (
    select
        *,
        bool_or(basis is null) over (partition by section_id, measure) as has_complete_runs,
        row_number() over (
            partition by section_id, measure, survey_date
            order by basis is not null, basis = 'centre of the lane', basis
        ) as choice
    from days
)

select
    section_id, survey_date as survey_date, measure, value, construction_no as construction_no, runs, wheel_path_gap,
    device, basis, flag
from ranked
where choice = 1 and not (measure = 'iri' and basis is not null and has_complete_runs)
