"""An agency's own records. A mapping file fills these tables."""

from warehouse.tables.declare import Column, amount, day, flag, integer, number, table, text
from warehouse.units import BY_MEASURE


def section_id() -> Column:
    return text("section_id", "The agency's name for the section")


def surface() -> Column:
    return text("surface", "asphalt, jointed, continuous, or concrete where its kind is not known")


table(
    "agency.section",
    "Road sections",
    [section_id()],
    [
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
        text("route", "Route or street, in the agency's words"),
        text("district", "District, in the agency's words"),
        amount("width_m", "Paved width", "m"),
        amount("area_m2", "Paved area", "m2"),
    ],
    indexed=False,
)

table(
    "agency.attribute",
    "Whatever else the agency groups or picks its sections by",
    [section_id(), text("attribute", "Name of the attribute, in lower case")],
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
    [
        section_id(),
        day("survey_date", "Date of the survey; 1 July where only the year is known"),
        text("measure", "A measure in core.measure"),
    ],
    [number("value", "The reading", BY_MEASURE), surface()],
    indexed=False,
)

table(
    "agency.treatment",
    "Work done",
    [
        section_id(),
        day("treatment_date", "Date of the work"),
        text("work", "The work, in the agency's words"),
    ],
    [
        text(
            "work_class",
            "rebuild, overlay, skin, sealing, patching, concrete repair or off lane; overlay if not given",
        ),
        amount("thickness_mm", "Thickness laid", "mm"),
    ],
    indexed=False,
)

table(
    "agency.traffic",
    "Yearly traffic",
    [section_id(), integer("year", "Calendar year", bounds=(1900, 2100))],
    [
        amount("esal", "Equivalent single axle loads in the year", "ESAL"),
        amount("trucks_per_day", "Trucks on an average day", "trucks/day"),
    ],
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
