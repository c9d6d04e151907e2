-- One row per sensor of each drop of a falling weight, from LTPP and agency records, as measured.
-- An LTPP drop whose device set-up was not loaded has no load and no offsets.
--
--   section_id: The section
--   survey_date: Date of the test
--   point: Test point within the section; for LTPP, position across the lane and metres along it
--   drop_id: Drop at the test point; for LTPP, device, time and drop number
with ltpp_readings as (
    select
        printf('%02d-%s', state_code, shrp_id) as section_id,
        state_code, shrp_id, test_date, test_time, defl_unit_id, point_loc, lane_no, drop_no, drop_load,
        unnest(range(1, 10)) as sensor_no,
        unnest([
            peak_defl_1, peak_defl_2, peak_defl_3, peak_defl_4, peak_defl_5,
            peak_defl_6, peak_defl_7, peak_defl_8, peak_defl_9
        ]) as deflection_micron
    from ltpp.mon_defl_drop_data
)

select section_id, test_date as survey_date, point, drop_id, load_kn, temperature_c, offset_cm, deflection_micron
from agency.deflection
where deflection_micron is not null
union all
select
    section_id,
    test_date as survey_date,
    concat_ws(' ', lane_no, point_loc) as point,
    concat_ws(' ', defl_unit_id, test_time, drop_no) as drop_id,
    reading.drop_load * pi() * pow(device.plate_radius / 1000, 2) as load_kn,
    place.pvmt_surf_temp as temperature_c,
    sensor.center_offset / 10 as offset_cm,
    reading.deflection_micron
from ltpp_readings as reading
left join ltpp.mon_defl_loc_info as place
    using (state_code, shrp_id, test_date, test_time, defl_unit_id, point_loc, lane_no)
left join ltpp.mon_defl_dev_config as device using (configuration_no)
left join ltpp.mon_defl_dev_sensors as sensor using (configuration_no, sensor_no)
where reading.deflection_micron is not null
