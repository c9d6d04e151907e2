-- One row per section, measure and known state that the outlook draws on: its curve, if it has one, its limits, and
-- the years that it speaks for. Without a curve, a state is carried no further than the base year or the network's
-- latest survey. A curve ends 50 years after its origin. `--work` names a table of curves in the variable `work`, and
-- each takes over from its section's latest state in the year of the first treatment.
--
--   in_outlook: Whether shares count it: the section is not left out, and known_year is within max_gap_years
--   first_year: First year that it is shown for
--   last_year: Last year that it is shown for
--   with_work: Whether the curve has planned work in it, so that it can improve
with no_work as (  -- noqa: ST03
    select '' as section_id, '' as measure, 0 as from_year, [0]::float[] as knots, [0]::float[] as quantiles limit 0
),

work as not materialized (
    select * from query_table(coalesce(getvariable('work')::varchar, 'no_work'))
),

states as (
    select
        c.* exclude (run_id, target, quantiles),
        c.target as measure,
        case when o.measured then null else c.quantiles end as quantiles,
        o.base_date,
        o.base_year,
        o.years,
        o.last_carried_year,
        o.last_life_year,
        c.known_year >= o.base_year - o.max_gap_years and n.left_out_reason is null as in_outlook
    from results.curve as c
    cross join results.outlook as o
    inner join results.network as n using (section_id)
    where
        c.run_id in (select run_id from results.outlook_run)
        and (c.is_latest or c.until_year > o.base_year)
        and c.target = coalesce(nullif(getvariable('measure')::varchar, 'overall'), c.target)
),

as_stored as not materialized (
    select
        s.section_id,
        s.measure,
        s.origin_date,
        s.origin_value,
        s.survey_date,
        s.from_year,
        s.until_year,
        s.after_work,
        s.surface_type,
        s.monitored,
        s.in_outlook,
        case when s.is_latest then s.from_year else greatest(s.from_year, s.base_year) end as first_year,
        least(
            s.until_year - 1,
            case when s.in_outlook then s.base_year else s.from_year end + s.years,
            case
                when s.quantiles is not null then year(s.origin_date) + 50
                when s.in_outlook then s.last_carried_year
                else s.from_year
            end
        )::integer as last_year,
        s.knots,
        s.quantiles,
        s.horizon_years,
        s.reason,
        s.base_date,
        s.last_life_year,
        t.good_edge,
        t.poor_edge,
        t.sign,
        t.measures_needed
    from states as s
    left join results.threshold as t using (measure, surface_type)
)

select
    s.* replace (
        coalesce(w.from_year, s.until_year) as until_year, least(s.last_year, w.from_year - 1) as last_year
    ),
    false as with_work
from as_stored as s
-- Only the latest state is joined. Written as a third condition, that would compare every row with every row.
left join work as w on case when s.until_year is null then s.section_id end = w.section_id and s.measure = w.measure
union all
select
    s.* replace (
        w.from_year as from_year, w.from_year as first_year, true as after_work, w.knots as knots,
        w.quantiles as quantiles
    ),
    true as with_work
from as_stored as s
inner join work as w on s.section_id = w.section_id and s.measure = w.measure
where s.until_year is null
