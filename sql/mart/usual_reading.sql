-- One row per measure, surface and class of work: what the first survey within two years of such work usually reads.
-- A new surface has a usual reading. A skin leaves a usual share of the wear that was there, because a seal does not
-- smooth a rough road. Ten records of the warehouse's own go before the figures from LTPP. Roads are picked for work
-- on readings that were high partly by chance, so none of this measures what work causes.
--
--   surface: Surface after the work
--   work_class: rebuild, overlay or skin
--   records: The warehouse's own records behind the figures; null where they are LTPP's
--   best [measure]: Reading of a road with no wear
--   reading [measure]: After a new surface, the readings at the 10th, 50th and 90th percentile
--   share_left: After a skin, the share of the earlier wear that is left, at those percentiles
with from_ltpp (measure, surface, new_surface, percentiles) as (
    -- This view's own results on a sample of 2,119 LTPP sections. That has no distress survey after a new concrete
    -- surface, which is taken to be free of cracks and faults.
    values
    ('iri', 'asphalt', true, [0.55, 0.83, 1.25]), ('iri', 'asphalt', false, [0.83, 1, 1.23]),
    ('rutting', 'asphalt', true, [1, 1.5, 4]), ('rutting', 'asphalt', false, [0.58, 1, 1.5]),
    ('cracking', 'asphalt', true, [0, 0, 0]), ('cracking', 'asphalt', false, [0, 0.15, 1.3]),
    ('iri', 'concrete', true, [0.86, 1.03, 1.54]), ('iri', 'concrete', false, [0.36, 0.79, 1.08]),
    ('cracking', 'concrete', true, [0, 0, 0]), ('cracking', 'concrete', false, [0.49, 1, 1.32]),
    ('faulting', 'concrete', true, [0, 0, 0]), ('faulting', 'concrete', false, [0, 0.1, 1.95])
),

measures as (
    select measure, built_in, case when falls_with_wear then maximum else greatest(minimum, 0) end as best
    from core.measure
),

outcomes as (
    select
        measure,
        case when type_after_work = 'asphalt' then 'asphalt' else 'concrete' end as surface,
        work_class,
        case
            when work_class != 'skin' then next_value
            -- Over more than three years, wear would hide what the skin did.
            when work_date - survey_date <= 1096 then (next_value - best) / nullif(value - best, 0)
        end as outcome
    from mart.survey_step
    inner join measures using (measure)
    where work_class in ('rebuild', 'overlay', 'skin') and next_date - work_date <= 730
),

own as (
    select
        measure,
        surface,
        work_class,
        count(outcome) as records,
        quantile_cont(outcome, [0.1, 0.5, 0.9]) as percentiles
    from outcomes
    group by measure, surface, work_class
    having count(outcome) >= 10
),

-- A rebuild with too few records goes by overlays, and a skin about which nothing is known changes nothing.
candidates as (
    select *, 1 as preference from own
    union all by name
    select * replace ('rebuild' as work_class), 2 as preference from own where work_class = 'overlay'
    union all by name
    select
        measure,
        surface,
        unnest(case when new_surface then ['rebuild', 'overlay'] else ['skin'] end) as work_class,
        percentiles::double[] as percentiles,
        3 as preference
    from from_ltpp
    where measure in (select measure from measures where built_in)
    union all by name
    select
        measure,
        unnest(['asphalt', 'concrete']) as surface,
        'skin' as work_class,
        [1, 1, 1]::double[] as percentiles,
        4 as preference
    from measures
)

select
    measure,
    surface,
    work_class,
    records,
    best,
    case when work_class != 'skin' then percentiles end as reading,
    case when work_class = 'skin' then percentiles end as share_left
from candidates
inner join measures using (measure)
qualify preference = min(preference) over (partition by measure, surface, work_class)
