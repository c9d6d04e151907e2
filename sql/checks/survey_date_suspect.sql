-- Surveys in the future, or before construction.
-- Both allow a year: a date may be just a year, and LTPP surveyed some old roads just before rebuilding them.
select section_id, survey_date, measure, construction_date
from core.survey
inner join core.section using (section_id)
where survey_date > current_date + 366 or survey_date < construction_date - 366
