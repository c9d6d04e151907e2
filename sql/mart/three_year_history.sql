-- One row per section and three consecutive years with no work in between: a row of mart.two_year_history,
-- with the readings of the year before its origin.
--
--   prior_iri [m/km]: IRI a year before the origin
--   prior_d0_micron [micron]: D0 a year before the origin
--   prior_d20_micron [micron]: D20 a year before the origin
--   prior_d30_micron [micron]: D30 a year before the origin
--   prior_d45_micron [micron]: D45 a year before the origin
--   prior_d60_micron [micron]: D60 a year before the origin
--   prior_d90_micron [micron]: D90 a year before the origin
--   prior_sci_micron [micron]: SCI a year before the origin
--   prior_bdi_micron [micron]: BDI a year before the origin
--   prior_bci_micron [micron]: BCI a year before the origin
--   prior_area_cm [cm]: AREA a year before the origin
--   prior_weak_surface: Whether SCI was over its limit a year before the origin
--   prior_weak_base: Whether BDI was over its limit a year before the origin
--   prior_weak_subgrade: Whether BCI was over its limit a year before the origin
--   prior_area_class: Class of AREA a year before the origin
select
    *,
    lag(last_iri) over history as prior_iri,
    lag(columns('^((?:d\d+|sci|bdi|bci)_micron|area_.*|weak_.*)$')) over history as "prior_\1"
from mart.two_year_history
window history as (partition by section_id order by origin_date)
qualify lag(target_date) over history = origin_date
