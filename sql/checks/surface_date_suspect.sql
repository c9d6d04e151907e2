-- LTPP surveys filed under a period, but dated before the overlay that the period's layers include.
-- Either the overlay's date is wrong, or one period holds two overlays. Such a survey has the later structure.
select section_id, construction_no, survey_date, measure, max(treatment_date) as overlay_date
from core.ltpp_survey
inner join core.ltpp_treatment using (section_id, construction_no)
where work_class in ('rebuild', 'overlay') and survey_date < treatment_date and construction_no > 1
group by section_id, construction_no, survey_date, measure
