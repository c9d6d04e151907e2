-- LTPP rows that lack something, and so give an approximate value or none.
-- Load the table again with the column or the table that is named. In core.survey, basis marks approximate readings.
with profiles as (
    select
        state_code,
        shrp_id,
        'MON_HSS_PROFILE_SECTION' as table_name,
        case
            when coalesce(run.visit_date, visit.visit_date) is null
                then ['VISIT_DATE', 'they give no survey until that or MON_HSS_VISIT_NO is loaded']
            when coalesce(mri, iri_left_wheel_path, iri_right_wheel_path, iri_center_lane) is null
                then ['MRI or IRI of a wheel path', 'they give no survey']
            when coalesce(mri, iri_left_wheel_path + iri_right_wheel_path) is null
                then ['MRI', 'their one IRI counts only for a section that has no MRI at all']
        end as fault
    from ltpp.mon_hss_profile_section as run
    left join ltpp.mon_hss_visit_no as visit using (state_code, shrp_id, visit_no)
),

ruts as (
    select
        state_code,
        shrp_id,
        'MON_T_PROF_INDEX_SECTION' as table_name,
        case
            when survey_date is null then ['SURVEY_DATE', 'they give no survey']
            when llh_depth_1_8_mean + rlh_depth_1_8_mean is not null then null
            when max_mean_depth_1_8 is not null
                then ['LLH_DEPTH_1_8_MEAN or RLH_DEPTH_1_8_MEAN', 'rutting is that of the deeper wheel path']
            when coalesce(llh_depth_1_8_mean, rlh_depth_1_8_mean) is not null
                then ['LLH_DEPTH_1_8_MEAN or RLH_DEPTH_1_8_MEAN', 'rutting is that of one wheel path']
            when coalesce(llh_depth_wire_ref_mean + rlh_depth_wire_ref_mean, max_mean_depth_wire_ref) is not null
                then ['LLH_DEPTH_1_8_MEAN or RLH_DEPTH_1_8_MEAN', 'rutting is the depth under a wire']
            else ['LLH_DEPTH_1_8_MEAN or RLH_DEPTH_1_8_MEAN', 'they give no survey']
        end as fault
    from ltpp.mon_t_prof_index_section
),

cracks as (
    select
        state_code,
        shrp_id,
        case when d.survey_date is null then 'MON_DIS_AC_CRACK_INDEX' else 'MON_DIS_AC_REV' end as table_name,
        case
            when c.cracking is null and d.survey_date is null
                then ['HPMS16_CRACKING_PERCENT_AC', 'they give no cracking']
            when c.cracking is null
                then ['WP_LENGTH_CRACKED, nor both GATOR_CRACK_A and LONG_CRACK_WP_L', 'they give no cracking']
            when c.basis = 'standard lane width' then ['SURVEY_WIDTH', 'cracking is that of a lane 3.7 m wide']
            when c.basis is not null then ['WP_LENGTH_CRACKED', 'cracking is ' || c.basis]
            when d.survey_date is not null and d.construction_no is null
                then ['CONSTRUCTION_NO', 'they give cracking, but their other distress reaches no mart']
        end as fault
    from core.ltpp_cracking as c
    inner join core.ltpp_section using (section_id)
    left join ltpp.mon_dis_ac_rev as d using (state_code, shrp_id, survey_date)
),

slabs as (
    select
        state_code, shrp_id, 'ANALYSIS_DIS_JPCC' as table_name,
        ['HPMS16_CRACKING_PERCENT_JPCC', 'they give no cracking'] as fault
    from ltpp.analysis_dis_jpcc
    where hpms16_cracking_percent_jpcc is null
    union all
    select state_code, shrp_id, 'ANALYSIS_DIS_JPCC', ['AVG_WHEELPATH_FAULT', 'they give no faulting']
    from ltpp.analysis_dis_jpcc
    where avg_wheelpath_fault is null
    union all
    select state_code, shrp_id, 'ANALYSIS_DIS_CRCP', ['HPMS16_CRACKING_PERCENT_CRCP', 'they give no cracking']
    from ltpp.analysis_dis_crcp
    where hpms16_cracking_percent_crcp is null
),

drops as (
    select
        state_code,
        shrp_id,
        'MON_DEFL_DROP_DATA' as table_name,
        case
            when left(lane_no, 1) in ('S', 'G', 'P', 'L')
                then ['LANE_NO of a finished pavement', 'they are tests of the subgrade or base and give no D0']
            when drop_load is null then ['DROP_LOAD', 'they give no D0']
            when peak_defl_1 is null and sensors.configuration_no is null then ['PEAK_DEFL_1', 'they give no D0']
            when sensors.configuration_no is null
                then [
                    'set-up in MON_DEFL_LOC_INFO, MON_DEFL_DEV_CONFIG and MON_DEFL_DEV_SENSORS',
                    'they give D0 from the first sensor, but not the rest of the basin'
                ]
            when device.plate_radius is null
                then ['PLATE_RADIUS in MON_DEFL_DEV_CONFIG', 'their load is that of the standard 150 mm plate']
        end as fault
    from ltpp.mon_defl_drop_data
    left join ltpp.mon_defl_loc_info using (state_code, shrp_id, test_date, test_time, defl_unit_id, point_loc, lane_no)
    left join ltpp.mon_defl_dev_config as device using (configuration_no)
    left join (select distinct configuration_no from ltpp.mon_defl_dev_sensors where center_offset >= 0) as sensors
        using (configuration_no)
),

stations as (
    select state_code, shrp_id, 'CLM_VWS_TEMP_ANNUAL' as table_name from ltpp.clm_vws_temp_annual
    union all
    select state_code, shrp_id, 'CLM_VWS_PRECIP_ANNUAL' from ltpp.clm_vws_precip_annual
    union all
    select state_code, shrp_id, 'CLM_VWS_TEMP_MONTH' from ltpp.clm_vws_temp_month
    union all
    select state_code, shrp_id, 'CLM_VWS_PRECIP_MONTH' from ltpp.clm_vws_precip_month
),

cells as (
    select merra_id, 'MERRA_TEMP_YEAR' as table_name from ltpp.merra_temp_year
    union all
    select merra_id, 'MERRA_PRECIP_YEAR' from ltpp.merra_precip_year
    union all
    select merra_id, 'MERRA_TEMP_MONTH' from ltpp.merra_temp_month
    union all
    select merra_id, 'MERRA_PRECIP_MONTH' from ltpp.merra_precip_month
),

faults as (
    select * from profiles
    union all
    select * from ruts
    union all
    select * from cracks
    union all
    select * from slabs
    union all
    select * from drops
    union all by name
    select table_name, ['section, loaded or linked by CLM_SITE_VWS_LINK', 'they give no climate'] as fault
    from stations
    anti join core.ltpp_station using (state_code, shrp_id)
    union all by name
    select table_name, ['section in MERRA_GRID_SECTION or SECTION_COORDINATES', 'they give no climate'] as fault
    from cells
    anti join core.ltpp_place using (merra_id)
    anti join ltpp.merra_grid_section using (merra_id)
)

select
    printf('%02d-%s', state_code, shrp_id) as section_id,
    table_name,
    fault[1] as lacks,
    fault[2] as effect,
    count(*) as row_count
from faults
where fault is not null
group by all
