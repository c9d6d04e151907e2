-- Sections whose ids or routes differ only in case, punctuation or leading zeros.
-- If they are one road, its length counts twice and its history is split.
with names as (
    select distinct
        case when begin_m is null then section_id end as section_id,
        case when begin_m is null then section_id else route end as name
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
