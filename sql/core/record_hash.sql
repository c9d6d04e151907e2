-- One row: a hash of everything that the views are worked out from. It changes with any value in ltpp or agency,
-- however that was changed, and not with the order of the rows. It also changes with the views' definitions, and on
-- the day when work that was planned falls due.
--
--   record_hash: The hash
with parts (name, total) as (
    select 'agency.attribute', sum(hash(record)) from agency.attribute as record
    union all
    select 'agency.deflection', sum(hash(record)) from agency.deflection as record
    union all
    select 'agency.line', sum(hash(record)) from agency.line as record
    union all
    select 'agency.route_attribute', sum(hash(record)) from agency.route_attribute as record
    union all
    select 'agency.route_line', sum(hash(record)) from agency.route_line as record
    union all
    select 'agency.route_section', sum(hash(record)) from agency.route_section as record
    union all
    select 'agency.route_survey', sum(hash(record)) from agency.route_survey as record
    union all
    select 'agency.route_traffic', sum(hash(record)) from agency.route_traffic as record
    union all
    select 'agency.route_treatment', sum(hash(record)) from agency.route_treatment as record
    union all
    select 'agency.setting', sum(hash(record)) from agency.setting as record
    union all
    select 'agency.measure', sum(hash(record)) from agency.measure as record
    union all
    select 'agency.section', sum(hash(record)) from agency.section as record
    union all
    select 'agency.survey', sum(hash(record)) from agency.survey as record
    union all
    select 'agency.traffic', sum(hash(record)) from agency.traffic as record
    union all
    select 'agency.treatment', sum(hash(record)) from agency.treatment as record
    union all
    select 'ltpp.ac_construction_temps_exp', sum(hash(record)) from ltpp.ac_construction_temps_exp as record
    union all
    select 'ltpp.ac_density_meas', sum(hash(record)) from ltpp.ac_density_meas as record
    union all
    select 'ltpp.analysis_dis_crcp', sum(hash(record)) from ltpp.analysis_dis_crcp as record
    union all
    select 'ltpp.analysis_dis_jpcc', sum(hash(record)) from ltpp.analysis_dis_jpcc as record
    union all
    select 'ltpp.analysis_tst_ac', sum(hash(record)) from ltpp.analysis_tst_ac as record
    union all
    select 'ltpp.clm_site_vws_link', sum(hash(record)) from ltpp.clm_site_vws_link as record
    union all
    select 'ltpp.clm_vws_precip_annual', sum(hash(record)) from ltpp.clm_vws_precip_annual as record
    union all
    select 'ltpp.clm_vws_precip_month', sum(hash(record)) from ltpp.clm_vws_precip_month as record
    union all
    select 'ltpp.clm_vws_temp_annual', sum(hash(record)) from ltpp.clm_vws_temp_annual as record
    union all
    select 'ltpp.clm_vws_temp_month', sum(hash(record)) from ltpp.clm_vws_temp_month as record
    union all
    select 'ltpp.construction_events_exp', sum(hash(record)) from ltpp.construction_events_exp as record
    union all
    select 'ltpp.experiment_section', sum(hash(record)) from ltpp.experiment_section as record
    union all
    select 'ltpp.merra_grid_section', sum(hash(record)) from ltpp.merra_grid_section as record
    union all
    select 'ltpp.merra_precip_month', sum(hash(record)) from ltpp.merra_precip_month as record
    union all
    select 'ltpp.merra_precip_year', sum(hash(record)) from ltpp.merra_precip_year as record
    union all
    select 'ltpp.merra_temp_month', sum(hash(record)) from ltpp.merra_temp_month as record
    union all
    select 'ltpp.merra_temp_year', sum(hash(record)) from ltpp.merra_temp_year as record
    union all
    select 'ltpp.mon_defl_dev_config', sum(hash(record)) from ltpp.mon_defl_dev_config as record
    union all
    select 'ltpp.mon_defl_dev_sensors', sum(hash(record)) from ltpp.mon_defl_dev_sensors as record
    union all
    select 'ltpp.mon_defl_drop_data', sum(hash(record)) from ltpp.mon_defl_drop_data as record
    union all
    select 'ltpp.mon_defl_loc_info', sum(hash(record)) from ltpp.mon_defl_loc_info as record
    union all
    select 'ltpp.mon_dis_ac_crack_index', sum(hash(record)) from ltpp.mon_dis_ac_crack_index as record
    union all
    select 'ltpp.mon_dis_ac_rev', sum(hash(record)) from ltpp.mon_dis_ac_rev as record
    union all
    select 'ltpp.mon_hss_profile_section', sum(hash(record)) from ltpp.mon_hss_profile_section as record
    union all
    select 'ltpp.mon_hss_visit_no', sum(hash(record)) from ltpp.mon_hss_visit_no as record
    union all
    select 'ltpp.mon_t_prof_index_section', sum(hash(record)) from ltpp.mon_t_prof_index_section as record
    union all
    select 'ltpp.project_hist_age_exp', sum(hash(record)) from ltpp.project_hist_age_exp as record
    union all
    select 'ltpp.section_coordinates', sum(hash(record)) from ltpp.section_coordinates as record
    union all
    select 'ltpp.section_general_exp', sum(hash(record)) from ltpp.section_general_exp as record
    union all
    select 'ltpp.shrp_info', sum(hash(record)) from ltpp.shrp_info as record
    union all
    select 'ltpp.trf_esal_inputs_summary', sum(hash(record)) from ltpp.trf_esal_inputs_summary as record
    union all
    select 'ltpp.trf_trend', sum(hash(record)) from ltpp.trf_trend as record
    union all
    select 'ltpp.tst_l05b', sum(hash(record)) from ltpp.tst_l05b as record
    union all
    select 'definitions', sum(hash(fingerprint)) from meta.definition
    union all
    select 'planned by the agency', count(*) from agency.treatment where treatment_date > current_date
    union all
    select 'planned by milepoint', count(*) from agency.route_treatment where treatment_date > current_date
    union all
    select 'planned by LTPP', count(*) from ltpp.construction_events_exp where imp_date > current_date
)

select md5(string_agg(name || ' ' || coalesce(total, 0), ',' order by name)) as record_hash from parts
