-- One row per section and measure of the outlook: the curve that a forecast reads, or why it has none.
--
--   surveyed: Whether the section has a survey of the measure
--   reason: Why a surveyed section has no curve
select
    s.section_id,
    s.site_id,
    run.measure,
    c.origin_date,
    c.origin_value,
    c.after_work,
    c.surface_type,
    c.monitored,
    c.horizon_years,
    c.knots,
    c.quantiles,
    c.section_id is not null as surveyed,
    c.reason
from results.section as s
cross join results.outlook_run as run
cross join results.outlook
left join results.curve as c on s.section_id = c.section_id and run.run_id = c.run_id and c.until_year is null
where s.run_id in (select run_id from results.outlook_run) and run.run_id != s.run_id
