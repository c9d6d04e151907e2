-- One row per section, year and thing recorded by milepoint: the records, carried onto the sections by overlap.
-- Numbers are means weighted by length, and texts and dates are those of the longest overlap. Where rows of one year
-- overlap each other, the later date counts there, and rows of one date share the length equally.
--
--   covered_share: Share of the section's length that the records cover, from 0 to 1
--   stands_for_section: Whether they cover half of the section, or half of one of them lies in it, as a sample does
with sections as materialized (
    select section_id, route, begin_m, end_m, length_m from core.route_section
),

-- Not materialized, so that a query for one kind of record reads no other.
records as not materialized (
    select
        kind, name, route, year, day, number, text, begin_m, end_m,
        coalesce(
            max(end_m) over (along rows between unbounded preceding and 1 preceding) > begin_m
            or lead(begin_m) over along < end_m,
            false
        ) as is_contested
    from core.route_record
    semi join sections using (route)
    where kind not in ('inventory', 'line') and begin_m < end_m
    window along as (partition by kind, route, name, year order by begin_m, end_m)
),

-- Comparing within blocks of 250 m spares comparing every pair on a route.
contested_blocks as (
    select *, unnest(range(floor(begin_m / 250)::bigint, ceil(end_m / 250)::bigint)) as block
    from records
    where is_contested
),

-- Contested rows are cut into steps at each other's limits.
cut as (
    select
        *,
        list([greatest(begin_m, 250 * block), least(end_m, 250 * (block + 1))])
            over (partition by kind, route, name, year, block) as limits_in_block
    from contested_blocks
),

steps as (
    select
        kind, name, route, year, day, number, text,
        end_m - begin_m as row_m,
        list_sort(list_filter(list_distinct(flatten(limits_in_block)), lambda m: m between begin_m and end_m))
            as cuts_m,
        unnest(cuts_m[:-2]) as step_begin_m,
        unnest(cuts_m[2:]) as step_end_m
    from cut
),

latest_steps as (
    select * exclude (cuts_m)
    from steps
    qualify day is not distinct from max(day) over (partition by kind, route, name, year, step_begin_m)
),

pieces as (
    select kind, name, route, year, day, number, text, begin_m, end_m, end_m - begin_m as row_m, 1 as weight
    from records
    where not is_contested
    union all
    select
        kind, name, route, year, day, number, text, step_begin_m, step_end_m, row_m,
        1 / count(*) over (partition by kind, route, name, year, step_begin_m)
    from latest_steps
),

section_blocks as (
    select *, unnest(range(floor(begin_m / 250)::bigint, ceil(end_m / 250)::bigint)) as block from sections
),

piece_blocks as (
    select *, unnest(range(floor(begin_m / 250)::bigint, ceil(end_m / 250)::bigint)) as block from pieces
),

shared as (
    select
        s.section_id, s.length_m, kind, name, year, day, number, text, row_m,
        weight * (least(s.end_m, p.end_m) - greatest(s.begin_m, p.begin_m)) as overlap_m
    from piece_blocks as p
    inner join section_blocks as s using (route, block)
    -- A pair counts in the first block that it shares.
    where p.begin_m < s.end_m and s.begin_m < p.end_m and block = floor(greatest(s.begin_m, p.begin_m) / 250)
),

alike as (
    select
        section_id, length_m, kind, name, year, day, text,
        round(sum(overlap_m), 6) as covered_m,
        sum(overlap_m * number) as total,
        sum(case when number is null then 0 else overlap_m end) as counted_m,
        max(overlap_m / row_m) as share_of_row
    from shared
    group by section_id, length_m, kind, name, year, day, text
)

select
    section_id,
    kind,
    name,
    year,
    -- The fraction only breaks ties, in favour of the later date.
    arg_max(day, covered_m + epoch(day) * 1e-16) as day,
    round(sum(total) / sum(counted_m), 9) as number,
    arg_max(text, (covered_m, text)) filter (where text is not null) as text,
    least(round(sum(covered_m) / length_m, 6), 1) as covered_share,
    covered_share >= 0.5 or round(max(share_of_row), 6) >= 0.5 as stands_for_section
from alike
group by section_id, length_m, kind, name, year
