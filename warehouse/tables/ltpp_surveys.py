"""LTPP tables of condition surveys: distress, roughness, rutting and deflection."""

from warehouse.tables.declare import PERCENT, Column, amount, day, integer, number, table, text
from warehouse.tables.ltpp_keys import construction_no, section


def by_severity(stem: str, description: str, unit: str = "") -> list[Column]:
    severities = {"L": "low", "M": "moderate", "H": "high"}
    return [
        amount(f"{stem}_{code}", f"{description}, {word} severity", unit) for code, word in severities.items()
    ]


def suspect(name: str) -> Column:
    return text(f"{name}_FLAG", f"Why FHWA suspects {name}; core.survey.flag explains the codes")


def survey_date() -> Column:
    return day("SURVEY_DATE", "Date of the survey")


def visit_no() -> Column:
    return text("VISIT_NO", "Visit to the section")


def visit_date() -> Column:
    return day("VISIT_DATE", "Date of the visit")


def run() -> list[Column]:
    description = "Pass over the section within the visit; negative where the delivery did not number them"
    return [*section(), visit_no(), integer("RUN_NUMBER", description)]


table(
    "ltpp.MON_DIS_AC_REV",
    "Distress on asphalt surfaces, for the whole section. Sealed length is part of each total",
    [*section(), survey_date()],
    [
        construction_no(),
        *by_severity("GATOR_CRACK_A", "Fatigue cracking", "m2"),
        *by_severity("BLK_CRACK_A", "Block cracking", "m2"),
        *by_severity("EDGE_CRACK_L", "Edge cracking", "m"),
        *by_severity("LONG_CRACK_WP_L", "Longitudinal cracking in the wheel paths", "m"),
        *by_severity("LONG_CRACK_WP_SEAL_L", "Sealed longitudinal cracking in the wheel paths", "m"),
        *by_severity("LONG_CRACK_NWP_L", "Longitudinal cracking outside the wheel paths", "m"),
        *by_severity("LONG_CRACK_NWP_SEAL_L", "Sealed longitudinal cracking outside the wheel paths", "m"),
        *by_severity("TRANS_CRACK_NO", "Number of transverse cracks"),
        *by_severity("TRANS_CRACK_L", "Transverse cracking", "m"),
        *by_severity("TRANS_CRACK_SEAL_L", "Sealed transverse cracking", "m"),
        *by_severity("PATCH_NO", "Number of patches"),
        *by_severity("PATCH_A", "Patches", "m2"),
        *by_severity("POTHOLES_NO", "Number of potholes"),
        *by_severity("POTHOLES_A", "Potholes", "m2"),
        amount("SHOVING_NO", "Number of shoved areas"),
        amount("SHOVING_A", "Shoving", "m2"),
        amount("BLEEDING", "Bleeding", "m2"),
        amount("POLISH_AGG_A", "Polished aggregate", "m2"),
        amount("RAVELING", "Ravelling", "m2"),
        amount("PUMPING_NO", "Number of places that pump water or fines"),
        amount("PUMPING_L", "Length affected by pumping", "m"),
        amount("SURVEY_WIDTH", "Width surveyed", "m"),
        amount("WP_LENGTH_CRACKED", "Cracked length of both wheel paths", "m"),
        amount("TRANS_CRACK_L_GT183", "Transverse cracks longer than 1.83 m", "m"),
        amount("GATOR_CRACK_A", "Fatigue cracking of all severities", "m2"),
        amount("BLK_CRACK_A", "Block cracking of all severities", "m2"),
        amount("LONG_CRACK_WP_L", "Longitudinal cracking in the wheel paths, of all severities", "m"),
        amount("LONG_CRACK_NWP_L", "Longitudinal cracking outside the wheel paths, of all severities", "m"),
        amount("TRANS_CRACK_L", "Transverse cracking of all severities", "m"),
        amount("PATCH_A", "Patches of all severities", "m2"),
        *map(suspect, ["WP_LENGTH_CRACKED", "GATOR_CRACK_A", "LONG_CRACK_WP_L"]),
    ],
    aliases=("ANALYSIS_DIS_AC",),
)

table(
    "ltpp.MON_DIS_AC_CRACK_INDEX",
    "Cracking indices that FHWA computes from each distress survey",
    [*section(), survey_date()],
    [
        number(
            "HPMS16_CRACKING_PERCENT_AC", "Cracking as the 2016 HPMS field manual defines it", "%", PERCENT
        ),
        amount("MEPDG_CRACKING_PERCENT_AC", "Fatigue cracking as a share of the section's area", "%"),
        amount("ME_PERCENT_WHEEL_PATH_CRACK", "Cracking in wheel paths 0.61 m wide", "%"),
        suspect("HPMS16_CRACKING_PERCENT_AC"),
    ],
    aliases=("ANALYSIS_DIS_AC",),
)

table(
    "ltpp.ANALYSIS_DIS_JPCC",
    "Distress and faulting on jointed concrete surfaces",
    [*section(), survey_date()],
    [
        construction_no(),
        number(
            "HPMS16_CRACKING_PERCENT_JPCC", "Cracked slabs, as the 2016 HPMS manual counts them", "%", PERCENT
        ),
        number("AVG_WHEELPATH_FAULT", "Mean step at the joints, in the wheel path; negative if upward", "mm"),
        amount("TRANS_CRACK_NO", "Number of transverse cracks"),
        amount("TRANS_SPALLING_L", "Spalling of transverse joints", "m"),
        *map(suspect, ["HPMS16_CRACKING_PERCENT_JPCC", "AVG_WHEELPATH_FAULT"]),
    ],
)

