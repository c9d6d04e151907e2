-- One row per study and target: its newest run.
--
--   study: Name of the study
select run.name as study, candidate.target, arg_max(run_id, run.started_at) as run_id
from results.candidate as candidate
inner join results.run as run using (run_id)
where run.kind = 'study'
group by all
