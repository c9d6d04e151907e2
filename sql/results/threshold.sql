-- One row per measure that has a Poor limit and type of surface that has the measure. Replace limits on every surface
-- with `set variable poor = map {'iri': 3.0}` and likewise good, in metric units; keep one measure with
-- `set variable measure = 'iri'`. The federal rule rounds readings first, half up, which moves each edge out by half a
-- step. Limits of your own are taken as they are. Cracking has no limits on concrete of unknown kind.
--
--   good [measure]: Limit between Good and Fair
--   poor [measure]: Limit between Fair and Poor
--   good_edge [measure]: A reading better than this is Good
--   poor_edge [measure]: A reading worse than this is Poor
--   sign: 1 where more is worse, else -1
--   in_overall: Whether the measure is part of the federal overall rating
with measures as (
    select
        *,
        (getvariable('good')::map (varchar, double))[measure] as own_good,
        (getvariable('poor')::map (varchar, double))[measure] as own_poor,
        case when falls_with_wear then -1 else 1 end as sign,
        built_in and poor is not null as in_overall
    from core.measure
),

limits as (
    select
        m.measure,
        types.surface_type,
        m.own_good,
        m.own_poor,
        case when m.built_in then federal.good else m.good end as good,
        case when m.built_in then federal.poor else m.poor end as poor,
        coalesce(federal.rating_step, 0) / 2 as rounding,
        m.sign,
        m.in_overall,
        federal.measures_needed
    from measures as m
    cross join (select distinct surface_type from core.federal_limit) as types
    left join core.federal_limit as federal
        on m.built_in and m.measure = federal.measure and types.surface_type = federal.surface_type
    where
        coalesce(m.own_poor, m.poor) is not null
        and coalesce((m.only_on = 'asphalt') = (types.surface_type = 'asphalt'), true)
        and case getvariable('measure')::varchar
            when 'overall' then m.in_overall
            else m.measure = coalesce(getvariable('measure')::varchar, m.measure)
        end
)

-- The 1e-9 keeps a reading that is exactly on an edge on its side, whatever units it came in.
select
    measure,
    coalesce(own_good, limits.good) as good,
    coalesce(own_poor, limits.poor) as poor,
    coalesce(own_good, limits.good - rounding) - sign * 1e-9 as good_edge,
    coalesce(own_poor + sign * 1e-9, limits.poor + rounding + case when rounding > 0 then -1 else sign end * 1e-9)
        as poor_edge,
    sign,
    surface_type,
    in_overall,
    measures_needed
from limits
