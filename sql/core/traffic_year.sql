-- One row per section and year: traffic in the test lane.
-- LTPP's repeated loads count once, as core.ltpp_traffic describes. An SPS section with no traffic of its own
-- takes its project's.
with filed as (
    select s.section_id, s.state_code, coalesce(own.shrp_id, s.project_shrp_id) as shrp_id
    from core.ltpp_section as s
    left join (select distinct state_code, shrp_id from ltpp.trf_trend) as own using (state_code, shrp_id)
)

select filed.section_id, per_year.year as year, per_year.esal, per_year.trucks_per_day, per_year.period_known
from filed
inner join core.ltpp_traffic as per_year using (state_code, shrp_id)
union all
select section_id, year, esal, trucks_per_day, true from agency.traffic
union all
select section_id, year, max(number) filter (where name = 'esal'), max(number) filter (where name != 'esal'), true
from core.route_overlay
anti join agency.traffic using (section_id, year)
where kind = 'traffic' and stands_for_section
group by section_id, year
