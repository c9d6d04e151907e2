-- One row per piece of work on an agency's sections: that on record, and that inferred from surveys.
-- Work is inferred, halfway between two surveys with no recorded work between them, where the surface changed or a
-- measure leapt. A leap is an improvement of a third of the measure's resurfacing step that also beats the network's
-- shift by 2.5 times its noise. Where core.survey_noise has no row, it is an improvement of the whole step.
-- Half a leap must also hold against the survey before last, so the return from one bad reading is noise and stays in
-- the data. No later year is consulted. Inferred work is of unknown kind on concrete, and only a skin where the
-- section has IRI and that did not improve.
-- Planned work is not here, nor work of a class that covers less than half of the section in its year.
-- Work dated only by its year (1 July) goes before or after that year's survey, whichever the readings improved at.
--
--   treatment_date: Date of the work
--   construction_no: The period: starts at 1 and rises with each piece of work
--   inferred: True where the work was inferred from the surveys, not recorded
with done as (
    select section_id, treatment_date, work, work_class, thickness_mm
    from core.agency_work
    where not planned
    qualify sum(covered_share) over (partition by section_id, year(treatment_date), work_class) >= 0.5
),

undated as (
    select distinct section_id, treatment_date
    from done
    where work_class in ('rebuild', 'overlay', 'skin') and treatment_date = make_date(year(treatment_date), 7, 1)
),

steps as (
    select
        s.section_id,
        s.survey_date,
        s.measure,
        m.resurfacing_step,
        m.scale,
        s.on_concrete,
        case when m.falls_with_wear then m.maximum - s.value else s.value - m.minimum end as wear,
        lag(s.survey_date) over history as previous_date,
        lag(s.survey_date, 2) over history as date_before_last,
        lag(wear) over history as previous_wear,
        lag(wear, 2) over history as wear_before_last,
        (s.surface = 'asphalt') != (lag(s.surface) over history = 'asphalt') as surface_changed
    from core.agency_reading as s
    inner join core.measure as m using (measure)
    anti join core.ltpp_section using (section_id)
    window history as (partition by s.section_id, s.measure order by s.survey_date)
),

-- Only these steps are kept for the uses below.
telling as (
    select
        *,
        section_id in (select section_id from undated) as has_undated_work,
        round(previous_wear - wear - resurfacing_step / 3, 9) >= 0 as has_improved
    from steps
    where has_improved or surface_changed or has_undated_work or measure = 'iri'
),

network as materialized (
    select measure, on_concrete, previous_year, survey_year, shift, noise from core.survey_noise
),

-- Fewer standard deviations take noise for work, and the rest then wears too fast. More leave work in, and it
-- wears too slowly.
improvements as (
    select
        t.*,
        coalesce(2.5 * latest.noise, t.resurfacing_step) as least_gain,
        list_transform(
            [t.wear_before_last, t.previous_wear, t.wear],
            lambda amount: case
                when latest.noise is null or amount is null or t.scale = 'linear' then amount
                when t.scale = 'log' then ln(greatest(amount, 0.01))
                else sqrt(greatest(amount, 0))
            end
        ) as scaled,
        round(scaled[2] - scaled[3] + coalesce(latest.shift, 0), 9) as gain,
        round(scaled[1] - scaled[3] + coalesce(latest.shift + coalesce(earlier.shift, 0), 0), 9) as gain_over_two
    from telling as t
    left join network as latest
        on
            t.measure = latest.measure
            and t.on_concrete = latest.on_concrete
            and year(t.previous_date) = latest.previous_year
            and year(t.survey_date) = latest.survey_year
    left join network as earlier
        on
            t.measure = earlier.measure
            and t.on_concrete = earlier.on_concrete
            and year(t.date_before_last) = earlier.previous_year
            and year(t.previous_date) = earlier.survey_year
    where t.has_improved or t.surface_changed
),

leaps as (
    select
        section_id,
        survey_date,
        max(previous_date) as previous_date,
        bool_or(surface_changed) as surface_changed,
        bool_or(on_concrete) as on_concrete
    from improvements
    where
        surface_changed
        or gain >= least_gain
        and coalesce(gain_over_two >= least_gain / 2 and wear_before_last - wear >= resurfacing_step / 6, true)
    group by section_id, survey_date
),

-- How much the readings improved, in resurfacing steps, up to and after each survey in a year of undated work.
gains as (
    select
        section_id,
        survey_date,
        treatment_date,
        avg((previous_wear - wear) / resurfacing_step) as gain_before,
        avg((wear - next_wear) / resurfacing_step) as gain_after
    from (
        select
            *,
            make_date(year(survey_date), 7, 1) as treatment_date,
            lead(wear) over (partition by section_id, measure order by survey_date) as next_wear
        from telling
        where has_undated_work
    )
    semi join undated using (section_id, treatment_date)
    group by section_id, survey_date, treatment_date
    having coalesce(gain_before, gain_after) is not null
),

-- A side with no survey wins unless the other side gained a quarter of a step, which noise seldom does.
bounds as (
    select
        section_id,
        treatment_date,
        max(case when came_first then survey_date + 1 end) as earliest_date,
        min(case when came_first then null else survey_date end) as latest_date
    from (select *, coalesce(gain_after, 0.25) > coalesce(gain_before, 0.25) as came_first from gains)
    group by section_id, treatment_date
),

recorded as (
    select done.* replace (
        case
            when work_class in ('rebuild', 'overlay', 'skin')
                then least(greatest(treatment_date, earliest_date), latest_date, current_date)
            else treatment_date
        end as treatment_date
    )
    from done
    left join bounds using (section_id, treatment_date)
),

unexplained as (
    select leaps.*
    from leaps
    left join recorded
        on
            leaps.section_id = recorded.section_id
            and leaps.previous_date < recorded.treatment_date
            and leaps.survey_date >= recorded.treatment_date
            and recorded.work_class not in ('off lane', 'sealing', 'unknown')
    where recorded.section_id is null
),

rides as (
    select section_id, survey_date, has_improved
    from telling
    semi join leaps using (section_id)
    where measure = 'iri'
),

classed as (
    select
        u.section_id,
        u.previous_date + ((u.survey_date - u.previous_date + 1) // 2)::integer as treatment_date,
        case
            when u.on_concrete and u.surface_changed then 'rebuild'
            when u.on_concrete then 'unknown'
            when u.surface_changed or ride.section_id is null then 'overlay'
            when ride.survey_date > u.previous_date and ride.has_improved is not false then 'overlay'
            else 'skin'
        end as work_class
    from unexplained as u
    asof left join rides as ride on u.section_id = ride.section_id and u.survey_date >= ride.survey_date
),

treatments as (
    select *, false as inferred from recorded
    union all by name
    select distinct
        *,
        case work_class
            when 'overlay' then 'Resurfacing, inferred'
            when 'skin' then 'Surface treatment, inferred'
            when 'rebuild' then 'New concrete, inferred'
            else 'Work on concrete, inferred'
        end as work,
        true as inferred
    from classed
)

select
    section_id,
    1 + dense_rank() over (partition by section_id order by treatment_date)::integer as construction_no,
    treatment_date,
    work,
    work_class,
    thickness_mm,
    inferred
from treatments
