-- Rows by milepoint that reach no section.
-- They are kept but never used. Look for routes that are spelt differently between files, and limits in another unit.
select
    null::varchar as section_id,
    route,
    begin_m,
    end_m,
    year,
    kind,
    name,
    case when begin_m = end_m then 'has no length' else 'lies on no section' end as reason
from (
    select * from core.route_record where begin_m = end_m and kind != 'section'
    union all
    -- Surveys and the inventory make the sections, so they always lie on one.
    select r.*
    from core.route_record as r
    anti join core.route_section as s on r.route = s.route and r.begin_m < s.end_m and s.begin_m < r.end_m
    where r.kind in ('work', 'traffic', 'attribute', 'line') and r.begin_m < r.end_m
)
