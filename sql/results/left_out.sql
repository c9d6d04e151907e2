-- One row per section, measure and year that shares do not count, with the reason. An overall rating gives the
-- reason of a measure that it lacks.
--
--   reason: Why the section is not counted
with missing as (
    select n.*, y.measure, y.year
    from results.network as n
    cross join results.outlook_year as y
    anti join (select section_id, measure, year from results.rating where in_outlook) using (section_id, measure, year)
),

limits as (
    select measure, surface_type, in_overall from results.threshold
),

needs as (
    select missing.*, coalesce(limits.measure, missing.measure) as needed, s.surface_type
    from missing
    left join results.section_surface as s using (section_id)
    left join limits on missing.measure = 'overall' and limits.in_overall and s.surface_type = limits.surface_type
),

reasons as (
    select
        needs.*,
        case
            when needs.left_out_reason is not null then needs.left_out_reason
            when needs.surface_type is null then 'never surveyed'
            when limits.measure is null then needs.needed || ' is not rated on this surface'
            when c.section_id is null then needs.needed || ' not surveyed'
            when not c.in_outlook then 'last surveyed too long before the base year'
            when c.origin_value is null then c.reason
            when c.poor_edge is null then 'concrete not known to be jointed or continuously reinforced'
            when needs.year > c.last_year then coalesce(c.reason, 'beyond the reach of its forecast')
        end as reason
    from needs
    left join results.outlook_curve as c
        on
            needs.section_id = c.section_id
            and needs.needed = c.measure
            and needs.year between c.from_year and coalesce(c.until_year - 1, 9999)
    left join limits
        on needs.needed = limits.measure and coalesce(c.surface_type, needs.surface_type) = limits.surface_type
)

select
    section_id,
    measure,
    year,
    coalesce(
        -- A section that has dropped out of the surveys lacks every measure, so that reason goes first.
        first(reason order by reason not like 'last surveyed%', reason) filter (where reason is not null),
        'its measures were surveyed too far apart'
    ) as reason,
    lane_km,
    area_m2,
    group_name
from reasons
group by section_id, measure, year, lane_km, area_m2, group_name
