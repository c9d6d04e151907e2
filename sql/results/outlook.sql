-- One row: the span that ratings, shares and remaining life cover. They all read it, and it fails while
-- results.freshness is out of date. Variables steer it, as in `set variable base_year = 2020`: base_date or base_year
-- (1 July), years, max_gap_years, and measured = true to do without forecasts.
--
--   base_date: Start of the outlook; by default the last survey of the latest year in which the network was surveyed
--   base_year: Its year
--   years [years]: Length of the outlook
--   max_gap_years [years]: Sections last surveyed longer than this before the base year are left out
--   last_carried_year: Last year to which a reading is carried unchanged, where no model forecasts it
--   measured: Whether forecasts are left aside
--   last_life_year: Sections surveyed after this year have no remaining life from the base date
with survey_years as (
    select year(survey_date) as survey_year, max(survey_date) as last_date, count(*) as sections
    from results.curve
    where run_id in (select run_id from results.outlook_run) and not after_work
    group by target, survey_year
    -- Training d0 must not move the base date of the other measures.
    qualify target != 'd0' or bool_and(target = 'd0') over ()
),

-- A year with under a tenth of the sections of a recent one holds only stray surveys.
judged as (
    select
        max(last_date) as last_date,
        10 * max(sections) >= max(max(sections)) over (order by survey_year rows 5 preceding) as is_network_survey
    from survey_years
    group by survey_year
),

surveys as (
    select max(last_date) as latest_date, max(last_date) filter (where is_network_survey) as network_date
    from judged
)

select
    coalesce(getvariable('base_date')::date, make_date(getvariable('base_year')::integer, 7, 1), network_date)
        as base_date,
    year(base_date)::integer as base_year,
    least(coalesce(getvariable('years')::integer, 10), 50) as years,
    coalesce(getvariable('max_gap_years')::integer, 5) as max_gap_years,
    greatest(base_year, year(latest_date))::integer as last_carried_year,
    coalesce(getvariable('measured')::boolean, false) as measured,
    case when base_year < year(network_date) then base_year else last_carried_year end as last_life_year
from surveys
where
    case
        when (select bool_and(up_to_date) from results.freshness) then true
        else error('The outlook is older than the records or the models. Run `pavecast refresh`, and ask again.')
    end
