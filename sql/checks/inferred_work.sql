-- Work seen in the surveys or the layers but not on record.
-- Load treatment records to replace it with the real dates and kinds.
select section_id, treatment_date
from core.treatment
where inferred
