-- One row per section and year: traffic in the test lane.
-- LTPP repeats a year's load under every construction number of an experiment assignment, so each assignment
-- counts once. Rows of an unknown construction number count only where the year has no others. Trucks per
-- day are a rate and are never added. An SPS section with no traffic of its own takes its project's.
--
--   year: Calendar year
--   esal [ESAL]: Equivalent single axle loads in the year
--   trucks_per_day [trucks/day]: Trucks on an average day
--   period_known: False where all of the year's rows name construction numbers that EXPERIMENT_SECTION lacks
with per_assignment as (
    select
        state_code,
        shrp_id,
        t.year,
        e.construction_no is not null as known,
        e.assign_date,
        max(t.annual_esal_trend) as esal,
        max(t.aadtt_all_trucks_trend) as trucks_per_day
    from ltpp.trf_trend as t
    left join ltpp.experiment_section as e using (state_code, shrp_id, construction_no)
    group by all
),

per_year as (
    select
        state_code,
        shrp_id,
        year,
        coalesce(sum(esal) filter (where known), max(esal)) as esal,
        max(trucks_per_day) as trucks_per_day,
        bool_or(known) as period_known
    from per_assignment
    group by state_code, shrp_id, year
),

filed as (
    select s.section_id, s.state_code, coalesce(own.shrp_id, s.project_shrp_id) as shrp_id
    from core.ltpp_section as s
    left join (select distinct state_code, shrp_id from ltpp.trf_trend) as own using (state_code, shrp_id)
)

select filed.section_id, per_year.year as year, per_year.esal, per_year.trucks_per_day, per_year.period_known
from filed
inner join per_year using (state_code, shrp_id)
union all
select section_id, year, esal, trucks_per_day, true from agency.traffic
union all
select section_id, year, max(if(name = 'esal', number, null)), max(if(name = 'esal', null, number)), true
from core.route_overlay
anti join agency.traffic using (section_id, year)
where kind = 'traffic' and stands_for_section
group by section_id, year
