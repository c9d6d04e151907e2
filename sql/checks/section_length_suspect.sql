-- Sections whose cracking disagrees with FHWA's own figure at their length.
-- Most are longer than the standard 152.4 m. Their cracking follows FHWA's, but lane-kilometres use length_m until
-- SECTION_GENERAL_EXP is loaded.
select
    section_id,
    coalesce(section_length, 152.4) as length_m,
    sum(100 * wp_length_cracked / survey_width) / nullif(sum(hpms16_cracking_percent_ac), 0) as implied_length_m,
    count(*) as surveys
from ltpp.mon_dis_ac_rev
inner join ltpp.mon_dis_ac_crack_index using (state_code, shrp_id, survey_date)
inner join core.ltpp_section using (state_code, shrp_id)
left join ltpp.section_general_exp using (state_code, shrp_id)
where survey_width > 0 and abs(100 * wp_length_cracked / (length_m * survey_width) - hpms16_cracking_percent_ac) > 1
group by section_id, length_m
