-- One row per measure, section and driver: the SHAP contributions behind its latest explained forecast. They add
-- up to the forecast less the latest reading, and describe the model, not causes. A forecast stores them for its
-- 2,000 worst sections, and `pavecast explain` for any other.
--
--   measure: Measure forecast
--   years [years]: How far ahead the explained forecast is
--   label: The driver, in plain words
--   contribution [measure]: What it adds to the forecast
with labels as (
    select column_name as feature, any_value(regexp_replace(comment, ' \[[^\]]*\]$', '')) as label
    from duckdb_columns()
    where schema_name = 'mart' and table_name = 'origin'
    group by column_name
),

latest as (
    select i.run_id, i.target, i.section_id, i.feature, i.feature_value, i.value
    from results.importance as i
    inner join results.run as run using (run_id)
    where i.validation = 'forecast'
    qualify run.started_at = max(run.started_at) over (partition by i.target, i.section_id)
)

select
    section_id,
    target as measure,
    max(if(feature = 'horizon_years', feature_value, null)) over (partition by target, section_id) as years,
    case feature
        when 'horizon_years' then 'Wear of a typical road in that time'
        when 'other' then 'All other inputs, and smoothing'
        else coalesce(labels.label, feature)
    end as label,
    value as contribution,
    feature,
    feature_value,
    run_id
from latest
left join labels using (feature)
