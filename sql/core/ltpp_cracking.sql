-- One row per LTPP distress survey of an asphalt surface: cracking by the federal definition, which is the cracked
-- wheel paths, each 1 m wide, as a share of the lane. FHWA's own figure is a whole number. It counts where ours
-- cannot be worked out or is more than 1 away from it. With neither, the cracked length is estimated from fatigue
-- and longitudinal cracking.
--
--   survey_date: Date of the survey
--   construction_no: The period: starts at 1 and rises with each piece of work
--   survey_length_m [m]: Length surveyed: as recorded, else as FHWA's percentages imply, else the standard 152.4 m
--   cracking [%]: Cracked share of the lane; null where the loaded columns do not tell
--   basis: What stood in for a missing column; null where nothing had to
--   flag: Why FHWA suspects it: A all measures improved with no work, B distress redefined, C unexplained trend
with standard (length_m, width_m, fatigue_band_m) as (
    -- The band is the usual width of light fatigue cracking, fitted to FHWA's figures.
    values (152.4::double, 3.7::double, 0.3::double)
),

surveys as (
    select
        s.section_id,
        survey_date,
        d.construction_no,
        geometry.section_length,
        coalesce(nullif(d.survey_width, 0), nullif(geometry.lane_width, 0)) as known_width_m,
        coalesce(known_width_m, standard.width_m) as lane_width_m,
        d.wp_length_cracked,
        fhwa.hpms16_cracking_percent_ac as fhwa_pct,
        coalesce(d.gator_crack_a, list_sum([d.gator_crack_a_l, d.gator_crack_a_m, d.gator_crack_a_h])) as fatigue_m2,
        coalesce(d.long_crack_wp_l, list_sum([d.long_crack_wp_l_l, d.long_crack_wp_l_m, d.long_crack_wp_l_h]))
            as longitudinal_m,
        coalesce(fhwa.hpms16_cracking_percent_ac_flag, d.wp_length_cracked_flag) as cracking_flag,
        coalesce(d.gator_crack_a_flag, d.long_crack_wp_l_flag) as distress_flag,
        100 * d.wp_length_cracked / (standard.length_m * nullif(d.survey_width, 0)) as standard_pct,
        -- Below 2%, rounding hides even a doubled length.
        case when standard_pct >= 2 and fhwa_pct > 0 then abs(standard_pct - fhwa_pct) > 1 end as disagrees
    from ltpp.mon_dis_ac_rev as d
    full join ltpp.mon_dis_ac_crack_index as fhwa using (state_code, shrp_id, survey_date)
    inner join core.ltpp_section as s using (state_code, shrp_id)
    left join ltpp.section_general_exp as geometry using (state_code, shrp_id)
    cross join standard
),

odd_lengths as (
    select section_id, sum(standard_pct) / sum(fhwa_pct) as times_standard
    from surveys
    where disagrees is not null
    group by section_id
    having avg(disagrees::integer) >= 0.5
),

measured as (
    select
        surveys.*,
        coalesce(nullif(section_length, 0), round(standard.length_m * times_standard), standard.length_m)
            as survey_length_m,
        2 * survey_length_m as paths_m,
        -- Fatigue cracking first runs along the wheel paths, and then widens as they fill up.
        paths_m * (1 - exp(-fatigue_m2 / standard.fatigue_band_m / paths_m)) + longitudinal_m as estimated_m,
        100 * coalesce(wp_length_cracked, case when estimated_m > paths_m then paths_m else estimated_m end)
        / (survey_length_m * lane_width_m) as own_pct
    from surveys
    left join odd_lengths using (section_id)
    cross join standard
)

select
    section_id,
    survey_date as survey_date,
    construction_no as construction_no,
    survey_length_m,
    case
        when standard_pct is not null and abs(own_pct - fhwa_pct) <= 1 then own_pct
        else coalesce(fhwa_pct, own_pct)
    end as cracking,
    case
        when fhwa_pct is not null or own_pct is null then null
        when wp_length_cracked is null then 'estimated from fatigue and longitudinal cracking'
        when known_width_m is null then 'standard lane width'
    end as basis,
    coalesce(cracking_flag, case when coalesce(fhwa_pct, wp_length_cracked) is null then distress_flag end) as flag
from measured
