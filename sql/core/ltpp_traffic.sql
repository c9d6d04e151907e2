-- One row per LTPP section or SPS project and year that TRF_TREND lists, with the year's load counted once.
-- LTPP repeats a load under every construction number of an experiment assignment. A year in which the assignment
-- changed is usually split between the two, and then they are added. Where each holds the whole year's load, or
-- their trucks add up to more than a year's, they are not. Rows of an unknown construction number count only
-- where the year has no others. Trucks per day are a rate and are never added.
--
--   year: Calendar year
--   esal [ESAL]: Equivalent single axle loads in the year
--   trucks_per_day [trucks/day]: Trucks on an average day
--   period_known: False where all of the year's rows name construction numbers that EXPERIMENT_SECTION lacks
with assignments as (
    select
        state_code,
        shrp_id,
        t.year,
        e.construction_no is not null as known,
        e.assign_date,
        max(t.annual_esal_trend) as esal,
        max(t.aadtt_all_trucks_trend) as trucks_per_day,
        max(t.annual_truck_volume_trend) as trucks
    from ltpp.trf_trend as t
    left join ltpp.experiment_section as e using (state_code, shrp_id, construction_no)
    group by all
),

years as (
    select
        state_code,
        shrp_id,
        year,
        count(esal) filter (where known) as parts,
        coalesce(sum(esal) filter (where known), max(esal)) as added_esal,
        max(trucks_per_day) as trucks_per_day,
        bool_or(known) as period_known,
        sum(trucks) filter (where known) as added_trucks,
        -- The largest assignment's share of the load, and of the year: by its trucks, else by its days.
        max(esal) filter (where known) / nullif(added_esal, 0) as load_share,
        greatest(max(assign_date) - make_date(year, 1, 1), 0) / 365 as share_before_change,
        coalesce(
            max(trucks) filter (where known) / nullif(added_trucks, 0),
            greatest(share_before_change, 1 - share_before_change)
        ) as year_share
    from assignments
    group by state_code, shrp_id, year
),

compared as (
    select
        *,
        -- Two structures turn the same trucks into loads that differ by up to about 15%.
        parts > 1 and load_share * parts < 1.075 as equal_loads,
        added_trucks / nullif(365 * trucks_per_day, 0) as years_of_trucks,
        avg(case when parts = 1 then added_esal end) over nearby as nearby_esal,
        avg(case when parts = 1 then trucks_per_day end) over nearby as nearby_trucks,
        added_esal / nullif(nearby_esal, 0) * coalesce(nearby_trucks / nullif(trucks_per_day, 0), 1) as times_nearby
    from years
    window nearby as (partition by state_code, shrp_id order by year range between 1 preceding and 1 following)
)

select
    state_code as state_code,
    shrp_id as shrp_id,
    year as year,
    case
        when parts < 2 then added_esal
        when equal_loads and (year_share - load_share > 0.04 or years_of_trucks > 1.1) then added_esal / parts
        when years_of_trucks > 1.1 then round(added_esal / years_of_trucks)
        -- At midyear, two halves look like two wholes, and only the years around can tell.
        when equal_loads and times_nearby > 1.5 then added_esal / parts
        else added_esal
    end as esal,
    trucks_per_day,
    period_known
from compared
