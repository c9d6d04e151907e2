-- One row per run and remark: what to know when reading the run's figures.
select distinct run_id, note
from results.finding
where topic = 'note'
order by run_id, note
