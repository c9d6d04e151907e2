-- One row per section, LTPP's and the agency's. Class and lanes are the latest recorded.
-- A section that has only surveys is here too, as a site of its own.
--
--   source: ltpp or agency
--   functional_class: Functional class of the road
--   length_m [m]: Length; an LTPP section without a recorded one has the standard 152.4 m
--   width_m [m]: Paved width; for LTPP, that of the lane
--   area_m2 [m2]: Paved area as given, else length times width
--   lanes: Lanes that the section stands for; an LTPP section is one lane
--   monitored: Whether LTPP still studies the section; null where that is unknown
--   climate_zone: Wet or dry, and freeze or no freeze, by LTPP's limits; or the agency's own word
--   experiment: LTPP experiment under which the section entered the study, such as GPS-1 or SPS-5
--   is_control: Whether LTPP set it aside untreated, beside the treated sections of SPS-3 to 7; many got work later
with class as (
    select state_code, shrp_id, arg_max(func_class, start_date) as func_class
    from ltpp.shrp_info
    group by all
),

class_for_traffic as (
    select state_code, shrp_id, arg_max(func_class, construction_no) as func_class
    from ltpp.trf_esal_inputs_summary
    group by all
),

study as (
    select
        state_code,
        shrp_id,
        arg_max(status is null and deassign_date is null, construction_no) as monitored,
        arg_min(gps_sps || 'PS-' || experiment_no, construction_no) as experiment
    from ltpp.experiment_section
    group by all
),

-- Wet is over 508 mm (20 in) a year. Freeze is over 83 Celsius (150 Fahrenheit) degree-days a year.
zones as (
    select
        section_id,
        case avg(precipitation_mm) > 508 when true then 'wet' when false then 'dry' end
        || case avg(freeze_index) > 83 when true then ', freeze' when false then ', no freeze' end as climate_zone
    from core.climate_year
    group by section_id
)

select
    p.section_id,
    p.site_id,
    'ltpp' as source,
    p.state_code,
    p.shrp_id,
    states.state,
    p.latitude,
    p.longitude,
    p.elevation_m,
    case coalesce(class.func_class, project_class.func_class, class_for_traffic.func_class)
        when 1 then 'Rural interstate'
        when 2 then 'Rural principal arterial'
        when 6 then 'Rural minor arterial'
        when 7 then 'Rural major collector'
        when 8 then 'Rural minor collector'
        when 9 then 'Rural local'
        when 11 then 'Urban interstate'
        when 12 then 'Urban freeway'
        when 14 then 'Urban principal arterial'
        when 16 then 'Urban minor arterial'
        when 17 then 'Urban collector'
        when 19 then 'Urban local'
    end as functional_class,
    p.construction_date,
    coalesce(geometry.section_length, 152.4) as length_m,
    1::double as lanes,
    study.monitored,
    geometry.lane_width as width_m,
    length_m * width_m as area_m2,
    zones.climate_zone,
    study.experiment,
    p.project_shrp_id is not null and regexp_matches(p.shrp_id, '^.(340|430|[567]01)$') as is_control
from core.ltpp_site as p
left join zones using (section_id)
left join core.state as states using (state_code)
left join class using (state_code, shrp_id)
left join class_for_traffic using (state_code, shrp_id)
left join study using (state_code, shrp_id)
left join ltpp.section_general_exp as geometry using (state_code, shrp_id)
left join class as project_class
    on p.state_code = project_class.state_code and p.project_shrp_id = project_class.shrp_id
union all by name
select
    section_id,
    coalesce(site_id, section_id) as site_id,
    'agency' as source,
    latitude,
    longitude,
    functional_class,
    construction_date,
    length_m,
    lanes,
    width_m,
    coalesce(area_m2, length_m * width_m) as area_m2,
    route,
    district,
    begin_m,
    end_m,
    left_out_reason,
    climate_zone
from core.agency_section
