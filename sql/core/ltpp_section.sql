-- One row per LTPP section that any table of work, structure or surveys names, with its keys.
-- SPS projects, whose ids end in 00, are not sections, but some of their sections' data is filed under them.
-- Where EXPERIMENT_SECTION is silent, an id that starts with 01 to 09 or a letter is taken as SPS.
-- Batches: whole, because section_id is made here from LTPP's keys.
--
--   section_id: The section; for LTPP, state code and SHRP_ID, as in 01-0101
--   project_shrp_id: SHRP_ID of the section's SPS project, if it has one
with named as (
    select state_code, shrp_id, gps_sps from ltpp.experiment_section
    union all
    select distinct state_code, shrp_id, null from ltpp.tst_l05b
    union all
    select distinct state_code, shrp_id, null from ltpp.construction_events_exp
    union all
    select distinct state_code, shrp_id, null from ltpp.mon_hss_profile_section
    union all
    select distinct state_code, shrp_id, null from ltpp.mon_t_prof_index_section
    union all
    select distinct state_code, shrp_id, null from ltpp.mon_dis_ac_rev
    union all
    select distinct state_code, shrp_id, null from ltpp.mon_dis_ac_crack_index
    union all
    select distinct state_code, shrp_id, null from ltpp.analysis_dis_jpcc
    union all
    select distinct state_code, shrp_id, null from ltpp.analysis_dis_crcp
    union all
    select distinct state_code, shrp_id, null from ltpp.mon_defl_loc_info
    union all
    select distinct state_code, shrp_id, null from ltpp.mon_defl_drop_data
    union all
    select distinct state_code, shrp_id, null from ltpp.trf_trend
    union all
    select state_code, shrp_id, null from ltpp.section_coordinates
),

classed as (
    select
        state_code,
        shrp_id,
        coalesce(bool_or(gps_sps = 'S'), regexp_matches(shrp_id, '^(0[1-9]|[A-Z])')) as is_sps
    from named
    where state_code is not null and shrp_id is not null
    group by state_code, shrp_id
)

select
    printf('%02d-%s', state_code, shrp_id) as section_id,
    state_code as state_code,
    shrp_id as shrp_id,
    case when is_sps then left(shrp_id, 2) || '00' end as project_shrp_id
from classed
where not (is_sps and shrp_id like '%00')
