-- One row per section, measure and survey: what the section's own surveys had shown by that day.
-- History runs from the last new surface or skin. Trends and gaps are in wear: the reading on the measure's
-- scale (see core.measure), signed so that more is worse. That is the natural log of IRI and D0, the square root of
-- rutting, cracking and faulting, and an agency's own measure as it is, always from metric readings.
-- They let a model tell survey noise from change.
--
--   readings: Readings on this surface
--   history_years [years]: Years of readings on this surface
--   last_step: Change since the previous reading; on the measure's log or root scale
--   last_step_years [years]: Time since the previous reading
--   change_since_first: Change since the first reading on this surface; on the measure's log or root scale
--   first_wear: First reading on this surface; on the measure's log or root scale
--   below_peak: Gap to the worst reading on this surface; on the measure's log or root scale
--   above_best: Gap to the best reading on this surface; on the measure's log or root scale
--   above_recent: Gap to the average of recent readings; on the measure's log or root scale
--   above_median: Gap to the median of the last three readings on this surface; on the measure's log or root scale
--   trend: Yearly trend on this surface; on the measure's log or root scale
--   above_trend: Gap to the trend line; on the measure's log or root scale
--   scatter: Scatter of readings about the trend; on the measure's log or root scale
--   below_worst_ever: Gap to the worst reading on any surface; on the measure's log or root scale
--   step_across_work: Change since the previous reading, work or not; on the measure's log or root scale
--   wheel_path_imbalance: Imbalance between the wheel paths; as a share of the reading
--   iri [m/km]: Latest roughness
--   rutting [mm]: Latest rutting
--   cracking [%]: Latest cracking
--   faulting [mm]: Latest faulting
--   iri_trend: Trend of roughness; in the log of m/km a year
--   rutting_trend: Trend of rutting; in the square root of mm a year
--   cracking_trend: Trend of cracking; in the square root of % a year
--   faulting_trend: Trend of faulting; in the square root of mm a year
--   worst_iri [m/km]: Worst roughness on record
--   worst_rutting [mm]: Worst rutting on record
--   worst_cracking [%]: Worst cracking on record
with surveys as (
    select
        s.*,
        w.* exclude (section_id, treatment_date),
        (s.survey_date - date '2000-01-01') / 365.25 as t,
        case when m.falls_with_wear then -1 else 1 end
        * case m.scale
            when 'log' then ln(greatest(s.value, 0.01))
            when 'sqrt' then sqrt(greatest(s.value, 0))
            else s.value
        end as wear
    from core.survey as s
    inner join core.measure as m using (measure)
    asof left join mart.work_history as w on s.section_id = w.section_id and s.survey_date >= w.treatment_date
),

own as (
    select
        *,
        count(*) over surface as readings,
        t - min(t) over surface as history_years,
        wear - lag(wear) over surface as last_step,
        wear - lag(wear, 2) over surface as last_two_steps,
        t - lag(t) over surface as last_step_years,
        first_value(wear) over surface as first_wear,
        max(wear) over surface - wear as below_peak,
        wear - min(wear) over surface as above_best,
        -- A reading's weight falls by a factor of e every two years.
        wear - sum(wear * exp(t / 2)) over surface / sum(exp(t / 2)) over surface as above_recent,
        -- The added year squared pulls the slope of a short history towards zero.
        covar_pop(wear, t) over surface / (var_pop(t) over surface + 1 / readings) as trend,
        wear - avg(wear) over surface - trend * (t - avg(t) over surface) as above_trend,
        sqrt(greatest(var_pop(wear) over surface - trend * covar_pop(wear, t) over surface, 0)) as scatter,
        max(wear) over life - wear as below_worst_ever,
        wear - lag(wear) over life as step_across_work
    from surveys
    window
        surface as (partition by section_id, measure, skin_date order by survey_date),
        life as (partition by section_id, measure order by survey_date)
),

-- Naming the measures lets a query for one of them skip the deflection basins.
days as (
    select
        section_id,
        survey_date,
        skin_date,
        max(case when measure = 'iri' then value end) as iri,
        max(case when measure = 'rutting' then value end) as rutting,
        max(case when measure = 'cracking' then value end) as cracking,
        max(case when measure = 'faulting' then value end) as faulting,
        max(case when measure = 'iri' then trend end) as iri_trend,
        max(case when measure = 'rutting' then trend end) as rutting_trend,
        max(case when measure = 'cracking' then trend end) as cracking_trend,
        max(case when measure = 'faulting' then trend end) as faulting_trend
    from own
    where measure in ('iri', 'rutting', 'cracking', 'faulting')
    group by section_id, survey_date, skin_date
),

others as (
    select
        section_id,
        survey_date,
        skin_date as others_skin_date,
        last_value(iri ignore nulls) over this_surface as iri,
        last_value(rutting ignore nulls) over this_surface as rutting,
        last_value(cracking ignore nulls) over this_surface as cracking,
        last_value(faulting ignore nulls) over this_surface as faulting,
        last_value(faulting_trend ignore nulls) over this_surface as faulting_trend,
        last_value(iri_trend ignore nulls) over this_surface as iri_trend,
        last_value(rutting_trend ignore nulls) over this_surface as rutting_trend,
        last_value(cracking_trend ignore nulls) over this_surface as cracking_trend,
        max(days.iri) over ever as worst_iri,
        max(days.rutting) over ever as worst_rutting,
        max(days.cracking) over ever as worst_cracking
    from days
    window
        this_surface as (partition by section_id, skin_date order by survey_date),
        ever as (partition by section_id order by survey_date)
),

joined as (
    select *, coalesce(skin_date = others_skin_date, skin_date is null) as same_surface
    from own
    asof left join others using (section_id, survey_date)
)

-- Rounded so that the order in which threads add cannot change a model.
select
    section_id,
    measure,
    survey_date,
    value,
    construction_no,
    last_work_date,
    device,
    overlay_date,
    skin_date,
    patch_date,
    seal_date,
    coalesce(overlays, 0) as overlays,
    last_surfacing_code,
    last_overlay_mm,
    readings,
    round(history_years, 5) as history_years,
    round(last_step, 5) as last_step,
    round(last_step_years, 5) as last_step_years,
    round(wear - first_wear, 5) as change_since_first,
    round(first_wear, 5) as first_wear,
    round(below_peak, 5) as below_peak,
    round(above_best, 5) as above_best,
    round(above_recent, 5) as above_recent,
    round(trend, 5) as trend,
    round(above_trend, 5) as above_trend,
    round(scatter, 5) as scatter,
    round(below_worst_ever, 5) as below_worst_ever,
    round(step_across_work, 5) as step_across_work,
    round(abs(wheel_path_gap) / (value + 0.1), 5) as wheel_path_imbalance,
    case when same_surface then iri end as iri,
    case when same_surface then rutting end as rutting,
    case when same_surface then cracking end as cracking,
    case when same_surface then round(iri_trend, 5) end as iri_trend,
    case when same_surface then round(rutting_trend, 5) end as rutting_trend,
    case when same_surface then round(cracking_trend, 5) end as cracking_trend,
    worst_iri,
    worst_rutting,
    worst_cracking,
    case when same_surface then faulting end as faulting,
    case when same_surface then round(faulting_trend, 5) end as faulting_trend,
    round(case
        when readings = 1 then 0
        when readings = 2 then last_step / 2
        else greatest(least(last_step, last_two_steps), least(greatest(last_step, last_two_steps), 0))
    end, 5) as above_median
from joined
