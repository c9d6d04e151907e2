-- One row: the span that ratings, shares and remaining life cover. Variables steer it, as in
-- `set variable base_year = 2020`: base_date or base_year (1 January), years, and max_gap_years.
--
--   base_date: Start of the outlook; by default the date of the latest survey
--   base_year: Its year
--   years [years]: Length of the outlook
--   max_gap_years [years]: Sections last surveyed longer than this before the base year are left out
select
    coalesce(
        getvariable('base_date')::date, make_date(getvariable('base_year')::integer, 1, 1), max(origin_date)
    ) as base_date,
    year(base_date)::integer as base_year,
    least(coalesce(getvariable('years')::integer, 10), 50) as years,
    coalesce(getvariable('max_gap_years')::integer, 5) as max_gap_years
from results.curve
where run_id in (select run_id from results.forecast_run)
