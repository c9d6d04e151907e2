-- One row per LTPP section: where it is, its climate cell and when it was built. An SPS section with no record
-- takes its project's. One without a MERRA cell gets the cell that its coordinates fall in, on the grid of 0.5 by
-- 0.625 degrees.
--
--   elevation_m [m]: Height above sea level
--   latitude [deg]: Latitude
--   longitude [deg]: Longitude
--   construction_date: Completion of the original pavement
select
    s.section_id,
    s.state_code,
    s.shrp_id,
    s.project_shrp_id,
    coalesce(
        own_cell.merra_id,
        project_cell.merra_id,
        round((coalesce(own.latitude, project.latitude) + 90) / 0.5)::integer * 576
        + round((coalesce(own.longitude, project.longitude) + 180) / 0.625)::integer - 5759
    ) as merra_id,
    coalesce(own.latitude, project.latitude) as latitude,
    coalesce(own.longitude, project.longitude) as longitude,
    coalesce(own.elevation, project.elevation) as elevation_m,
    coalesce(age.construction_date, project_age.construction_date) as construction_date
from core.ltpp_section as s
left join ltpp.section_coordinates as own using (state_code, shrp_id)
left join ltpp.merra_grid_section as own_cell using (state_code, shrp_id)
left join ltpp.project_hist_age_exp as age using (state_code, shrp_id)
left join ltpp.section_coordinates as project
    on s.state_code = project.state_code and s.project_shrp_id = project.shrp_id
left join ltpp.merra_grid_section as project_cell
    on s.state_code = project_cell.state_code and s.project_shrp_id = project_cell.shrp_id
left join ltpp.project_hist_age_exp as project_age
    on s.state_code = project_age.state_code and s.project_shrp_id = project_age.shrp_id
