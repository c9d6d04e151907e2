-- One row per section and attribute that its agency mapped under [attribute].
select section_id, attribute, value from agency.attribute where value is not null
