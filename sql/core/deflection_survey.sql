-- One row per section and day of deflection testing. Drops are averaged at each test point and then the
-- points, so a point struck more often counts no more. Drops that do not decrease, lack a positive D0 or are at
-- a joint or edge are left out and counted; a day with no other drop has no row.
-- The classes are the deflection study's.
--
--   points: Test points averaged
--   drops_left_out: Drops that do not decrease, lack a positive D0 or are at a joint or edge
--   weak_surface: SCI is over 250 microns
--   weak_base: BDI is over 400 microns
--   weak_subgrade: BCI is over 100 microns
--   area_class: AREA is weak under 38 cm, thin under 53, thick under 76, else rigid
with drops as (
    select *, coalesce(d0_micron > 0 and not not_decreasing and not at_edge, false) as sound
    from core.deflection_basin
),

test_points as (
    select
        section_id, survey_date, point,
        count(*) filter (where not sound) as drops_left_out,
        avg(columns('^d\d+_micron$|^(sci|bdi|bci)_micron$|^area_cm$|^temperature_c$')) filter (where sound)
    from drops
    group by section_id, survey_date, point
),

averages as (
    select
        section_id, survey_date,
        count(d0_micron) as points,
        sum(drops_left_out)::bigint as drops_left_out,
        avg(columns('_micron$|^area_cm$|^temperature_c$'))
    from test_points
    group by section_id, survey_date
)

select
    section_id, survey_date, points, drops_left_out, temperature_c,
    d0_micron, d20_micron, d30_micron, d45_micron, d60_micron, d90_micron,
    sci_micron, bdi_micron, bci_micron, area_cm,
    sci_micron > 250 as weak_surface,
    bdi_micron > 400 as weak_base,
    bci_micron > 100 as weak_subgrade,
    case
        when area_cm < 38 then 'weak'
        when area_cm < 53 then 'thin'
        when area_cm < 76 then 'thick'
        when area_cm >= 76 then 'rigid'
    end as area_class
from averages
where points > 0
