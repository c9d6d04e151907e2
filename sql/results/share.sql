-- One row per measure and year of the outlook, and per group where results.network is grouped: the share of lane
-- length in each class if no work is done. A section surveyed in the year counts as measured. Any other adds its
-- probabilities, so the shares differ from a count of ratings. Counted and left out add up to the whole network.
-- The 90% ranges allow for the errors that a whole site shares, and those that the whole network does; see
-- results.shared_error. They have no width where nothing is forecast. Their ends lie 1.645 standard deviations out;
-- for another level, such as 90% on one side, `set variable range_z = 1.282`.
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
--   good_lower: Lower end of the 90% range of the share that is Good
--   good_upper: Upper end of that range
--   poor_lower: Lower end of the 90% range of the share that is Poor
--   poor_upper: Upper end of that range
with sites as (
    select section_id, site_id from results.section where run_id in (select run_id from results.outlook_run)
),

network as (
    -- Decimals add up exactly, so the parts equal the whole.
    select
        section_id, group_name, weight, lane_km::decimal(18, 9) as lane_km, area_m2::decimal(18, 4) as area_m2,
        coalesce(sites.site_id, section_id) as site_id
    from results.network
    inner join sites using (section_id)
),

whole as (
    select group_name, count(*) as sections, sum(lane_km) as lane_km, sum(area_m2) as area_m2
    from network
    group by group_name
),

-- A section's pull is how far its weighted probability p moves when its error moves by one standard deviation: the
-- normal density at the quantile p. DuckDB has no such function, and this power is within 2% of it from 5% to 95%.
rated as (
    select
        n.*,
        r.measure,
        r.year,
        r.basis,
        r.probability_good,
        r.probability_poor,
        e.site_share,
        least(e.network_share + e.drift * greatest(r.year - year(r.origin_date) - 1, 0), 1 - e.site_share)
            as common_share,
        greatest(r.probability_good * (1 - r.probability_good), 0) as good_doubt,
        n.weight * 0.3989 * pow(4 * good_doubt, 0.82) as good_pull,
        greatest(r.probability_poor * (1 - r.probability_poor), 0) as poor_doubt,
        n.weight * 0.3989 * pow(4 * poor_doubt, 0.82) as poor_pull
    from results.rating as r
    inner join network as n using (section_id)
    inner join results.shared_error as e using (measure)
    where r.in_outlook
),

by_site as (
    select
        group_name,
        measure,
        year,
        count(*) as sections,
        sum(weight) as weight,
        sum(lane_km) as lane_km,
        sum(lane_km) filter (where basis = 'measured') as lane_km_measured,
        sum(area_m2) as area_m2,
        sum(probability_good * weight) as good_weight,
        sum(case when good_doubt > 0 then weight else 0 end) as good_at_stake,
        sum(case when good_doubt > 0 then probability_good * weight else 0 end) as good_expected,
        sum(good_pull * sqrt(common_share)) as good_common_pull,
        sum(weight * weight * good_doubt - good_pull * good_pull * (site_share + common_share))
        + max(site_share) * pow(sum(good_pull), 2) as good_variance,
        sum(probability_poor * weight) as poor_weight,
        sum(case when poor_doubt > 0 then weight else 0 end) as poor_at_stake,
        sum(case when poor_doubt > 0 then probability_poor * weight else 0 end) as poor_expected,
        sum(poor_pull * sqrt(common_share)) as poor_common_pull,
        sum(weight * weight * poor_doubt - poor_pull * poor_pull * (site_share + common_share))
        + max(site_share) * pow(sum(poor_pull), 2) as poor_variance
    from rated
    group by group_name, measure, year, site_id
),

counted as (
    select
        group_name,
        measure,
        year,
        round(sum(good_weight) / nullif(sum(weight), 0), 10) as good,
        round(sum(poor_weight) / nullif(sum(weight), 0), 10) as poor,
        sum(sections)::bigint as sections,
        sum(lane_km) as lane_km,
        sum(lane_km_measured) as lane_km_measured,
        sum(area_m2) as area_m2,
        -- These three are of the sections whose class is in doubt: their part of the weight, their share in the class,
        -- and its standard deviation.
        sum(good_at_stake) / nullif(sum(weight), 0) as good_part,
        sum(good_expected) / nullif(sum(good_at_stake), 0) as good_mean,
        sqrt(sum(good_variance) + pow(sum(good_common_pull), 2)) / nullif(sum(good_at_stake), 0) as good_deviation,
        sum(poor_at_stake) / nullif(sum(weight), 0) as poor_part,
        sum(poor_expected) / nullif(sum(poor_at_stake), 0) as poor_mean,
        sqrt(sum(poor_variance) + pow(sum(poor_common_pull), 2)) / nullif(sum(poor_at_stake), 0) as poor_deviation
    from by_site
    group by group_name, measure, year
),

-- The ends lie evenly about the share on the arcsine scale, so a small share has more room above it than below.
ranged as (
    select
        *,
        coalesce(getvariable('range_z')::double, 1.645) as range_z,
        asin(sqrt(least(good_mean, 1))) as good_angle,
        good_deviation / nullif(sin(2 * good_angle), 0) as good_turn,
        list_transform([-range_z, range_z], lambda z: coalesce(
            good_part * (pow(sin(least(greatest(good_angle + z * good_turn, 0), pi() / 2)), 2) - good_mean), 0
        )) as good_reach,
        asin(sqrt(least(poor_mean, 1))) as poor_angle,
        poor_deviation / nullif(sin(2 * poor_angle), 0) as poor_turn,
        list_transform([-range_z, range_z], lambda z: coalesce(
            poor_part * (pow(sin(least(greatest(poor_angle + z * poor_turn, 0), pi() / 2)), 2) - poor_mean), 0
        )) as poor_reach
    from counted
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
    whole.group_name,
    case when c.good_mean > 0 then least(round(greatest(c.good + c.good_reach[1], 0), 6), c.good) else c.good end
        as good_lower,
    case when c.good_mean > 0 then greatest(round(least(c.good + c.good_reach[2], 1), 6), c.good) else c.good end
        as good_upper,
    case when c.poor_mean > 0 then least(round(greatest(c.poor + c.poor_reach[1], 0), 6), c.poor) else c.poor end
        as poor_lower,
    case when c.poor_mean > 0 then greatest(round(least(c.poor + c.poor_reach[2], 1), 6), c.poor) else c.poor end
        as poor_upper
from whole
cross join results.outlook_year as y
left join ranged as c
    on y.measure = c.measure and y.year = c.year and whole.group_name is not distinct from c.group_name
