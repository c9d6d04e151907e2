"""The key columns that LTPP tables share."""

from warehouse.tables.declare import Column, integer, text


def section() -> list[Column]:
    return [
        integer("STATE_CODE", "State or province; FIPS code in the US", bounds=(1, 99)),
        text("SHRP_ID", "Section within its state: four characters, leading zeros included"),
    ]


def construction_no() -> Column:
    return integer("CONSTRUCTION_NO", "Starts at 1 and rises with each piece of work", bounds=(0, 999))


def period() -> list[Column]:
    return [*section(), construction_no()]


def layer() -> list[Column]:
    return [*period(), integer("LAYER_NO", "Layer, counted up from the subgrade at 1", bounds=(0, 99))]


def year() -> Column:
    return integer("YEAR", "Calendar year", bounds=(1900, 2100))


def month() -> Column:
    return integer("MONTH", "Calendar month", bounds=(1, 12))
