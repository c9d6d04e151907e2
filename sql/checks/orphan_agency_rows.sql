-- Rows of a section that the agency's list lacks.
-- Surveys still count, each such section as a site of its own. Work and traffic of a section with no surveys
-- are never used, so look for ids that are spelt differently between files.
with named (table_name, section_id) as (
    select 'agency.survey', section_id from agency.survey
    union all
    select 'agency.treatment', section_id from agency.treatment
    union all
    select 'agency.attribute', section_id from agency.attribute
    union all
    select 'agency.traffic', section_id from agency.traffic
    union all
    select 'agency.deflection', section_id from agency.deflection
    union all
    select 'agency.line', section_id from agency.line
)

select section_id, table_name, count(*) as row_count
from named
anti join agency.section using (section_id)
anti join (select name as section_id from agency.route_section) using (section_id)
anti join (select printf('%02d-%s', state_code, shrp_id) as section_id from ltpp.experiment_section) using (section_id)
group by all
