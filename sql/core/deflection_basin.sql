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
    case when x[1] = 0 then scale * d[1] end as d0_micron,
    scale * (d[n20] + case when x[n20] = 20 then 0 else slopes[n20] * (20 - x[n20]) end) as d20_micron,
    scale * (d[n30] + case when x[n30] = 30 then 0 else slopes[n30] * (30 - x[n30]) end) as d30_micron,
    scale * (d[n45] + case when x[n45] = 45 then 0 else slopes[n45] * (45 - x[n45]) end) as d45_micron,
    scale * (d[n60] + case when x[n60] = 60 then 0 else slopes[n60] * (60 - x[n60]) end) as d60_micron,
    scale * (d[n90] + case when x[n90] = 90 then 0 else slopes[n90] * (90 - x[n90]) end) as d90_micron,
    coalesce(list_max(slopes) >= 0, false) as not_decreasing,
    d0_micron - d30_micron as sci_micron,
    d30_micron - d60_micron as bdi_micron,
    d60_micron - d90_micron as bci_micron,
    10 + (15 * d20_micron + 12.5 * d30_micron + 15 * d45_micron + 22.5 * d60_micron + 15 * d90_micron)
    / nullif(d0_micron, 0) as area_cm,
    at_edge
from drops
