-- One row per section, measure and known state with no later survey: where a forecast starts, with the columns of
-- mart.origin. A road resurfaced since its survey gets those of a first survey on the day of the work: it keeps its
-- place, traffic and worst readings, and has its new structure, the usual readings and no history.
with states as (
    select state.*, latest.monitored
    from mart.known_state as state
    inner join mart.latest_survey as latest using (section_id, measure)
    where state.is_latest
),

surveyed as (
    select states.*, origin.* exclude (section_id, measure, origin_date, origin_value, surface_type)
    from states
    inner join mart.origin as origin
        on
            states.section_id = origin.section_id
            and states.measure = origin.measure
            and states.survey_date = origin.origin_date
),

-- What each measure of a section reads after the work.
renewed as (
    select
        section_id,
        origin_date,
        max(origin_value) filter (where measure = 'iri') as iri,
        max(origin_value) filter (where measure = 'rutting') as rutting,
        max(origin_value) filter (where measure = 'cracking') as cracking,
        max(origin_value) filter (where measure = 'faulting') as faulting
    from states
    where after_work
    group by section_id, origin_date
),

resurfaced as (
    select
        s.section_id, s.measure, s.from_year, s.until_year, s.survey_date, s.origin_date, s.origin_value,
        s.origin_range, s.known_year, s.after_work, s.is_latest, s.surface_type, s.reason, s.monitored, s.site_id,
        case when s.surface_type = 'asphalt' then 'asphalt' else 'concrete' end as surface,
        case s.surface_type when 'jointed' then 1 when 'continuous' then 0 end as has_joints,

        round(year(s.origin_date) + (dayofyear(s.origin_date) - 1) / 366, 3) as origin_year,
        month(s.origin_date) as origin_month,
        (s.origin_date - s.survey_date) / 365.25 as years_on,
        s.age_years + years_on as age_years,
        case when s.work_class = 'skin' then s.surface_age_years + years_on else 0 end as surface_age_years,
        s.years_since_patching + years_on as years_since_patching,
        s.years_since_sealing + years_on as years_since_sealing,
        0 as skin_age_years, 0 as years_since_work, s.origin_value as value_per_year,

        case when m.falls_with_wear then -1 else 1 end * case m.scale
            when 'log' then ln(greatest(s.origin_value, 0.01))
            when 'sqrt' then sqrt(greatest(s.origin_value, 0))
            else s.origin_value
        end as new_wear,
        round(new_wear - s.first_wear - s.change_since_first, 5) as new_step,
        round(new_wear, 5) as first_wear,
        new_step as step_across_work,
        round(greatest(s.below_worst_ever - new_step, 0), 5) as below_worst_ever,
        1 as readings, 0 as history_years, 0 as change_since_first, 0 as below_peak, 0 as above_best,
        0 as above_recent, 0 as above_median, 0 as trend, 0 as above_trend, 0 as scatter,

        r.iri, r.rutting, r.cracking, r.faulting, 0 * r.iri as iri_trend, 0 * r.rutting as rutting_trend,
        0 * r.cracking as cracking_trend, 0 * r.faulting as faulting_trend,
        -- Each kind of distress is taken to shrink as cracking does.
        case
            when s.work_class = 'skin' then coalesce(least(r.cracking / nullif(s.cracking, 0), 1), 0)
            else 0
        end as share_left,
        0 * s.distress_age_years as distress_age_years,
        share_left * s.fatigue_cracking_m2 as fatigue_cracking_m2,
        share_left * s.severe_fatigue_cracking_m2 as severe_fatigue_cracking_m2,
        share_left * s.block_cracking_m2 as block_cracking_m2,
        share_left * s.wheel_path_longitudinal_m as wheel_path_longitudinal_m,
        share_left * s.other_longitudinal_m as other_longitudinal_m,
        share_left * s.transverse_cracking_m as transverse_cracking_m,
        share_left * s.severe_transverse_cracking_m as severe_transverse_cracking_m,
        share_left * s.patching_m2 as patching_m2,
        share_left * s.ravelling_m2 as ravelling_m2,
        share_left * s.bleeding_m2 as bleeding_m2,

        w.overlays, w.last_surfacing_code, w.last_overlay_mm,
        p.layer_count, p.asphalt_thickness_mm, p.overlay_thickness_mm, p.concrete_thickness_mm, p.base_thickness_mm,
        p.treated_base_thickness_mm, p.structural_number, p.top_material_code, p.base_material_code,
        p.subgrade_material_code,
        s.device_code, s.survey_width_m, s.worst_iri, s.worst_rutting, s.worst_cracking, s.esal, s.trucks_per_day,
        s.temperature_c, s.precipitation_mm, s.freeze_index, s.freeze_thaw_days, s.latitude, s.longitude,
        s.elevation_m
    from surveyed as s
    inner join core.measure as m using (measure)
    inner join renewed as r on s.section_id = r.section_id and s.origin_date = r.origin_date
    left join mart.work_history as w on s.section_id = w.section_id and s.origin_date = w.treatment_date
    left join core.period as p on s.section_id = p.section_id and s.work_construction_no = p.construction_no
    where s.after_work
)

select * exclude (work_class, work_construction_no) from surveyed where not after_work
union all by name
select * exclude (years_on, new_wear, new_step, share_left) from resurfaced
