-- One row per piece of work, recorded or inferred. Most work is not a new surface: see work_class.
-- LTPP's work can fall years into a construction number.
select section_id, construction_no, treatment_date, work_code, work, work_class, thickness_mm, inferred
from core.ltpp_treatment
union all by name
select section_id, construction_no, treatment_date, work, work_class, thickness_mm, inferred
from core.agency_treatment
