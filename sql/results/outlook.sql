-- One row: the span that ratings, shares and remaining life cover. They all read it, and it fails while
-- results.freshness is out of date. Variables steer it, as in `set variable base_year = 2020`: base_date or base_year
-- (1 July), years, max_gap_years, and measured = true to do without forecasts.
--
--   base_date: Start of the outlook; by default the date of the latest survey
--   base_year: Its year
--   years [years]: Length of the outlook
--   max_gap_years [years]: Sections last surveyed longer than this before the base year are left out
--   last_carried_year: Last year to which a reading is carried unchanged, where no model forecasts it
--   measured: Whether forecasts are left aside
with surveys as (
    -- Training d0 must not move the base date of the other measures.
    select coalesce(max(survey_date) filter (where target != 'd0'), max(survey_date)) as last_date
    from results.curve
    where run_id in (select run_id from results.outlook_run)
)

select
    coalesce(getvariable('base_date')::date, make_date(getvariable('base_year')::integer, 7, 1), last_date)
        as base_date,
    year(base_date)::integer as base_year,
    least(coalesce(getvariable('years')::integer, 10), 50) as years,
    coalesce(getvariable('max_gap_years')::integer, 5) as max_gap_years,
    greatest(base_year, year(last_date))::integer as last_carried_year,
    coalesce(getvariable('measured')::boolean, false) as measured
from surveys
where
    case
        when (select bool_and(up_to_date) from results.freshness) then true
        else error('The outlook is older than the records or the models. Run `pavecast refresh`, and ask again.')
    end
