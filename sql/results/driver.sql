-- One row per run, measure, section and driver: SHAP contributions to a forecast, with labels. Filter on run_id.
--
--   measure: Measure forecast
--   years [years]: How far ahead the explained forecast is
--   label: The driver, in plain words: its column's description, up to any semicolon
--   contribution [measure]: What it adds to the forecast
with labels as (
    select column_name as feature, any_value(regexp_replace(comment, ';.*| \[[^\]]*\]$', '')) as label
    from duckdb_columns()
    where schema_name = 'mart' and table_name = 'origin' and comment is not null
    group by column_name
)

select
    section_id,
    target as measure,
    max(case when feature = 'horizon_years' then feature_value end)
        over (partition by run_id, target, section_id) as years,
    case feature
        when 'horizon_years' then 'Wear of a typical road in that time'
        when 'other' then 'All other inputs, and smoothing'
        else coalesce(labels.label, feature)
    end as label,
    value as contribution,
    feature,
    feature_value,
    run_id
from results.importance
left join labels using (feature)
where validation = 'forecast'
