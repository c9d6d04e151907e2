-- Layers with an unlikely thickness, air voids or density.
-- Likely means asphalt or concrete of up to 600 mm (24 in) and other layers of up to 3 m (10 ft), air voids of
-- 0.5 to 25%, and a density of 1,600 to 2,900 kg/m3 (100 to 181 lb/ft3).
select section_id, construction_no, layer_no, layer_type, thickness_mm, air_voids_pct, density_kg_m3
from core.layer
where
    thickness_mm > case when layer_type in ('AC', 'PC') then 600 else 3000 end
    or air_voids_pct not between 0.5 and 25
    or density_kg_m3 not between 1600 and 2900
