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

-- Good and Poor are worked out alike, so from here each has rows of its own.
rated as (
    select
        n.*,
        r.measure,
        r.year,
        r.basis,
        e.site_share,
        coalesce(getvariable('range_z')::double, 1.645) as range_z,
        sqrt(e.network_share + e.drift * greatest(r.year - year(r.origin_date) - 1, 0)) as network_deviation,
        unnest(['good', 'poor']) as class,
        unnest([r.probability_good, r.probability_poor]) as probability
    from results.rating as r
    inner join network as n using (section_id)
    inner join results.shared_error as e using (measure)
    where r.in_outlook
),

-- The network's error shifts every section's score, which is the normal quantile of its probability. DuckDB has no
-- normal distribution, so this is Polya's: 4 p (1 - p) = exp(-2 score^2 / pi), which has p right to 0.003.
-- A section's pull is how far its weighted probability moves for each unit of score: the normal density, as a power
-- that is within 2% of it from 5% to 95%.
scored as (
    select
        *,
        greatest(probability * (1 - probability), 0) as doubt,
        weight * 0.3989 * pow(4 * doubt, 0.82) as pull,
        sign(probability - 0.5) * sqrt(abs(pi() / 2 * ln(4 * nullif(doubt, 0)))) as score,
        score - range_z * network_deviation as low_score,
        score + range_z * network_deviation as high_score,
        (1 + sign(low_score) * sqrt(1 - exp(-2 / pi() * pow(low_score, 2)))) / 2 as low_probability,
        (1 + sign(high_score) * sqrt(1 - exp(-2 / pi() * pow(high_score, 2)))) / 2 as high_probability
    from rated
),

by_site as (
    select
        group_name,
        measure,
        year,
        class,
        range_z,
        count(*) as sections,
        sum(weight) as weight,
        sum(lane_km) as lane_km,
        sum(lane_km) filter (where basis = 'measured') as lane_km_measured,
        sum(area_m2) as area_m2,
        sum(probability * weight) as in_class,
        sum(weight) filter (where doubt > 0) as at_stake,
        sum(probability * weight) filter (where doubt > 0) as expected,
        sum(low_probability * weight) as expected_low,
        sum(high_probability * weight) as expected_high,
        sum(weight * weight * doubt - pull * pull * site_share) + max(site_share) * pow(sum(pull), 2) as variance
    from scored
    group by group_name, measure, year, class, range_z, site_id
),

by_class as (
    select
        group_name,
        measure,
        year,
        class,
        range_z,
        round(sum(in_class) / nullif(sum(weight), 0), 10) as share,
        sum(sections)::bigint as sections,
        sum(lane_km) as lane_km,
        sum(lane_km_measured) as lane_km_measured,
        sum(area_m2) as area_m2,
        -- The rest are of the sections whose class is in doubt: their part of the weight, their share in the class,
        -- that share with the network's error at either end, and its standard deviation from sites and sections alone.
        sum(at_stake) / nullif(sum(weight), 0) as part,
        sum(expected) / nullif(sum(at_stake), 0) as middle,
        sum(expected_low) / nullif(sum(at_stake), 0) as low,
        sum(expected_high) / nullif(sum(at_stake), 0) as high,
        sqrt(sum(variance)) / nullif(sum(at_stake), 0) as deviation
    from by_site
    group by group_name, measure, year, class, range_z
),

-- The two kinds of error are independent, so their squares add. That is done on the arcsine scale, where a small share
-- has more room above it than below.
ranged as (
    select
        *,
        asin(sqrt(least(middle, 1))) as angle,
        range_z * deviation / nullif(sin(2 * angle), 0) as local_turn,
        angle - sqrt(pow(asin(sqrt(least(low, 1))) - angle, 2) + pow(local_turn, 2)) as low_angle,
        angle + sqrt(pow(asin(sqrt(least(high, 1))) - angle, 2) + pow(local_turn, 2)) as high_angle,
        case when local_turn is null then share
            else least(round(greatest(share + part * (pow(sin(greatest(low_angle, 0)), 2) - middle), 0), 6), share)
        end as lower,
        case when local_turn is null then share
            else greatest(round(least(share + part * (pow(sin(least(high_angle, pi() / 2)), 2) - middle), 1), 6), share)
        end as upper
    from by_class
),

counted as (
    select
        group_name,
        measure,
        year,
        max(sections) as sections,
        max(lane_km) as lane_km,
        max(lane_km_measured) as lane_km_measured,
        max(area_m2) as area_m2,
        max(share) filter (where class = 'good') as good,
        max(lower) filter (where class = 'good') as good_lower,
        max(upper) filter (where class = 'good') as good_upper,
        max(share) filter (where class = 'poor') as poor,
        max(lower) filter (where class = 'poor') as poor_lower,
        max(upper) filter (where class = 'poor') as poor_upper
    from ranged
    group by group_name, measure, year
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
    c.good_lower,
    c.good_upper,
    c.poor_lower,
    c.poor_upper
from whole
cross join results.outlook_year as y
left join counted as c
    on y.measure = c.measure and y.year = c.year and whole.group_name is not distinct from c.group_name
