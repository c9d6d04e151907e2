-- One row per LTPP section: where it is, its climate cell and its site.
-- A section without a MERRA cell gets the cell that its coordinates fall in, on the grid of 0.5 by 0.625
-- degrees. Cells that one SPS project straddles form a single site.
--
--   site_id: Group of sections that share their fate; for LTPP, a climate cell with SPS projects kept whole
--   elevation_m [m]: Height above sea level
--   latitude [deg]: Latitude
--   longitude [deg]: Longitude
with recursive located as (
    select
        s.section_id,
        s.state_code,
        s.shrp_id,
        s.project_shrp_id,
        printf('%02d-%s', s.state_code, coalesce(s.project_shrp_id, s.shrp_id)) as project_id,
        coalesce(own.latitude, project.latitude) as latitude,
        coalesce(own.longitude, project.longitude) as longitude,
        coalesce(own.elevation, project.elevation) as elevation_m,
        coalesce(
            own_cell.merra_id,
            project_cell.merra_id,
            round((coalesce(own.latitude, project.latitude) + 90) / 0.5)::integer * 576
            + round((coalesce(own.longitude, project.longitude) + 180) / 0.625)::integer - 5759
        ) as merra_id
    from core.ltpp_section as s
    left join ltpp.section_coordinates as own using (state_code, shrp_id)
    left join ltpp.merra_grid_section as own_cell using (state_code, shrp_id)
    left join ltpp.section_coordinates as project
        on s.state_code = project.state_code and s.project_shrp_id = project.shrp_id
    left join ltpp.merra_grid_section as project_cell
        on s.state_code = project_cell.state_code and s.project_shrp_id = project_cell.shrp_id
),

project_cells as (
    select distinct project_id, merra_id from located where merra_id is not null
),

straddles as (
    select distinct a.merra_id, b.merra_id as neighbour
    from project_cells as a
    inner join project_cells as b on a.project_id = b.project_id and a.merra_id != b.merra_id
),

joined_cells as (
    select merra_id, neighbour from straddles
    union distinct
    select j.merra_id, s.neighbour
    from joined_cells as j
    inner join straddles as s on j.neighbour = s.merra_id
),

project_site as (
    select p.project_id, min(least(p.merra_id, j.neighbour)) as cell
    from project_cells as p
    left join joined_cells as j using (merra_id)
    group by p.project_id
)

select
    section_id,
    state_code,
    shrp_id,
    project_shrp_id,
    coalesce('cell-' || cell, project_id) as site_id,
    merra_id,
    latitude,
    longitude,
    elevation_m
from located
left join project_site using (project_id)
