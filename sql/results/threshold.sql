-- One row per measure that has a Poor limit. Replace limits with `set variable poor = map {'iri': 3.0}` and
-- likewise good, in metric units; keep one measure with `set variable measure = 'iri'`. The federal rule
-- rounds readings first, which moves each edge out by half a step. Limits of your own are taken as they are.
--
--   good [measure]: Limit between Good and Fair
--   poor [measure]: Limit between Fair and Poor
--   good_edge [measure]: A reading better than this is Good
--   poor_edge [measure]: A reading worse than this is Poor
--   sign: 1 where more is worse, else -1
with limits as (
    select
        measure,
        good,
        poor,
        (getvariable('good')::map (varchar, double))[measure] as own_good,
        (getvariable('poor')::map (varchar, double))[measure] as own_poor,
        coalesce(rating_step, 0) / 2 as rounding,
        if(falls_with_wear, -1, 1) as sign
    from core.measure
    where measure = coalesce(getvariable('measure')::varchar, measure)
)

select
    measure,
    coalesce(own_good, limits.good) as good,
    coalesce(own_poor, limits.poor) as poor,
    coalesce(own_good, limits.good - sign * rounding) as good_edge,
    coalesce(own_poor, limits.poor + sign * rounding) as poor_edge,
    sign
from limits
where coalesce(own_poor, limits.poor) is not null
