-- One row per section and treatment, and one for its original surface: the family that the section belongs to
-- from that day until its next row. Sealing, patching and work off the lane are no treatment. Work within half
-- a year counts together, so a seal coat that finishes an overlay is not taken for preventive maintenance.
-- Traffic and climate are means over all years on record: a family describes a road, and is no forecast input.
-- The limits are in mart.family_limit. A class is null where its records are missing.
--
--   from_date: First day in the family; null for the original surface
--   treated_date: Day from which age counts; null where the surface is of unknown age
--   functional_class: interstate, principal arterial, minor arterial or collector; or the agency's own word
--   pavement_type: thick or thin asphalt, or concrete
--   traffic_level: low, medium, high or heavy, by twenty times the mean yearly ESAL
--   climate_zone: west (dry), east (wet), north (cold), south (hot) or central; or the agency's own word
--   treatment_class: do nothing (the original surface), preventive, light, medium or heavy
with treatments as (
    select
        section_id,
        treatment_date as from_date,
        max(construction_no) as construction_no,
        bool_or(bool_or(work_class = 'rebuild')) over job as rebuilt,
        bool_or(bool_or(work_class = 'overlay')) over job as overlaid,
        sum(sum(nullif(thickness_mm, 0)) filter (where work_class = 'overlay')) over job as laid_mm
    from core.treatment
    where work_class in ('rebuild', 'overlay', 'skin') and treatment_date is not null
    group by section_id, treatment_date
    window job as (partition by section_id order by treatment_date range interval 183 days preceding)
),

periods as (
    select
        section_id, construction_no, surface, asphalt_thickness_mm, overlay_thickness_mm, overlay_undated, is_flexible
    from core.period
),

sections as (
    select section_id, site_id, source, functional_class, construction_date from core.section
),

lives as (
    select * from treatments
    union all by name
    select section_id, min(construction_no) as construction_no
    from sections
    left join periods using (section_id)
    group by section_id
),

traffic as (
    select section_id, avg(esal) as esal, avg(trucks_per_day) as trucks_per_day
    from core.traffic_year
    group by section_id
),

climate as (
    select section_id, avg(temperature_c) as temperature_c, avg(precipitation_mm) as precipitation_mm
    from core.climate_year
    group by section_id
),

described as (
    select
        *,
        20 * coalesce(traffic.esal, 365 * esal_per_truck * coalesce(traffic.trucks_per_day, own_trucks)) as load_esal
    from lives
    inner join sections using (section_id)
    left join periods using (section_id, construction_no)
    left join traffic using (section_id)
    left join climate using (section_id)
    left join (select section_id, climate_zone as own_zone, trucks_per_day as own_trucks from core.agency_section)
        as own using (section_id)
    cross join mart.family_limit
)

select
    section_id,
    site_id,
    construction_no,
    from_date,
    -- A section that entered LTPP with an overlay has a surface younger than its construction date.
    case
        when from_date is not null then from_date
        when coalesce(overlay_thickness_mm, 0) = 0 and overlay_undated is not true then construction_date
    end as treated_date,
    case
        when source = 'agency' then functional_class
        when functional_class like '%interstate' then 'interstate'
        when functional_class like '%principal arterial' or functional_class like '%freeway' then 'principal arterial'
        when functional_class like '%minor arterial' then 'minor arterial'
        when functional_class is not null then 'collector'
    end as functional_class,
    case
        when surface = 'concrete' then 'concrete'
        when asphalt_thickness_mm > thick_asphalt_mm then 'thick'
        when asphalt_thickness_mm is not null then 'thin'
    end as pavement_type,
    case
        when load_esal > heavy_traffic_esal then 'heavy'
        when load_esal > high_traffic_esal then 'high'
        when load_esal > medium_traffic_esal then 'medium'
        when load_esal is not null then 'low'
    end as traffic_level,
    case
        when own_zone is not null then own_zone
        when precipitation_mm < dry_mm then 'west'
        when precipitation_mm > wet_mm then 'east'
        when precipitation_mm is null or temperature_c is null then null
        when temperature_c < cold_c then 'north'
        when temperature_c > hot_c then 'south'
        else 'central'
    end as climate_zone,
    case
        when from_date is null then case when original_is_heavy then 'heavy' else 'do nothing' end
        when rebuilt or laid_mm >= heavy_overlay_mm then 'heavy'
        when laid_mm < medium_overlay_mm then 'light'
        when overlaid then 'medium'
        else 'preventive'
    end as treatment_class,
    is_flexible
from described
