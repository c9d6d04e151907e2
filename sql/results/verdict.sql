-- The outlook's rows of results.chance, and beside them the federal rule as measure 'overall'. Good needs all of the
-- surface's measures Good, Poor needs two Poor, and a missing measure gives no overall rating. Its probabilities treat
-- the measures as independent. A forecast is for its own year, but a reading is not, so readings count together only
-- if they are from one year or two in a row.
--
--   measure: The measure, or overall
--   last_date: Date of the survey or work that it starts from; for overall, the latest of them
with by_measure as (
    select * exclude (actual, good_edge, poor_edge, sign), origin_date as last_date
    from results.chance
    where validation in ('forecast', 'latest')
),

federal as (
    select *, case when basis = 'forecast' then year else year(origin_date) end as known_in
    from by_measure
    where
        measures_needed is not null
        and surface_type in (select surface_type from results.rated_measure where measure = 'overall')
),

overall as (
    select
        validation,
        section_id,
        'overall' as measure,
        year,
        surface_type,
        case
            when count(*) filter (where rating = 'Poor') >= 2 then 'Poor'
            when bool_and(rating = 'Good') then 'Good'
            else 'Fair'
        end as rating,
        round(product(probability_good), 12) as probability_good,
        -- Half of the squared sum less the squares adds up every pair. Three at once is in all three pairs.
        round(least(greatest(
            (pow(sum(probability_poor), 2) - sum(pow(probability_poor, 2))) / 2
            - case when count(*) = 3 then 2 * product(probability_poor) else 0 end, 0
        ), 1), 12) as probability_poor,
        case
            when bool_and(basis = 'measured') then 'measured'
            when bool_or(basis = 'forecast') then 'forecast'
            when bool_or(after_work) then 'usual after work'
            else 'carried'
        end as basis,
        min(origin_date) as origin_date,
        max(origin_date) as last_date,
        bool_or(after_work) as after_work,
        bool_and(monitored) as monitored,
        bool_or(extrapolated) as extrapolated,
        bool_and(in_outlook) as in_outlook
    from federal
    group by validation, section_id, year, surface_type
    having count(*) = max(measures_needed) and max(known_in) - min(known_in) <= 1
)

select * exclude (measures_needed)
from by_measure
where getvariable('measure')::varchar is distinct from 'overall'
union all by name
select * from overall
