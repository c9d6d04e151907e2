"""An agency's own records. A mapping file fills these tables."""

from warehouse.tables.declare import Column, amount, day, flag, integer, number, table, text
from warehouse.units import BY_MEASURE

YEARS = (1900, 2100)
# Wider than any route is long.
MILEPOINTS = (-2e7, 2e7)


def section_id() -> Column:
    return text("section_id", "The agency's name for the section")


def surface() -> Column:
    return text("surface", "asphalt, jointed, continuous, or concrete where its kind is not known")


def year_described() -> Column:
    return integer("year", "Year in which this held; null where it has no date", bounds=YEARS)


def left_out_reason() -> Column:
    return text("left_out_reason", "Why this length is counted out of the network's shares, if it is")


def description() -> list[Column]:
    return [
        text("site_id", "Group of sections that share their fate, such as a route"),
        surface(),
        number("latitude", "Latitude", "deg", (-90, 90)),
        number("longitude", "Longitude", "deg", (-180, 180)),
        amount("length_m", "Length", "m"),
        amount("lanes", "Lanes that the section stands for"),
        text("functional_class", "Functional class, in the agency's words"),
        text("climate_zone", "Climate zone, in the agency's words"),
        day("construction_date", "Completion of the original pavement"),
        amount("asphalt_thickness_mm", "Asphalt thickness before any recorded treatment", "mm"),
        amount("base_thickness_mm", "Base and subbase thickness", "mm"),
        amount("structural_number", "Structural number before any recorded treatment"),
        amount("trucks_per_day", "Truck traffic, where one undated figure is all there is", "trucks/day"),
        text("district", "District, in the agency's words"),
        amount("width_m", "Paved width", "m"),
        amount("area_m2", "Paved area", "m2"),
    ]


def attribute() -> Column:
    return text("attribute", "Name of the attribute, in lower case")


def survey_key() -> list[Column]:
    return [
        day("survey_date", "Date of the survey; 1 July where only the year is known"),
        text("measure", "A measure in core.measure"),
    ]


def work_key() -> list[Column]:
    return [day("treatment_date", "Date of the work"), text("work", "The work, in the agency's words")]


def work_done() -> list[Column]:
    return [
        text("work_class", "rebuild, overlay, skin, sealing, patching, concrete repair or off lane"),
        amount("thickness_mm", "Thickness laid", "mm"),
    ]


def traffic() -> list[Column]:
    return [
        amount("esal", "Equivalent single axle loads in the year", "ESAL"),
        amount("trucks_per_day", "Trucks on an average day", "trucks/day"),
    ]


def geometry() -> Column:
    return text("geometry", "The line as well-known text, in longitude and latitude")


def limits() -> list[Column]:
    """Where a row lies, as it was delivered: begin may be past end, and rows may overlap."""
    return [
        text("route", "Route, with its direction where the agency measures each by itself"),
        text("begin_marker", "Reference marker from which begin_m is measured, if there is one"),
        number("begin_m", "Where the row begins, along the route or past its marker", "m", MILEPOINTS),
        text("end_marker", "Reference marker from which end_m is measured, if there is one"),
        number("end_m", "Where the row ends, along the route or past its marker", "m", MILEPOINTS),
        number("stated_length_m", "Length from begin to end, where given", "m", (0, MILEPOINTS[1])),
    ]


table(
    "agency.section",
    "Road sections: one row each, or one a year where their attributes change",
    [section_id(), year_described()],
    [
        *description(),
        text("route", "Route or street, in the agency's words"),
        left_out_reason(),
    ],
    indexed=False,
)

table(
    "agency.attribute",
    "Whatever else the agency groups or picks its sections by",
    [section_id(), year_described(), attribute()],
    [text("value", "Its value, as text")],
    indexed=False,
)

table(
    "agency.measure",
    "Measures of condition beyond the built-in ones",
    [text("measure", "Name of the measure, in lower case")],
    [
        text("unit", "Unit of its values"),
        number("minimum", "Lowest possible value", BY_MEASURE),
        number("maximum", "Highest possible value", BY_MEASURE),
        flag("falls_with_wear", "True where lower is worse"),
        number("good", "Limit between Good and Fair", BY_MEASURE),
        number("poor", "Limit between Fair and Poor", BY_MEASURE),
        amount("resurfacing_step", "Least improvement between surveys that implies work", BY_MEASURE),
        text("description", "What it measures"),
    ],
)

table(
    "agency.survey",
    "Condition readings",
    [section_id(), *survey_key()],
    [number("value", "The reading", BY_MEASURE), surface()],
    indexed=False,
)

table(
    "agency.treatment",
    "Work done or planned",
    [section_id(), *work_key()],
    work_done(),
    indexed=False,
)

table(
    "agency.traffic",
    "Yearly traffic",
    [section_id(), integer("year", "Calendar year", bounds=YEARS)],
    traffic(),
    indexed=False,
)

table(
    "agency.deflection",
    "Deflection basins, one row for each sensor of each drop",
    [
        section_id(),
        day("test_date", "Date of the test"),
        text("point", "Test point within the section"),
        text("drop_id", "Drop at the test point"),
        number("offset_cm", "Distance of the sensor from the plate's centre", "cm"),
    ],
    [
        amount("load_kn", "Peak load", "kN"),
        number("deflection_micron", "Peak deflection", "micron"),
        number("temperature_c", "Surface temperature", "degC"),
    ],
    indexed=False,
)

table("agency.line", "Centre lines of sections", [section_id(), geometry()], [], indexed=False)

table(
    "agency.setting",
    "How records by milepoint are made into sections, and the steps given for built-in measures",
    [text("name", "sections, section_length_m, limit_unit, hpms_state or MEASURE_resurfacing_step")],
    [text("value", "Its value, as text")],
    indexed=False,
)

table(
    "agency.route_section",
    "What is known of stretches of road, by milepoint",
    [
        *limits(),
        year_described(),
        text("name", "The agency's name for the stretch, where it is one of its management sections"),
        left_out_reason(),
    ],
    [
        *description(),
        amount("two_way_lanes", "Lanes in both directions, which count where lanes is not given"),
    ],
    indexed=False,
)

table(
    "agency.route_attribute",
    "Whatever else the agency groups or picks its roads by, by milepoint",
    [*limits(), year_described(), attribute()],
    [text("value", "Its value, as text")],
    indexed=False,
)

table(
    "agency.route_survey",
    "Condition readings, by milepoint",
    [*limits(), *survey_key()],
    [number("value", "The reading", BY_MEASURE), surface()],
    indexed=False,
)

table(
    "agency.route_treatment",
    "Work done or planned, by milepoint",
    [*limits(), *work_key()],
    work_done(),
    indexed=False,
)

table(
    "agency.route_traffic",
    "Yearly traffic, by milepoint",
    [*limits(), integer("year", "Calendar year", bounds=YEARS)],
    traffic(),
    indexed=False,
)

table(
    "agency.route_line",
    "Centre lines of routes, each running from its begin to its end",
    [*limits(), geometry()],
    [],
    indexed=False,
)
