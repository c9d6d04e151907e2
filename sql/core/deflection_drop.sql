-- One row per drop of a falling weight, from LTPP and agency records, with its readings as measured, from the
-- plate outwards. Sensors behind the plate are left out, and of two at one offset the first counts.
-- LTPP's tests on the subgrade or base during construction are left out. A drop whose device set-up was not loaded
-- has only its first sensor, taken as the centre one, under the standard plate of 150 mm radius.
-- Batches: whole, because section_id is made here from LTPP's keys.
--
--   section_id: The section
--   survey_date: Date of the test
--   point: Test point within the section; for LTPP, position across the lane and metres along it
--   drop_id: Drop at the test point; for LTPP, device, time and drop number
--   offsets_cm [cm]: Distance from the plate's centre of each sensor that has a reading
--   deflections_micron [micron]: The readings of those sensors
--   at_edge: Whether it is LTPP's test of a joint, crack or slab edge, which deflects more than the pavement
with sensors as (
    select configuration_no, center_offset / 10 as offset_cm, min(sensor_no) as sensor_no
    from ltpp.mon_defl_dev_sensors
    where center_offset >= 0
    group by configuration_no, center_offset
),

layouts as (
    select
        configuration_no,
        list(sensor_no order by offset_cm) as sensor_nos,
        list(offset_cm order by offset_cm) as offsets
    from sensors
    group by configuration_no
),

ltpp_drops as (
    select
        printf('%02d-%s', state_code, shrp_id) as section_id,
        test_date as survey_date,
        concat_ws(' ', lane_no, point_loc) as point,
        concat_ws(' ', defl_unit_id, test_time, drop_no) as drop_id,
        drop_load * pi() * pow(coalesce(device.plate_radius, 150) / 1000, 2) as load_kn,
        place.pvmt_surf_temp as temperature_c,
        coalesce(regexp_matches(lane_no, '^([CJ][2-5]|J[78]|F[45])$'), false) as at_edge,
        coalesce(layouts.offsets, [0]) as offsets,
        list_select(
            [
                peak_defl_1, peak_defl_2, peak_defl_3, peak_defl_4, peak_defl_5,
                peak_defl_6, peak_defl_7, peak_defl_8, peak_defl_9
            ],
            coalesce(layouts.sensor_nos, [1])
        ) as peaks,
        list_count(peaks) = len(peaks) as complete
    from ltpp.mon_defl_drop_data
    left join ltpp.mon_defl_loc_info as place
        using (state_code, shrp_id, test_date, test_time, defl_unit_id, point_loc, lane_no)
    left join ltpp.mon_defl_dev_config as device using (configuration_no)
    left join layouts using (configuration_no)
    -- Subgrade, granular base, permeable base and lean concrete base.
    where left(lane_no, 1) not in ('S', 'G', 'P', 'L')
),

agency_drops as (
    select
        section_id, test_date as survey_date, point, drop_id,
        max(load_kn) as load_kn,
        max(temperature_c) as temperature_c,
        list(offset_cm) as offsets,
        list(deflection_micron) as peaks,
        list_grade_up(offsets) as outward
    from agency.deflection
    where offset_cm >= 0 and deflection_micron is not null
    group by section_id, test_date, point, drop_id
)

select
    section_id, survey_date, point, drop_id, load_kn, temperature_c,
    list_select(offsets, outward) as offsets_cm,
    list_select(peaks, outward) as deflections_micron,
    false as at_edge
from agency_drops
union all
select
    section_id, survey_date, point, drop_id, load_kn, temperature_c,
    case when complete then offsets else list_where(offsets, list_transform(peaks, lambda peak: peak is not null)) end,
    case when complete then peaks else list_filter(peaks, lambda peak: peak is not null) end,
    at_edge
from ltpp_drops
