"""LTPP tables on climate: MERRA by grid cell, and virtual weather stations by section."""

from warehouse.tables.declare import Column, amount, integer, number, table, text
from warehouse.tables.ltpp_keys import month, section, year


def merra_id() -> Column:
    return integer("MERRA_ID", "Cell of the MERRA-2 climate grid")


def frost(suffix: str = "") -> list[Column]:
    return [
        amount(f"FREEZE_INDEX{suffix}", "Degree-days below freezing", "degC-days"),
        amount(f"FREEZE_THAW{suffix}", "Days that crossed freezing", "days"),
    ]


table(
    "ltpp.MERRA_GRID_SECTION",
    "The climate cell of each section",
    section(),
    [
        merra_id(),
        number("LATITUDE", "Latitude of the cell, not of the section", "deg", (-90, 90)),
        number("LONGITUDE", "Longitude of the cell, not of the section", "deg", (-180, 180)),
        number("ELEVATION", "Height of the cell", "m"),
    ],
)

table(
    "ltpp.CLM_SITE_VWS_LINK",
    "The virtual weather station of each section or SPS project, in the Standard Data Release",
    section(),
    [text("VWS_ID", "Virtual weather station: the state code and SHRP_ID of the place it was made for")],
)

for span, when in {"YEAR": (year,), "MONTH": (year, month)}.items():
    table(
        f"ltpp.MERRA_TEMP_{span}",
        f"Temperature of each climate cell by {span.lower()}",
        [merra_id(), *(part() for part in when)],
        [
            number("TEMP_AVG", "Mean of hourly air temperatures", "degC"),
            number("TEMP_MEAN_AVG", "Mean of daily mid-range air temperatures", "degC"),
            *frost(),
        ],
    )
    table(
        f"ltpp.MERRA_PRECIP_{span}",
        f"Precipitation of each climate cell by {span.lower()}",
        [merra_id(), *(part() for part in when)],
        [
            amount("PRECIPITATION", "Precipitation, as water", "mm"),
            number("EVAPORATION", "Evaporation from the surface", "mm"),
            integer("PRECIP_DAYS", "Days with data, not days with rain", "days"),
        ],
    )


def station_tables(span: str, short: str, suffix: str, note: str = "") -> None:
    def key() -> list[Column]:
        return [*section(), year(), *([month()] if span == "MONTH" else [])]

    def station() -> Column:
        return text("VWS_ID", "Virtual weather station; nearly every section has its own")

    table(
        f"ltpp.CLM_VWS_TEMP_{span}",
        f"Temperature at each section, interpolated from weather stations{note}",
        key(),
        [station(), number(f"MEAN_{short}_TEMP_AVG", "Mean air temperature", "degC"), *frost(suffix)],
    )
    table(
        f"ltpp.CLM_VWS_PRECIP_{span}",
        f"Precipitation at each section, interpolated from weather stations{note}",
        key(),
        [
            station(),
            amount(f"TOTAL_{short}_PRECIP", "Precipitation, as water", "mm"),
            amount(f"TOTAL_SNOWFALL{suffix}", "Snowfall", "mm"),
        ],
    )


station_tables("ANNUAL", "ANN", "_YR")
station_tables("MONTH", "MON", "_MONTH", ". Its column names are unverified against an FHWA export")
