-- One row per measure, section and driver: the SHAP contributions behind its current forecast. They add up to the
-- forecast less the value that it starts from, and describe the model, not causes. The outlook stores them for its
-- 2,000 worst sections, and `pavecast explain` adds any other until the records or the models change.
with current_runs as (
    select run.run_id, run.kind, run.started_at
    from results.run as run
    inner join results.outlook_run as stored
        on
            run.target = stored.measure
            and run.record_hash = stored.stored_record_hash
            and run.model_hash = stored.stored_model_hash
    cross join results.outlook
)

select section_id, measure, years, label, contribution, feature, feature_value, run_id
from results.driver
inner join current_runs using (run_id)
qualify started_at = max(started_at) over (partition by measure, section_id)
