-- One row per section and month: climate from MERRA or, where that is absent, from weather stations.
--
--   year: Calendar year
--   month: Calendar month
--   temperature_c [degC]: Mean air temperature
--   precipitation_mm [mm]: Precipitation, as water
--   freeze_index [degC-days]: Degree-days below freezing
--   freeze_thaw_days [days]: Days that crossed freezing
with merra as (
    select p.section_id, year, month, t.temp_avg, t.freeze_index, t.freeze_thaw, r.precipitation
    from ltpp.merra_temp_month as t
    full join ltpp.merra_precip_month as r using (merra_id, year, month)
    inner join core.ltpp_place as p using (merra_id)
),

station_months as (
    select state_code, shrp_id, year, month, mean_mon_temp_avg, freeze_index_month, freeze_thaw_month, total_mon_precip
    from ltpp.clm_vws_temp_month
    full join ltpp.clm_vws_precip_month using (state_code, shrp_id, year, month)
),

stations as (
    select section_id, year, month, mean_mon_temp_avg, freeze_index_month, freeze_thaw_month, total_mon_precip
    from core.ltpp_station
    inner join station_months using (state_code, shrp_id)
)

select
    section_id,
    year as year,
    month as month,
    coalesce(temp_avg, mean_mon_temp_avg) as temperature_c,
    coalesce(precipitation, total_mon_precip) as precipitation_mm,
    coalesce(freeze_index, freeze_index_month) as freeze_index,
    coalesce(freeze_thaw, freeze_thaw_month) as freeze_thaw_days
from merra
full join stations using (section_id, year, month)
