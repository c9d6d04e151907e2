"""LTPP tables on what and where each section is, and the work done to it."""

from warehouse.tables.declare import amount, day, integer, number, table, text
from warehouse.tables.ltpp_keys import period, section

table(
    "ltpp.EXPERIMENT_SECTION",
    "Construction numbers of each section and SPS project, with their experiment assignment",
    period(),
    [
        day("CN_ASSIGN_DATE", "Start of the construction number; for number 1, entry to the study"),
        text("CN_CHANGE_REASON", "Work codes that opened the construction number, comma-separated"),
        text("GPS_SPS", "G for a general study, S for a specific one"),
        text("EXPERIMENT_NO", "Experiment within the study"),
        text("STATUS", "O once out of the study"),
        day("ASSIGN_DATE", "Start of the experiment assignment"),
        day("DEASSIGN_DATE", "End of the experiment assignment, not of the construction number"),
        text("SEAS_ID", "Seasonal monitoring site, if any"),
        text("SUPPLEMENTAL", "S for a section that the agency added to an SPS project"),
        text("PAVEMENT_FAMILY", "Surface and base type, in newer releases; AC... is asphalt-surfaced"),
    ],
)

table(
    "ltpp.SECTION_COORDINATES",
    "Location of each section",
    section(),
    [
        number("LATITUDE", "Latitude", "deg", (-90, 90)),
        number("LONGITUDE", "Longitude", "deg", (-180, 180)),
        number("ELEVATION", "Height above sea level", "m"),
    ],
)

table(
    "ltpp.SECTION_GENERAL_EXP",
    "Geometry of each section",
    section(),
    [
        integer("MONITORED_LANE", "Lane under study, counted from the outside"),
        amount("LANE_WIDTH", "Width of that lane", "m"),
        amount("SECTION_LENGTH", "Length of the section", "m"),
        amount("SPEED_LIMIT", "Posted speed", "km/h"),
    ],
)

table(
    "ltpp.SHRP_INFO",
    "Functional class and lanes of each section, as they changed",
    [*section(), day("START_DATE", "First day on which the row holds")],
    [
        day("END_DATE", "Last day on which the row holds"),
        integer("FUNC_CLASS", "Functional class: 1-9 rural, 11-19 urban"),
        integer("LTPP_LANE", "Lane under study"),
        integer("LANES_LTPP_DIR", "Lanes in the direction under study"),
        integer("LANES_NON_LTPP_DIR", "Lanes in the other direction"),
    ],
)

table(
    "ltpp.PROJECT_HIST_AGE_EXP",
    "When each section was first built",
    section(),
    [
        day("CONSTRUCTION_DATE", "Completion of the original pavement"),
        day("TRAFFIC_OPEN_DATE", "Opening to traffic"),
        integer("YEAR_WIDENED", "Year in which lanes were added"),
    ],
)

table(
    "ltpp.CONSTRUCTION_EVENTS_EXP",
    "Work done to each section. It has no key: one kind of work can be recorded twice on one day",
    [],
    [
        *period(),
        day("IMP_DATE", "Date of the work"),
        integer("IMP_TYPE", "Work code; core.work_code names and classes it"),
        amount("IMP_QUANTITY", "Amount of work, in IMP_QUANTITY_UNITS"),
        integer("IMP_QUANTITY_UNITS", "Code for the unit of IMP_QUANTITY"),
        amount("IMP_THICKNESS", "Thickness laid", "mm"),
    ],
    aliases=("RHB_IMP", "MNT_IMP"),
)
