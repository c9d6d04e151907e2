-- One row per section and attribute that its agency mapped under [attribute], with its latest value.
with yearly as (
    select section_id, attribute, coalesce(year, 0) as year, value, 1 as covered_share from agency.attribute
    union all
    select section_id, name, year, text, covered_share
    from core.route_overlay
    where kind = 'attribute' and stands_for_section
)

select section_id, attribute, arg_max(value, (covered_share >= 0.5, year, value)) as value
from yearly
where value is not null
group by section_id, attribute
