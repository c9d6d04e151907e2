-- One row per section and year: climate from MERRA or, where that is absent, from weather stations.
-- A year delivered only as months counts when it has all twelve.
--
--   year: Calendar year
--   temperature_c [degC]: Mean air temperature
--   precipitation_mm [mm]: Precipitation, as water
--   freeze_index [degC-days]: Degree-days below freezing
--   freeze_thaw_days [days]: Days that crossed freezing
with merra_temperature as (
    select merra_id, year, temp_avg, freeze_index, freeze_thaw from ltpp.merra_temp_year
    union all
    select merra_id, year, avg(temp_avg), sum(freeze_index), sum(freeze_thaw)
    from ltpp.merra_temp_month
    anti join ltpp.merra_temp_year using (merra_id, year)
    group by merra_id, year
    having count(temp_avg) = 12
),

merra_precipitation as (
    select merra_id, year, precipitation from ltpp.merra_precip_year
    union all
    select merra_id, year, sum(precipitation)
    from ltpp.merra_precip_month
    anti join ltpp.merra_precip_year using (merra_id, year)
    group by merra_id, year
    having count(precipitation) = 12
),

station_temperature as (
    select state_code, shrp_id, year, mean_ann_temp_avg, freeze_index_yr, freeze_thaw_yr from ltpp.clm_vws_temp_annual
    union all
    select state_code, shrp_id, year, avg(mean_mon_temp_avg), sum(freeze_index_month), sum(freeze_thaw_month)
    from ltpp.clm_vws_temp_month
    anti join ltpp.clm_vws_temp_annual using (state_code, shrp_id, year)
    group by state_code, shrp_id, year
    having count(mean_mon_temp_avg) = 12
),

station_precipitation as (
    select state_code, shrp_id, year, total_ann_precip from ltpp.clm_vws_precip_annual
    union all
    select state_code, shrp_id, year, sum(total_mon_precip)
    from ltpp.clm_vws_precip_month
    anti join ltpp.clm_vws_precip_annual using (state_code, shrp_id, year)
    group by state_code, shrp_id, year
    having count(total_mon_precip) = 12
),

station_years as (
    select state_code, shrp_id, year, mean_ann_temp_avg, freeze_index_yr, freeze_thaw_yr, total_ann_precip
    from station_temperature
    full join station_precipitation using (state_code, shrp_id, year)
),

sources as (
    select section_id, year, temp_avg, freeze_index, freeze_thaw, precipitation
    from merra_temperature
    full join merra_precipitation using (merra_id, year)
    inner join core.ltpp_place using (merra_id)
    union all by name
    select section_id, year, mean_ann_temp_avg, freeze_index_yr, freeze_thaw_yr, total_ann_precip
    from core.ltpp_station
    inner join station_years using (state_code, shrp_id)
)

select
    section_id,
    year as year,
    coalesce(max(temp_avg), max(mean_ann_temp_avg)) as temperature_c,
    coalesce(max(precipitation), max(total_ann_precip)) as precipitation_mm,
    coalesce(max(freeze_index), max(freeze_index_yr)) as freeze_index,
    coalesce(max(freeze_thaw), max(freeze_thaw_yr)) as freeze_thaw_days
from sources
group by section_id, year
