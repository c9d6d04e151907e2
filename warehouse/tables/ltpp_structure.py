"""LTPP tables on layers and their mixes."""

from warehouse.tables.declare import PERCENT, Column, amount, integer, number, table, text
from warehouse.tables.ltpp_keys import layer


def layer_description() -> list[Column]:
    return [
        integer("DESCRIPTION", "Role of the layer; core.layer.role names it"),
        text("LAYER_TYPE", "AC asphalt, PC concrete, GB GS granular, TB TS treated, SS subgrade, EF fabric"),
        amount("REPR_THICKNESS", "Representative thickness; 0 is a removed layer", "mm"),
        integer("MATL_CODE", "Material code"),
        text("MATL_CODE_EXP", "Material, in words"),
    ]


table(
    "ltpp.TST_L05B",
    "Layers of each section. Every construction number restates the whole stack",
    layer(),
    [*layer_description(), text("PROJECT_LAYER_CODE", "Names the same layer across an SPS project")],
    aliases=("SECTION_LAYER_STRUCTURE",),
)

table(
    "ltpp.ANALYSIS_TST_AC",
    "Representative mix properties of each asphalt layer",
    layer(),
    [
        *layer_description(),
        number("AIR_VOIDS_AVG_WP", "Air voids in the wheel path", "%", PERCENT),
        number("AIR_VOIDS_AVG_NWP", "Air voids outside the wheel path", "%", PERCENT),
        number("VOIDS_MINERAL_AGGR", "Voids in the mineral aggregate (VMA)", "%", PERCENT),
        number("VOIDS_FILLED_ASPHALT", "Voids filled with asphalt (VFA)", "%"),
        number("ASPHALT_CONTENT_MEAN", "Binder content by weight", "%", PERCENT),
        amount("BSG", "Bulk specific gravity of cores"),
        amount("MAX_SPEC_GRAVITY", "Maximum specific gravity"),
        number("NO_4_PASSING", "Aggregate passing the No. 4 sieve", "%", PERCENT),
        number("NO_200_PASSING", "Aggregate passing the No. 200 sieve", "%", PERCENT),
    ],
)


def reading_no() -> Column:
    return integer("READING_NO", "Tells several readings of one layer apart (our name, not LTPP's)")


table(
    "ltpp.AC_DENSITY_MEAS",
    "Densities measured during construction. The keys are LTPP's; the other column names are ours",
    [*layer(), reading_no()],
    [amount("DENSITY", "In-place density (our name, not LTPP's)", "kg/m3")],
    aliases=("AC_DENSITY_MEAS_EXP",),
)

table(
    "ltpp.AC_CONSTRUCTION_TEMPS_EXP",
    "Mix temperatures during construction. The keys are LTPP's; the other column names are ours",
    [*layer(), reading_no()],
    [number("LAYDOWN_TEMP", "Temperature of the mix as laid (our name, not LTPP's)", "degC")],
)
