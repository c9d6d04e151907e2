-- One row per LTPP section: its place, with its site. Climate cells that one SPS project straddles form a single
-- site.
-- Batches: whole, because a section's site depends on other sections.
--
--   site_id: Group of sections that share their fate; for LTPP, a climate cell with SPS projects kept whole
with recursive located as (
    select *, printf('%02d-%s', state_code, coalesce(project_shrp_id, shrp_id)) as project_id from core.ltpp_place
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
    coalesce('cell-' || cell, project_id) as site_id,
    state_code,
    shrp_id,
    project_shrp_id,
    latitude,
    longitude,
    elevation_m,
    construction_date
from located
left join project_site using (project_id)
