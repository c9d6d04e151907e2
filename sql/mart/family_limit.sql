-- One row: the limits between the classes of mart.family. The defaults are the imbalance study's, made for
-- Texas, but for esal_per_truck and the last three, which are ours. To change one on a connection, set
-- the variable of its name: set variable thick_asphalt_mm = 100.
--
--   medium_traffic_esal [ESAL]: Twenty-year load above which traffic is medium
--   high_traffic_esal [ESAL]: Twenty-year load above which traffic is high
--   heavy_traffic_esal [ESAL]: Twenty-year load above which traffic is heavy
--   esal_per_truck: ESAL counted for each truck, where a section has only truck counts
--   thick_asphalt_mm [mm]: Asphalt above this is thick
--   dry_mm [mm]: Yearly precipitation below which the zone is west
--   wet_mm [mm]: Yearly precipitation above which the zone is east
--   cold_c [degC]: Mean temperature below which the zone is north, unless it is west or east
--   hot_c [degC]: Mean temperature above which the zone is south, unless it is west or east
--   medium_overlay_mm [mm]: An overlay of this or more is a medium treatment
--   heavy_overlay_mm [mm]: An overlay of this or more is a heavy treatment
--   original_is_heavy: Whether an original surface counts as a heavy treatment, not as do nothing
select
    coalesce(getvariable('medium_traffic_esal'), 200000)::double as medium_traffic_esal,
    coalesce(getvariable('high_traffic_esal'), 750000)::double as high_traffic_esal,
    coalesce(getvariable('heavy_traffic_esal'), 3000000)::double as heavy_traffic_esal,
    coalesce(getvariable('esal_per_truck'), 1)::double as esal_per_truck,
    coalesce(getvariable('thick_asphalt_mm'), 2.5 * 25.4)::double as thick_asphalt_mm,
    coalesce(getvariable('dry_mm'), 16 * 25.4)::double as dry_mm,
    coalesce(getvariable('wet_mm'), 38 * 25.4)::double as wet_mm,
    coalesce(getvariable('cold_c'), (61.25 - 32) / 1.8)::double as cold_c,
    coalesce(getvariable('hot_c'), (70 - 32) / 1.8)::double as hot_c,
    coalesce(getvariable('medium_overlay_mm'), 75)::double as medium_overlay_mm,
    coalesce(getvariable('heavy_overlay_mm'), 125)::double as heavy_overlay_mm,
    coalesce(getvariable('original_is_heavy'), 0)::boolean as original_is_heavy
