-- Years of climate that are impossible, or differ from their twelve months.
-- The year and its months may differ by 0.5 degrees, and by 2% plus 10 in their totals. More points to a wrong unit.
with months as (
    select
        section_id,
        year,
        avg(temperature_c) as monthly_temperature_c,
        sum(precipitation_mm) as monthly_precipitation_mm,
        sum(freeze_index) as monthly_freeze_index
    from core.climate_month
    group by section_id, year
    having count(*) = 12
)

select
    section_id, year, temperature_c, monthly_temperature_c, precipitation_mm, monthly_precipitation_mm,
    freeze_index, monthly_freeze_index, freeze_thaw_days
from core.climate_year
left join months using (section_id, year)
where
    temperature_c not between -20 and 35
    or freeze_thaw_days > 366
    or abs(temperature_c - monthly_temperature_c) > 0.5
    or abs(precipitation_mm - monthly_precipitation_mm) > 10 + 0.02 * precipitation_mm
    or abs(freeze_index - monthly_freeze_index) > 10 + 0.02 * freeze_index
