-- One row per section and measure with limits: the rating of its latest survey, which needs no model. Measure
-- 'overall' is the federal rule; see results.verdict. A section resurfaced since its survey is left out. Mind
-- survey_date: it can be old.
--
--   survey_date: Date of the latest survey; for overall, the latest of its measures
--   value [measure]: The reading
select section_id, measure, last_date as survey_date, value, rating, surface_type
from results.verdict
where validation = 'latest'
