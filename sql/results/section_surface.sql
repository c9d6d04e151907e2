-- One row per section that has been surveyed: its surface as last known, work since its surveys included.
select section_id, arg_max(surface_type, (origin_date, target)) as surface_type
from results.curve
cross join results.outlook
where until_year is null and run_id in (select run_id from results.outlook_run)
group by section_id
