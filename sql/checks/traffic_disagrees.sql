-- Axle loads that the year's trucks cannot have made.
-- A truck makes up to about 10 ESAL, and a year with trucks has some load.
select section_id, year, esal, trucks_per_day
from core.traffic_year
where esal > 10 * 366 * trucks_per_day or (esal = 0 and trucks_per_day >= 10)
