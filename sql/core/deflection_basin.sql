-- One row per drop: its basin scaled in proportion to a 40 kN load, and interpolated in straight lines to
-- the standard offsets. An offset with no sensor on both sides is null, and so is every deflection of a drop
-- with no load. Sensors behind the plate are left out. There is no correction for temperature.
--
--   d0_micron [micron]: Deflection under the plate's centre at 40 kN
--   d20_micron [micron]: Deflection 20 cm from the centre at 40 kN
--   d30_micron [micron]: Deflection 30 cm from the centre at 40 kN
--   d45_micron [micron]: Deflection 45 cm from the centre at 40 kN
--   d60_micron [micron]: Deflection 60 cm from the centre at 40 kN
--   d90_micron [micron]: Deflection 90 cm from the centre at 40 kN
--   not_decreasing: True where a sensor reads as much as the one before it, or more
--   sci_micron [micron]: Surface curvature index, D0 - D30
--   bdi_micron [micron]: Base damage index, D30 - D60
--   bci_micron [micron]: Base curvature index, D60 - D90
--   area_cm [cm]: AREA: the basin's cross-section out to 90 cm, divided by D0
with spans as (
    select
        section_id, survey_date, point, drop_id, load_kn, temperature_c,
        offset_cm as near,
        lead(offset_cm) over outward as far,
        deflection_micron * 40 / nullif(load_kn, 0) as depth,
        lead(deflection_micron) over outward - deflection_micron as rise,
        coalesce(rise * 40 / nullif(load_kn, 0) / nullif(far - near, 0), 0) as slope
    from core.deflection_reading
    where offset_cm >= 0 or offset_cm is null
    window outward as (partition by section_id, survey_date, point, drop_id order by offset_cm, deflection_micron desc)
)

select
    section_id, survey_date, point, drop_id,
    max(load_kn) as load_kn,
    max(temperature_c) as temperature_c,
    avg(depth) filter (where near = 0) as d0_micron,
    avg(depth + slope * (20 - near)) filter (where near = 20 or (near < 20 and far > 20)) as d20_micron,
    avg(depth + slope * (30 - near)) filter (where near = 30 or (near < 30 and far > 30)) as d30_micron,
    avg(depth + slope * (45 - near)) filter (where near = 45 or (near < 45 and far > 45)) as d45_micron,
    avg(depth + slope * (60 - near)) filter (where near = 60 or (near < 60 and far > 60)) as d60_micron,
    avg(depth + slope * (90 - near)) filter (where near = 90 or (near < 90 and far > 90)) as d90_micron,
    coalesce(bool_or(far > near and rise >= 0), false) as not_decreasing,
    d0_micron - d30_micron as sci_micron,
    d30_micron - d60_micron as bdi_micron,
    d60_micron - d90_micron as bci_micron,
    10 + (15 * d20_micron + 12.5 * d30_micron + 15 * d45_micron + 22.5 * d60_micron + 15 * d90_micron)
    / nullif(d0_micron, 0) as area_cm
from spans
group by section_id, survey_date, point, drop_id
