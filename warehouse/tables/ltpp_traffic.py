"""LTPP tables on traffic."""

from warehouse.tables.declare import amount, day, integer, table
from warehouse.tables.ltpp_keys import period, year

table(
    "ltpp.TRF_TREND",
    "Yearly traffic in the test lane. A year repeats under several construction numbers: never sum it, "
    "use core.traffic_year",
    [*period(), year()],
    [
        amount("ANNUAL_ESAL_TREND", "Equivalent single axle loads in the year", "ESAL"),
        amount("ANNUAL_GESAL_TREND", "The same for a generic pavement structure", "ESAL"),
        amount("AADTT_ALL_TRUCKS_TREND", "Trucks on an average day", "trucks/day"),
        amount("ANNUAL_TRUCK_VOLUME_TREND", "Trucks in the year"),
    ],
)

table(
    "ltpp.TRF_ESAL_INPUTS_SUMMARY",
    "The structure assumed when axle loads were converted to ESAL",
    period(),
    [
        day("END_DATE", "Last day on which the row holds"),
        integer("FUNC_CLASS", "Functional class: 1-9 rural, 11-19 urban"),
        integer("PAVE_TYPE_ESAL", "Pavement type code"),
        amount("SN_VALUE", "Structural number; none over concrete"),
        amount("D_VALUE", "Effective slab thickness", "mm"),
    ],
)
