-- One row per section that has no remaining life, with the reason.
--
--   reason: Why the section is not counted
with states as (
    select
        section_id,
        bool_or(in_outlook) as in_outlook,
        bool_or(year(survey_date) > last_life_year) as surveyed_later,
        min(reason) as reason
    from results.outlook_curve
    where until_year is null and poor_edge is not null
    group by section_id
)

select
    section_id,
    case
        when n.left_out_reason is not null then n.left_out_reason
        when states.section_id is null then 'no survey of a measure that has limits on its surface'
        when not states.in_outlook then 'last surveyed too long before the base year'
        when states.surveyed_later then 'surveyed after the base year'
        else coalesce(states.reason, 'no forecast')
    end as reason,
    n.lane_km
from results.network as n
anti join results.remaining_life using (section_id)
left join states using (section_id)
