-- One row per run, scenario and project: adjoining sections that get one treatment in one year. Without milepoints,
-- each section is a project.
--
--   begin_m [m]: Where the project begins on its route
--   first_section_id: Its first section
--   sections: Sections in it
select
    run_id,
    scenario,
    project,
    year,
    treatment,
    min(route) as route,
    min(begin_m) as begin_m,
    max(end_m) as end_m,
    first(section_id order by begin_m) as first_section_id,
    count(*) as sections,
    sum(lane_km) as lane_km,
    sum(cost) as cost,
    sum(benefit) as benefit,
    bool_and(committed) as committed
from results.scenario_work
group by run_id, scenario, project, year, treatment
