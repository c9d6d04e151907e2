-- One row per input that the roughness study's paper names as most influential, under our name for it.
--
--   feature: The input
--   paper_rank: Rank as published
from (
    values ('initial_iri', 1), ('temperature_c', 2), ('duration_days', 3), ('other_longitudinal_high_m', 4)
) as paper (feature, paper_rank)
