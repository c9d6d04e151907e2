-- One row per LTPP distress survey of an asphalt surface, severities added up, for the whole section.
-- Most sections are 152.4 m long and some twice that: divide by survey_length_m to compare them.
-- Surveys are noisy: with no work in between, cracking often falls, mostly because raters move longitudinal
-- cracks to fatigue cracking. Such falls are flagged and kept.
--
--   survey_date: Date of the survey
--   construction_no: The period: starts at 1 and rises with each piece of work
--   fatigue_cracking_m2 [m2]: Fatigue cracking
--   severe_fatigue_cracking_m2 [m2]: Fatigue cracking of moderate or high severity
--   block_cracking_m2 [m2]: Block cracking
--   wheel_path_longitudinal_m [m]: Longitudinal cracking in the wheel paths, sealed length included
--   other_longitudinal_m [m]: Longitudinal cracking outside the wheel paths, sealed length included
--   transverse_cracking_m [m]: Transverse cracking, sealed length included
--   severe_transverse_cracking_m [m]: Transverse cracking of moderate or high severity
--   patching_m2 [m2]: Patches
--   ravelling_m2 [m2]: Ravelling
--   bleeding_m2 [m2]: Bleeding
--   survey_width_m [m]: Width surveyed
--   fatigue_fell: Whether fatigue cracking is below that of the period's previous survey
--   longitudinal_fell: Whether wheel-path longitudinal cracking is below that of the period's previous survey
select
    s.section_id,
    d.survey_date as survey_date,
    d.construction_no as construction_no,
    coalesce(d.gator_crack_a, list_sum([d.gator_crack_a_l, d.gator_crack_a_m, d.gator_crack_a_h]))
        as fatigue_cracking_m2,
    list_sum([d.gator_crack_a_m, d.gator_crack_a_h]) as severe_fatigue_cracking_m2,
    coalesce(d.blk_crack_a, list_sum([d.blk_crack_a_l, d.blk_crack_a_m, d.blk_crack_a_h])) as block_cracking_m2,
    coalesce(d.long_crack_wp_l, list_sum([d.long_crack_wp_l_l, d.long_crack_wp_l_m, d.long_crack_wp_l_h]))
        as wheel_path_longitudinal_m,
    coalesce(d.long_crack_nwp_l, list_sum([d.long_crack_nwp_l_l, d.long_crack_nwp_l_m, d.long_crack_nwp_l_h]))
        as other_longitudinal_m,
    coalesce(d.trans_crack_l, list_sum([d.trans_crack_l_l, d.trans_crack_l_m, d.trans_crack_l_h]))
        as transverse_cracking_m,
    list_sum([d.trans_crack_l_m, d.trans_crack_l_h]) as severe_transverse_cracking_m,
    coalesce(d.patch_a, list_sum([d.patch_a_l, d.patch_a_m, d.patch_a_h])) as patching_m2,
    d.raveling as ravelling_m2,
    d.bleeding as bleeding_m2,
    d.survey_width as survey_width_m,
    coalesce(fatigue_cracking_m2 < lag(fatigue_cracking_m2) over period, false) as fatigue_fell,
    coalesce(wheel_path_longitudinal_m < lag(wheel_path_longitudinal_m) over period, false) as longitudinal_fell,
    lengths.survey_length_m
from ltpp.mon_dis_ac_rev as d
inner join core.ltpp_section as s using (state_code, shrp_id)
inner join core.ltpp_cracking as lengths using (section_id, survey_date)
window period as (partition by s.section_id, d.construction_no order by d.survey_date)
