-- One row per row of results.share and reason: the length that it leaves out.
--
--   sections: Sections left out for that reason
--   lane_km [km]: Their lane length
--   area_m2 [m2]: Their area
select
    measure,
    year,
    reason,
    count(*) as sections,
    sum(lane_km::decimal(18, 9))::double as lane_km,
    sum(area_m2::decimal(18, 4))::double as area_m2,
    group_name
from results.left_out
group by measure, year, reason, group_name
