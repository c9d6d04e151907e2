-- Resurfacings seen in the surveys but not on record.
-- Each starts a new period. Load treatment records to replace them with the real dates.
select section_id, treatment_date
from core.treatment
where inferred
