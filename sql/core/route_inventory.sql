-- One row per section by milepoint, with what the agency's [section] rows say of it: for each column, the latest year
-- that covers half of the section. Lanes are a mean by length, so that lane-miles are kept, and need not be whole.
-- Where the agency gives lanes for some of its roads, the others cannot be weighed against them and are left out.
-- So is road that the latest HPMS submission no longer has, which is most often the same road under another route id.
with latest as (
    select
        section_id,
        name,
        arg_max(number, year + 10000 * (covered_share >= 0.5)::integer) as number,
        arg_max(text, year + 10000 * (covered_share >= 0.5)::integer) as text
    from core.route_overlay
    where
        kind in ('section', 'attribute')
        and (kind = 'section' or name = 'hpms_year')
        and case when name = 'left_out_reason' then covered_share >= 0.5 else stands_for_section end
    group by section_id, name
),

network as (
    select
        (select count(lanes) + count(two_way_lanes) > 0 from agency.route_section) as has_lanes,
        (select max(year) from agency.route_attribute where attribute = 'hpms_year') as submitted_year,
        (select year(max(survey_date)) from agency.route_survey) as surveyed_year
),

described as (
    select section_id, map(list(name), list(number)) as numbers, map(list(name), list(text)) as texts
    from latest
    group by section_id
)

select
    section_id,
    coalesce(texts['site_id'], s.site_id) as site_id,
    texts['surface'] as surface,
    numbers['latitude'] as latitude,
    numbers['longitude'] as longitude,
    coalesce(round(s.length_m * numbers['length_m'], 4), s.length_m) as length_m,
    coalesce(numbers['lanes'], numbers['two_way_lanes']) as lanes,
    numbers['width_m'] as width_m,
    round(s.length_m * numbers['area_m2'], 4) as area_m2,
    s.route,
    texts['district'] as district,
    texts['functional_class'] as functional_class,
    texts['climate_zone'] as climate_zone,
    texts['construction_date']::date as construction_date,
    numbers['asphalt_thickness_mm'] as asphalt_thickness_mm,
    numbers['base_thickness_mm'] as base_thickness_mm,
    numbers['structural_number'] as structural_number,
    numbers['trucks_per_day'] as trucks_per_day,
    coalesce(
        s.left_out_reason,
        texts['left_out_reason'],
        case
            when try_cast(texts['hpms_year'] as integer) < submitted_year and submitted_year >= surveyed_year
                then 'not in the latest HPMS submission'
            when lanes is null and has_lanes then 'lanes not given'
        end
    ) as left_out_reason,
    s.begin_m,
    s.end_m
from core.route_section as s
left join described using (section_id)
cross join network
