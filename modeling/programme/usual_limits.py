"""Where a treatment makes sense, if the user does not say: no seal on a failed road, no grinding of asphalt."""

import re

from modeling.programme.rules import Treatment

# An overlay up to this thick adds no strength. It is 1.5 in, with room for rounding.
THIN_MM = 40


def usual_limits(name: str, treatment: Treatment) -> str:
    """The `when` of a treatment that has none."""
    work_class, thickness = treatment.work_class, treatment.thickness_mm
    if work_class == "concrete repair" or (work_class == "skin" and re.search(r"grind|groov", name, re.I)):
        return "surface = 'concrete'"
    if work_class == "sealing":
        return "surface = 'concrete' and not failed" if "joint" in name.lower() else "not failed"
    if work_class == "skin":
        return "surface = 'asphalt' and not failed"
    if work_class == "overlay":
        is_thin = thickness <= THIN_MM if thickness else bool(re.search(r"\bthin", name, re.I))
        return "surface = 'asphalt' and not failed and " * is_thin + "coalesce(surface_age_years >= 6, true)"
    return "coalesce(surface_age_years >= 10, true)" if work_class == "rebuild" else "true"
