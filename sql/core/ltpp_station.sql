-- One row per LTPP section that has climate from weather stations: the keys under which that is filed.
-- The first that has any counts: the station that CLM_SITE_VWS_LINK gives the section, the section itself, and then
-- the same two for its SPS project. A station's id is the state code and SHRP_ID of the place it was made for.
--
--   state_code: State code under which the climate is filed
--   shrp_id: SHRP_ID under which the climate is filed
with filed as (
    select state_code, shrp_id from ltpp.clm_vws_temp_annual
    union distinct
    select state_code, shrp_id from ltpp.clm_vws_precip_annual
    union distinct
    select state_code, shrp_id from ltpp.clm_vws_temp_month
    union distinct
    select state_code, shrp_id from ltpp.clm_vws_precip_month
),

owners as (
    select section_id, state_code, unnest([shrp_id, project_shrp_id]) as shrp_id, unnest([1, 3]) as choice
    from core.ltpp_section
),

candidates as (
    select section_id, try_cast(left(vws_id, -4) as integer) as state_code, right(vws_id, 4) as shrp_id, choice
    from owners
    inner join ltpp.clm_site_vws_link using (state_code, shrp_id)
    union all
    select section_id, state_code, shrp_id, choice + 1 from owners
)

select section_id, arg_min(state_code, choice) as state_code, arg_min(shrp_id, choice) as shrp_id
from candidates
semi join filed using (state_code, shrp_id)
group by section_id
