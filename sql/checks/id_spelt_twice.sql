-- Sections whose ids or routes differ only in case, punctuation or leading zeros.
-- If they are one road, its length counts twice and its history is split.
with names as (
    select distinct
        if(begin_m is null, section_id, null) as section_id,
        if(begin_m is null, section_id, route) as name
    from core.agency_section
),

-- Numbers stay apart: 1_23 is not 12_3.
bared as (
    select *, regexp_extract_all(regexp_replace(lower(name), '(^|[^\d.])0+(\d)', '\1\2', 'g'), '\pL+|[\d.]+') as parts
    from names
)

select section_id, name, min(name) over (partition by parts) as like_name
from bared
qualify name != like_name
