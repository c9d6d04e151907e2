"""The columns of mart.origin that a forecaster reads."""

READING = ["origin_value", "origin_year", "origin_month", "device_code", "wheel_path_imbalance"]
HISTORY = [
    "readings", "history_years", "last_step", "last_step_years", "change_since_first", "first_wear",
    "below_peak", "above_best", "above_recent", "trend", "above_trend", "scatter", "below_worst_ever",
    "step_across_work", "above_median",
]  # fmt: skip
OTHER_MEASURES = [
    "iri", "rutting", "cracking", "iri_trend", "rutting_trend", "cracking_trend", "worst_iri",
    "worst_rutting", "worst_cracking",
]  # fmt: skip
DISTRESS = [
    "distress_age_years", "fatigue_cracking_m2", "severe_fatigue_cracking_m2", "block_cracking_m2",
    "wheel_path_longitudinal_m", "other_longitudinal_m", "transverse_cracking_m",
    "severe_transverse_cracking_m", "patching_m2", "ravelling_m2", "bleeding_m2", "survey_width_m",
]  # fmt: skip
AGE = ["age_years", "surface_age_years", "skin_age_years", "value_per_year"]
WORK = [
    "overlays", "last_surfacing_code", "last_overlay_mm", "years_since_patching", "years_since_sealing",
    "years_since_work",
]  # fmt: skip
STRUCTURE = [
    "layer_count", "asphalt_thickness_mm", "overlay_thickness_mm", "concrete_thickness_mm",
    "base_thickness_mm", "treated_base_thickness_mm", "structural_number", "top_material_code",
    "base_material_code", "subgrade_material_code", "air_voids_pct", "vma_pct", "binder_pct",
]  # fmt: skip
TRAFFIC = ["esal", "trucks_per_day"]
PLACE = [
    "temperature_c", "precipitation_mm", "freeze_index", "freeze_thaw_days", "latitude", "longitude",
    "elevation_m",
]  # fmt: skip

SLABS = ["has_joints", "faulting", "faulting_trend", "slab_cracks", "joint_spalling_m", "punchouts"]
# Concrete does not rut, and has no asphalt mix.
_ASPHALT_ONLY = [
    *DISTRESS, "device_code", "rutting", "rutting_trend", "worst_rutting", "structural_number", "air_voids_pct",
    "vma_pct", "binder_pct",
]  # fmt: skip

FEATURES = [*READING, *HISTORY, *OTHER_MEASURES, *DISTRESS, *AGE, *WORK, *STRUCTURE, *TRAFFIC, *PLACE, *SLABS]
BY_SURFACE = {
    "asphalt": [name for name in FEATURES if name not in SLABS],
    "concrete": [name for name in FEATURES if name not in _ASPHALT_ONLY],
}

# Records that a section may lack altogether.
OPTIONAL = [STRUCTURE, TRAFFIC, PLACE, AGE]

# These tell the year: the last two do where every section is surveyed every year.
CALENDAR = ["origin_year", "readings", "history_years"]

# These barely change within a site, so their exact values would let trees recognise it.
FINGERPRINTS = [
    *PLACE, *TRAFFIC, "structural_number", "asphalt_thickness_mm", "overlay_thickness_mm",
    "base_thickness_mm", "treated_base_thickness_mm", "last_overlay_mm", "age_years", "first_wear",
    "worst_iri", "worst_rutting", "worst_cracking", "concrete_thickness_mm",
]  # fmt: skip

# These tell how far a reading is off through noise.
NOISE_INPUTS = ["last_step", "above_recent", "above_trend", "above_median"]
# With those, these tell the state in which a road's record ends.
STATE_INPUTS = [
    *NOISE_INPUTS, "trend", "history_years", "skin_age_years", "rutting", "cracking", "iri_trend", "cracking_trend",
]  # fmt: skip
