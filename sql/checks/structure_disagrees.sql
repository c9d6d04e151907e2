-- Structural numbers that the layers cannot give.
-- Each inch (25.4 mm) of asphalt adds 0.2 to 0.55, and of base up to 0.45. Rounding is allowed 1.
select section_id, construction_no, structural_number, asphalt_thickness_mm, base_thickness_mm
from core.ltpp_period
where
    concrete_thickness_mm = 0
    and structural_number not between 0.2 * asphalt_thickness_mm / 25.4 - 1
    and (0.55 * asphalt_thickness_mm + 0.45 * base_thickness_mm) / 25.4 + 1
