-- One row per drop: its basin scaled in proportion to a 40 kN load, and interpolated in straight lines to
-- the standard offsets. An offset with no sensor on both sides is null, and so is every deflection of a drop
-- with no load. There is no correction for temperature.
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
with drops as (
    select
        *,
        offsets_cm as x,
        deflections_micron as d,
        40 / nullif(load_kn, 0) as scale,
        list_transform(range(1, len(x)), lambda n: (d[n + 1] - d[n]) / (x[n + 1] - x[n])) as slopes,
        -- The last sensor that is no further out than each standard offset.
        len(list_filter(x, lambda cm: cm <= 20)) as n20,
        len(list_filter(x, lambda cm: cm <= 30)) as n30,
        len(list_filter(x, lambda cm: cm <= 45)) as n45,
        len(list_filter(x, lambda cm: cm <= 60)) as n60,
        len(list_filter(x, lambda cm: cm <= 90)) as n90
    from core.deflection_drop
)

select
    section_id, survey_date, point, drop_id, load_kn, temperature_c,
    if(x[1] = 0, scale * d[1], null) as d0_micron,
    scale * (d[n20] + if(x[n20] = 20, 0, slopes[n20] * (20 - x[n20]))) as d20_micron,
    scale * (d[n30] + if(x[n30] = 30, 0, slopes[n30] * (30 - x[n30]))) as d30_micron,
    scale * (d[n45] + if(x[n45] = 45, 0, slopes[n45] * (45 - x[n45]))) as d45_micron,
    scale * (d[n60] + if(x[n60] = 60, 0, slopes[n60] * (60 - x[n60]))) as d60_micron,
    scale * (d[n90] + if(x[n90] = 90, 0, slopes[n90] * (90 - x[n90]))) as d90_micron,
    coalesce(list_max(slopes) >= 0, false) as not_decreasing,
    d0_micron - d30_micron as sci_micron,
    d30_micron - d60_micron as bdi_micron,
    d60_micron - d90_micron as bci_micron,
    10 + (15 * d20_micron + 12.5 * d30_micron + 15 * d45_micron + 22.5 * d60_micron + 15 * d90_micron)
    / nullif(d0_micron, 0) as area_cm,
    at_edge
from drops
