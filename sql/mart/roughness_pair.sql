-- One row per pair of roughness surveys of an asphalt section, 106 to 2,651 days apart with no work between
-- them: the later IRI, and inputs known on the earlier day. Distress is from the latest distress survey
-- of the period; traffic and climate are those of the latest finished year. A section's pairs share
-- surveys, so they are not independent rows. The last three columns are the roughness study's selection.
--
--   origin_date: Date of the earlier survey
--   target_date: Date of the later survey
--   iri [m/km]: Roughness at the later survey
--   initial_iri [m/km]: Roughness at the earlier survey
--   duration_days [days]: Time between the surveys
--   cumulative_esal [ESAL]: Load from the earlier survey to the later, at the latest finished year's rate
--   distress_date: Date of the distress survey, if there is one
--   fatigue_low_m2 [m2]: Fatigue cracking, low severity
--   fatigue_moderate_m2 [m2]: Fatigue cracking, moderate severity
--   fatigue_high_m2 [m2]: Fatigue cracking, high severity
--   wheel_path_longitudinal_low_m [m]: Longitudinal cracking in the wheel paths, low severity
--   wheel_path_longitudinal_moderate_m [m]: Longitudinal cracking in the wheel paths, moderate severity
--   wheel_path_longitudinal_high_m [m]: Longitudinal cracking in the wheel paths, high severity
--   other_longitudinal_low_m [m]: Longitudinal cracking outside the wheel paths, low severity
--   other_longitudinal_moderate_m [m]: Longitudinal cracking outside the wheel paths, moderate severity
--   other_longitudinal_high_m [m]: Longitudinal cracking outside the wheel paths, high severity
--   sealed_other_longitudinal_low_m [m]: Sealed length of that cracking, low severity
--   sealed_other_longitudinal_moderate_m [m]: Sealed length of that cracking, moderate severity
--   transverse_low_count: Number of transverse cracks, low severity
--   transverse_moderate_count: Number of transverse cracks, moderate severity
--   transverse_high_count: Number of transverse cracks, high severity
--   transverse_low_m [m]: Transverse cracking, low severity
--   transverse_moderate_m [m]: Transverse cracking, moderate severity
--   transverse_high_m [m]: Transverse cracking, high severity
--   sealed_transverse_low_m [m]: Sealed transverse cracking, low severity
--   sealed_transverse_moderate_m [m]: Sealed transverse cracking, moderate severity
--   sealed_transverse_high_m [m]: Sealed transverse cracking, high severity
--   bleeding_m2 [m2]: Bleeding
--   ravelling_m2 [m2]: Ravelling
--   pumping_count: Number of places that pump water or fines
--   pumping_m [m]: Length affected by pumping
--   survey_width_m [m]: Width surveyed
--   wheel_path_cracked_m [m]: Cracked length of both wheel paths
--   long_transverse_m [m]: Transverse cracks longer than 1.83 m
--   is_in_states: Whether it lies in one of the 50 states; null for an agency's section
--   is_intercity: Whether its functional class is rural; null where the class says neither rural nor urban
with surveys as (
    select s.section_id, s.survey_date as origin_date, s.value, s.construction_no, p.structural_number, p.is_flexible
    from core.survey as s
    inner join core.period as p using (section_id, construction_no)
    where s.measure = 'iri' and p.surface = 'asphalt'
),

distress as (
    select
        s.section_id,
        d.construction_no,
        d.survey_date as distress_date,
        d.gator_crack_a_l as fatigue_low_m2,
        d.gator_crack_a_m as fatigue_moderate_m2,
        d.gator_crack_a_h as fatigue_high_m2,
        d.long_crack_wp_l_l as wheel_path_longitudinal_low_m,
        d.long_crack_wp_l_m as wheel_path_longitudinal_moderate_m,
        d.long_crack_wp_l_h as wheel_path_longitudinal_high_m,
        d.long_crack_nwp_l_l as other_longitudinal_low_m,
        d.long_crack_nwp_l_m as other_longitudinal_moderate_m,
        d.long_crack_nwp_l_h as other_longitudinal_high_m,
        d.long_crack_nwp_seal_l_l as sealed_other_longitudinal_low_m,
        d.long_crack_nwp_seal_l_m as sealed_other_longitudinal_moderate_m,
        d.trans_crack_no_l as transverse_low_count,
        d.trans_crack_no_m as transverse_moderate_count,
        d.trans_crack_no_h as transverse_high_count,
        d.trans_crack_l_l as transverse_low_m,
        d.trans_crack_l_m as transverse_moderate_m,
        d.trans_crack_l_h as transverse_high_m,
        d.trans_crack_seal_l_l as sealed_transverse_low_m,
        d.trans_crack_seal_l_m as sealed_transverse_moderate_m,
        d.trans_crack_seal_l_h as sealed_transverse_high_m,
        d.bleeding as bleeding_m2,
        d.raveling as ravelling_m2,
        d.pumping_no as pumping_count,
        d.pumping_l as pumping_m,
        d.survey_width as survey_width_m,
        d.wp_length_cracked as wheel_path_cracked_m,
        d.trans_crack_l_gt183 as long_transverse_m
    from ltpp.mon_dis_ac_rev as d
    inner join core.ltpp_section as s using (state_code, shrp_id)
),

origins as (
    select
        s.*,
        distress.* exclude (section_id, construction_no),
        traffic.esal,
        climate.precipitation_mm,
        climate.temperature_c,
        climate.freeze_index,
        climate.freeze_thaw_days
    from surveys as s
    asof left join distress
        on s.section_id = distress.section_id and s.construction_no = distress.construction_no
        and s.origin_date >= distress.distress_date
    asof left join (select section_id, year, esal from core.traffic_year where esal is not null) as traffic
        on s.section_id = traffic.section_id and year(s.origin_date) > traffic.year
    asof left join core.climate_year as climate
        on s.section_id = climate.section_id and year(s.origin_date) > climate.year
)

select
    section_id,
    sections.site_id,
    pairs.origin_date,
    pairs.target_date,
    pairs.target_value as iri,
    origins.value as initial_iri,
    pairs.target_date - pairs.origin_date as duration_days,
    origins.* exclude (section_id, origin_date, value, construction_no, is_flexible),
    round(origins.esal * duration_days / 365.25, 2) as cumulative_esal,
    origins.is_flexible,
    -- 11 is the District of Columbia, and codes above 56 are Puerto Rico and Canada.
    sections.state_code <= 56 and sections.state_code != 11 as is_in_states,
    case
        when sections.functional_class ilike '%urban%' then false
        when sections.functional_class ilike '%rural%' then true
    end as is_intercity
from mart.pair as pairs
inner join origins using (section_id, origin_date)
inner join core.section as sections using (section_id)
where pairs.measure = 'iri' and duration_days between 106 and 2651
