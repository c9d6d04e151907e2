-- One row per LTPP distress survey of a concrete surface, for the whole section. Cracking and faulting are in
-- core.survey.
--
--   survey_date: Date of the survey
--   construction_no: The period: starts at 1 and rises with each piece of work
--   slab_cracks: Transverse cracks in the slabs of jointed concrete
--   joint_spalling_m [m]: Spalling of transverse joints
--   punchouts: Punchouts in continuously reinforced concrete
with surveys as (
    select state_code, shrp_id, survey_date, construction_no, trans_crack_no, trans_spalling_l
    from ltpp.analysis_dis_jpcc
    union all by name
    select state_code, shrp_id, survey_date, construction_no, punchouts_no from ltpp.analysis_dis_crcp
)

select
    s.section_id,
    survey_date as survey_date,
    max(construction_no) as construction_no,
    max(trans_crack_no) as slab_cracks,
    max(trans_spalling_l) as joint_spalling_m,
    max(punchouts_no) as punchouts
from surveys
inner join core.ltpp_section as s using (state_code, shrp_id)
group by s.section_id, survey_date
