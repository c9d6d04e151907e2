-- One row per section and year: the traffic and climate known when that year began.
-- Traffic is the mean of the three years before, and climate that of the ten years before. Where a
-- record stops, its last mean carries on. The zeros that LTPP lists before a road was built are not traffic.
--
--   esal [ESAL]: Axle loads a year
--   trucks_per_day [trucks/day]: Trucks a day
--   temperature_c [degC]: Mean temperature
--   precipitation_mm [mm]: Yearly precipitation
--   freeze_index [degC-days]: Freezing index
--   freeze_thaw_days [days]: Freeze-thaw days a year
with built as (
    select section_id, year(construction_date) as first_year from core.ltpp_place
),

records as (
    select section_id, year, esal, trucks_per_day
    from core.traffic_year as t
    anti join built on t.section_id = built.section_id and t.year < built.first_year and t.esal = 0
    union all by name
    select section_id, year, temperature_c, precipitation_mm, freeze_index, freeze_thaw_days from core.climate_year
),

years as (
    select section_id, year, max(columns(* exclude (section_id, year))) from records group by section_id, year
),

means as (
    select
        section_id,
        year,
        case when esal is null then null else avg(esal) over recent end as esal,
        case when trucks_per_day is null then null else avg(trucks_per_day) over recent end as trucks_per_day,
        case when temperature_c is null then null else avg(temperature_c) over decade end as temperature_c,
        case when precipitation_mm is null then null else avg(precipitation_mm) over decade end as precipitation_mm,
        case when freeze_index is null then null else avg(freeze_index) over decade end as freeze_index,
        case when freeze_thaw_days is null then null else avg(freeze_thaw_days) over decade end as freeze_thaw_days
    from years
    window
        recent as (partition by section_id order by year range 2 preceding),
        decade as (partition by section_id order by year range 9 preceding)
)

select
    section_id,
    year + 1 as year,
    round(last_value(esal ignore nulls) over so_far, 2) as esal,
    round(last_value(trucks_per_day ignore nulls) over so_far, 2) as trucks_per_day,
    round(last_value(temperature_c ignore nulls) over so_far, 4) as temperature_c,
    round(last_value(precipitation_mm ignore nulls) over so_far, 4) as precipitation_mm,
    round(last_value(freeze_index ignore nulls) over so_far, 4) as freeze_index,
    round(last_value(freeze_thaw_days ignore nulls) over so_far, 4) as freeze_thaw_days
from means
window so_far as (partition by section_id order by year)
