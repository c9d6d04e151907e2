-- Resurfacings seen in the surveys or the layers but not on record.
-- Each renews the surface. Load treatment records to replace them with the real dates.
select section_id, treatment_date
from core.treatment
where inferred
