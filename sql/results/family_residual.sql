-- One row per held-out prediction that has an outcome: its error, with the family and age of the road on that day.
-- Filter on run_id. The limits between families are those of mart.family_limit.
--
--   error [measure]: Prediction less outcome
--   age_years [years]: Whole years since the road was last treated
--   has_family: Whether the row names a section that the warehouse has
with tested as (
    select
        run_id, target, model, validation, section_id, coalesce(target_date, origin_date) as day,
        value - actual as error
    from results.prediction
    where actual is not null
)

select
    run_id, target, model, validation, tested.section_id, error,
    functional_class, pavement_type, traffic_level, climate_zone, treatment_class,
    case when day >= treated_date then floor((day - treated_date) / 365.25 + 0.5) end as age_years,
    family.section_id is not null as has_family
from tested
asof left join mart.family as family
    on
        tested.section_id = family.section_id
        and coalesce(day, date '9999-01-01') >= coalesce(from_date, date '0001-01-01')
