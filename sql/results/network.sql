-- One row per section that ratings, shares and remaining life answer for, with its weight. A section with unknown
-- lanes counts as one lane, and one of unknown length as the mean length. To pick and group sections, name a table of
-- section_id and group_name: `set variable groups = 'mine'`. To weight by area: `set variable weight = 'area'`.
--
--   group_name: The section's group, where sections are grouped
--   lane_km [km]: Lane length; null where no section has a length
--   area_m2 [m2]: Paved area; where that is unknown, lane length times 3.66 m
--   weight: What the section counts for in a share
--   left_out_reason: Why the records keep it out of every answer, if they do
with sections as (
    select
        section_id,
        coalesce(length_m, round(avg(length_m) over (), 3)) * coalesce(lanes, 1) as lane_m,
        lanes,
        area_m2,
        left_out_reason
    from results.section
    cross join results.outlook
    where run_id in (select run_id from results.outlook_run)
),

ungrouped as (  -- noqa: ST03
    select section_id, null as group_name from sections
),

picked as (
    select section_id, min(group_name::varchar) as group_name
    from query_table(coalesce(getvariable('groups')::varchar, 'ungrouped'))
    group by section_id
)

select
    section_id,
    picked.group_name,
    lane_m / 1000 as lane_km,
    coalesce(sections.area_m2, 3.66 * lane_m) as area_m2,
    case
        when getvariable('weight')::varchar = 'area' then coalesce(sections.area_m2, 3.66 * lane_m)
        else coalesce(lane_m, lanes, 1)
    end as weight,
    left_out_reason
from sections
inner join picked using (section_id)
