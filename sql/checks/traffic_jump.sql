-- Axle loads that change tenfold from one year to the next.
-- The first and last year on record are left out, as they often cover only part of a year.
with years as (
    select
        section_id,
        year,
        esal,
        lag(esal) over by_year as previous_esal,
        lag(year, 2) over by_year = year - 2 and lead(year) over by_year is not null as inside
    from core.traffic_year
    where esal > 0
    window by_year as (partition by section_id order by year)
)

select section_id, year, previous_esal, esal
from years
where inside and greatest(esal / previous_esal, previous_esal / esal) >= 10
