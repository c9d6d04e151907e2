-- Sections or periods missing from EXPERIMENT_SECTION.
-- Their rows still count, but their dates and surface are worked out from other tables. Load a matching
-- EXPERIMENT_SECTION to mend them. SPS projects, whose ids end in 00, need no row there.
with named (table_name, state_code, shrp_id, construction_no) as (
    select 'CONSTRUCTION_EVENTS_EXP', state_code, shrp_id, construction_no from ltpp.construction_events_exp
    union all
    select 'TST_L05B', state_code, shrp_id, construction_no from ltpp.tst_l05b
    union all
    select 'ANALYSIS_TST_AC', state_code, shrp_id, construction_no from ltpp.analysis_tst_ac
    union all
    select 'AC_DENSITY_MEAS', state_code, shrp_id, construction_no from ltpp.ac_density_meas
    union all
    select 'AC_CONSTRUCTION_TEMPS_EXP', state_code, shrp_id, construction_no from ltpp.ac_construction_temps_exp
    union all
    select 'MON_DIS_AC_REV', state_code, shrp_id, construction_no from ltpp.mon_dis_ac_rev
    union all
    select 'ANALYSIS_DIS_JPCC', state_code, shrp_id, construction_no from ltpp.analysis_dis_jpcc
    union all
    select 'ANALYSIS_DIS_CRCP', state_code, shrp_id, construction_no from ltpp.analysis_dis_crcp
    union all
    select 'MON_HSS_PROFILE_SECTION', state_code, shrp_id, construction_no from ltpp.mon_hss_profile_section
    union all
    select 'MON_T_PROF_INDEX_SECTION', state_code, shrp_id, construction_no from ltpp.mon_t_prof_index_section
    union all
    select 'MON_DEFL_DROP_DATA', state_code, shrp_id, construction_no from ltpp.mon_defl_drop_data
    union all
    select 'TRF_TREND', state_code, shrp_id, construction_no from ltpp.trf_trend
    union all
    select 'TRF_ESAL_INPUTS_SUMMARY', state_code, shrp_id, construction_no from ltpp.trf_esal_inputs_summary
    union all
    select 'MON_DIS_AC_CRACK_INDEX', state_code, shrp_id, null from ltpp.mon_dis_ac_crack_index
    union all
    select 'SECTION_COORDINATES', state_code, shrp_id, null from ltpp.section_coordinates
    union all
    select 'MERRA_GRID_SECTION', state_code, shrp_id, null from ltpp.merra_grid_section
    union all
    select 'CLM_VWS_TEMP_ANNUAL', state_code, shrp_id, null from ltpp.clm_vws_temp_annual
    union all
    select 'CLM_VWS_PRECIP_ANNUAL', state_code, shrp_id, null from ltpp.clm_vws_precip_annual
),

counted as (
    select table_name, state_code, shrp_id, construction_no, count(*) as row_count
    from named
    group by all
),

listed as (
    select state_code, shrp_id, list(construction_no) as periods
    from ltpp.experiment_section
    group by all
)

select
    printf('%02d-%s', state_code, shrp_id) as section_id,
    table_name,
    construction_no,
    case when periods is null then 'section' else 'construction number' end as missing,
    row_count
from counted
left join listed using (state_code, shrp_id)
where case when periods is null then shrp_id not like '%00' else not list_contains(periods, construction_no) end
