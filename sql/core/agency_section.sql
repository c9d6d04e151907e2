-- One row per section that any of the agency's sections, surveys or deflection tests name.
select section_id from agency.section
union distinct
select section_id from agency.survey
union distinct
select section_id from agency.deflection
