-- One row: the dates that the agency's surveys span.
--
--   first_date: Date of the first survey
--   last_date: Date of the last survey
select min(survey_date) as first_date, max(survey_date) as last_date
from (select survey_date from agency.survey union all select survey_date from agency.route_survey)
