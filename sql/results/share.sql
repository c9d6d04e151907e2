-- One row per measure and year of the outlook, and per group where results.network is grouped: the share of lane
-- length in each class if no work is done. A section surveyed in the year counts as measured. Any other adds its
-- probabilities, so the shares differ from a count of ratings. Counted and left out add up to the whole network.
--
--   good: Share that is Good, 0 to 1
--   fair: Share that is Fair
--   poor: Share that is Poor
--   lane_km [km]: Lane length of the sections counted; null where no length is known
--   sections: Sections counted
--   sections_left_out: Sections not counted; results.left_out has the reasons
--   lane_km_left_out [km]: Their lane length
--   lane_km_measured [km]: The part of lane_km that was surveyed in that year
--   area_m2 [m2]: Area of the sections counted
--   area_m2_left_out [m2]: Area of the sections not counted
with network as (
    -- Decimals add up exactly, so the parts equal the whole.
    select section_id, group_name, weight, lane_km::decimal(18, 9) as lane_km, area_m2::decimal(18, 4) as area_m2
    from results.network
),

whole as (
    select group_name, count(*) as sections, sum(lane_km) as lane_km, sum(area_m2) as area_m2
    from network
    group by group_name
),

counted as (
    select
        n.group_name,
        r.measure,
        r.year,
        round(sum(r.probability_good * n.weight) / nullif(sum(n.weight), 0), 10) as good,
        round(sum(r.probability_poor * n.weight) / nullif(sum(n.weight), 0), 10) as poor,
        count(*) as sections,
        sum(n.lane_km) as lane_km,
        sum(n.lane_km) filter (where r.basis = 'measured') as lane_km_measured,
        sum(n.area_m2) as area_m2
    from results.rating as r
    inner join network as n using (section_id)
    where r.in_outlook
    group by n.group_name, r.measure, r.year
)

select
    y.measure,
    y.year,
    c.good,
    case when c.poor is not null then round(greatest(1 - coalesce(c.good, 0) - c.poor, 0), 10) end as fair,
    c.poor,
    coalesce(c.lane_km, 0 * whole.lane_km)::double as lane_km,
    coalesce(c.sections, 0) as sections,
    whole.sections - coalesce(c.sections, 0) as sections_left_out,
    (whole.lane_km - coalesce(c.lane_km, 0))::double as lane_km_left_out,
    coalesce(c.lane_km_measured, 0 * whole.lane_km)::double as lane_km_measured,
    coalesce(c.area_m2, 0 * whole.area_m2)::double as area_m2,
    (whole.area_m2 - coalesce(c.area_m2, 0))::double as area_m2_left_out,
    whole.group_name
from whole
cross join results.outlook_year as y
left join counted as c
    on y.measure = c.measure and y.year = c.year and whole.group_name is not distinct from c.group_name