table(
    "ltpp.ANALYSIS_DIS_CRCP",
    "Distress on continuously reinforced concrete surfaces",
    [*section(), survey_date()],
    [
        construction_no(),
        number(
            "HPMS16_CRACKING_PERCENT_CRCP", "Cracked area, as the 2016 HPMS manual defines it", "%", PERCENT
        ),
        amount("PUNCHOUTS_NO", "Number of punchouts"),
        suspect("HPMS16_CRACKING_PERCENT_CRCP"),
    ],
)

table(
    "ltpp.MON_HSS_VISIT_NO",
    "Date of each profiler visit, where a release keeps it apart from the runs",
    [*section(), visit_no()],
    [visit_date(), construction_no()],
)

table(
    "ltpp.MON_HSS_PROFILE_SECTION",
    "Roughness from each profiler run, about five a visit",
    run(),
    [
        visit_date(),
        construction_no(),
        amount("IRI_LEFT_WHEEL_PATH", "IRI of the left wheel path", "m/km"),
        amount("IRI_RIGHT_WHEEL_PATH", "IRI of the right wheel path", "m/km"),
        amount("IRI_CENTER_LANE", "IRI of the lane's centre", "m/km"),
        amount("MRI", "Mean IRI of both wheel paths", "m/km"),
        *map(suspect, ["MRI", "IRI_LEFT_WHEEL_PATH", "IRI_RIGHT_WHEEL_PATH"]),
    ],
    aliases=("ANALYSIS_IRI",),
)

table(
    "ltpp.MON_T_PROF_INDEX_SECTION",
    "Rut depths from each transverse profile run. A section can have several on one day",
    run(),
    [
        survey_date(),
        construction_no(),
        text("T_PROF_DEVICE_CODE", "Code of the measuring device"),
        integer("NO_PROFILES", "Transverse profiles averaged"),
        amount("LLH_DEPTH_1_8_MEAN", "Rut depth of the left half-lane under a 1.8 m straightedge", "mm"),
        amount("RLH_DEPTH_1_8_MEAN", "Rut depth of the right half-lane under a 1.8 m straightedge", "mm"),
        amount("MAX_MEAN_DEPTH_1_8", "The deeper of the two straightedge depths", "mm"),
        amount("LLH_DEPTH_WIRE_REF_MEAN", "Rut depth of the left half-lane under a wire", "mm"),
        amount("RLH_DEPTH_WIRE_REF_MEAN", "Rut depth of the right half-lane under a wire", "mm"),
        amount("MAX_MEAN_DEPTH_WIRE_REF", "The deeper of the two wire depths", "mm"),
        *map(suspect, ["LLH_DEPTH_1_8_MEAN", "RLH_DEPTH_1_8_MEAN", "MAX_MEAN_DEPTH_1_8"]),
    ],
    aliases=("ANALYSIS_RUTTING",),
)

UNVERIFIED = ". Its column names are unverified against an FHWA export"


def test_point() -> list[Column]:
    return [
        *section(),
        day("TEST_DATE", "Date of the test"),
        text("TEST_TIME", "Time of the test, as hhmm"),
        text("DEFL_UNIT_ID", "Deflectometer"),
        number("POINT_LOC", "Distance from the start of the section", "m"),
        text("LANE_NO", "Position across the lane: F1 is mid-lane, F3 the outer wheel path"),
    ]


def configuration_no() -> Column:
    return text("CONFIGURATION_NO", "Set-up of the deflectometer")


table(
    "ltpp.MON_DEFL_DROP_DATA",
    "Peak deflections from each drop of a falling weight" + UNVERIFIED,
    [*test_point(), integer("DROP_NO", "Drop at the test point")],
    [
        construction_no(),
        integer("DROP_HEIGHT", "Height code; 2 targets 40 kN"),
        amount("DROP_LOAD", "Peak pressure under the plate", "kPa"),
        *(number(f"PEAK_DEFL_{n}", f"Peak deflection at sensor {n}", "micron") for n in range(1, 10)),
    ],
    indexed=False,
)

table(
    "ltpp.MON_DEFL_LOC_INFO",
    "Conditions at each deflection test point" + UNVERIFIED,
    test_point(),
    [configuration_no(), number("PVMT_SURF_TEMP", "Surface temperature", "degC")],
    indexed=False,
)

table(
    "ltpp.MON_DEFL_DEV_CONFIG",
    "Deflectometer set-ups" + UNVERIFIED,
    [configuration_no()],
    [amount("PLATE_RADIUS", "Radius of the load plate", "mm")],
)

table(
    "ltpp.MON_DEFL_DEV_SENSORS",
    "Sensor positions in each deflectometer set-up" + UNVERIFIED,
    [configuration_no(), integer("SENSOR_NO", "Sensor")],
    [number("CENTER_OFFSET", "Distance from the plate's centre; negative behind it", "mm")],
)
