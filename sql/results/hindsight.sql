-- One row per forecast run whose model was trained on surveys later than those that the forecast starts from, as when
-- a load is taken back between training and forecasting. Removing the training run moves its row to results.finding.
--
--   trained_until: Date of the last such survey
with origins as (
    select distinct p.run_id, run.parent_run_id, p.target, p.section_id, p.origin_date
    from results.prediction as p
    inner join results.run as run using (run_id)
    where run.kind = 'forecast'
),

learned as (
    select run_id, section_id, max(target_date) as last_date
    from results.prediction
    where actual is not null and run_id in (select parent_run_id from results.run where kind = 'forecast')
    group by run_id, section_id
)

select origins.run_id, origins.target, max(learned.last_date) as trained_until
from origins
inner join learned on origins.parent_run_id = learned.run_id and origins.section_id = learned.section_id
where learned.last_date > origins.origin_date
group by origins.run_id, origins.target
union all
select run_id, target, try_cast(item as date) as trained_until
from results.finding
where topic = 'hindsight'
