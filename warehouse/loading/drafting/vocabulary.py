"""What agencies call their columns.

Each pattern is matched against a whole name in capitals, with its words joined by `_`. Alternatives that are set
apart by spaces are tried in turn, so the likeliest goes first.
"""


def has(words: str) -> str:
    """A pattern for any name with one of these words in it."""
    return rf"(\w+_)?({words})(_\w+)?"


def but_not(words: str, patterns: str) -> str:
    return " ".join(rf"(?!(\w+_)?({words})(_|$))({pattern})" for pattern in patterns.split())


_NUMBERED = "_?(ID|NUM|NUMBER|NBR|NO|KEY|CODE|NAME)"
_BEGIN, _END = "FROM|FR|BEGIN|BEGINNING|BEG|BGN|START", "TO|END|ENDING"
_ALONG = (
    "MP|MI|MILES?|MILE_?(POST|POINT|PT)|LOG_?MILE|PM|POINT|PT|KM|KP|M|FT|MEAS|MEASURE|RP|DFO|CH|CHAINAGE|"
    "S|STA|STAT|STATION|OFFSET|DISP|DISPLACEMENT"
)
_MARKER = "MARKER|MRKR|RM|RP|REF_?POST"
OFFSET = "DISP|DISPLACEMENT|OFFSET|OFF"
_LIMIT_WORDS = f"{_BEGIN}|{_END}|[BE]MP"

SECTION_ID = but_not(
    f"{_LIMIT_WORDS}|MAINT|CONTROL|LENGTH",
    rf"(\w+_)?(SECTION|SECT|SEC|SEGMENT|SEG|LINK){_NUMBERED} SECTION|SEGMENT|LINK"
    r" (ASSET|FACILITY|PAVEMENT|PMS|BLOCK|UNIQUE|CENTERLINE)_?ID ID|UID",
)
# These name a section only where no limits divide it.
ROAD_ID = r"(STREET|ROAD)_?ID"
# A section's number may start again in each of these.
PARENTS = [rf"NETWORK({_NUMBERED})?", rf"BRANCH_?ID BRANCH({_NUMBERED})?"]
_ROADS = "ROUTE|RTE|RT|HWY|HIGHWAY|ROADWAY|ROAD|STREET|BRANCH"
ROUTE = but_not(
    f"{_LIMIT_WORDS}|TYPE|CLASS|SYSTEM|DIR|DIRECTION|WIDTH|LENGTH|SIGNING|PREFIX|SUFFIX",
    rf"({_ROADS})(_?NAME)? ({_ROADS}){_NUMBERED} (\w+_)?({_ROADS})(_\w+)?{_NUMBERED} NLF_?ID|LRS_?(ID|KEY)",
)
DIRECTION = has("DIR|DIRECTION|ROADBED|CARRIAGEWAY|BOUND")
LANE = r"LANE(_?(ID|NO|NUM|CODE))?"
COUNTY = rf"(COUNTY|CNTY)({_NUMBERED})?"


def _limit(side: str, short: str) -> str:
    return but_not(
        "DATE|YEAR|LAT|LON|LONG|DESC|ADD|ADDR|NODE|GEOMETRY",
        rf"(\w+_)?({side})_(\w+_)?({OFFSET}) (\w+_)?(({side})_?({_ALONG})|({_ALONG})_?({side})|{short})(_(MI|KM|M|FT))?"
        rf" (\w+_)?({side})\d?",
    )


BEGIN, END = _limit(_BEGIN, "B_?MP"), _limit(_END, "E_?MP")
# A lone milepoint is where its row begins.
MILEPOINT = r"MP|MILE_?(POST|POINT)|LOG_?MILE"
BEGIN_MARKER, END_MARKER = (
    but_not(OFFSET, rf"(\w+_)?({side})_?(\w+_)?({_MARKER})({_NUMBERED})?") for side in (_BEGIN, _END)
)
FIRST_M, LAST_M = "GEOMETRY_BEGIN", "GEOMETRY_END"
LENGTH = but_not(
    r"SHAPE|\w*CRACK\w*|PATCH\w*|SLAB|LANE|TOTAL", r"LENGTH|LEN " + has("LENGTH|LEN|LNGTH") + " MILES"
)
WIDTH = but_not(r"SHOULDER|SHLDR?|LANE|MEDIAN|ROW|LIMI\w*|\w*CRACK\w*", f"WIDTH {has('WIDTH|WID|WI')}")

_WORK = r"WORK|TREAT\w*|REHAB\w*|OVERLAY\w*|RESURF\w*|PAVED|PROJECT|COMPLET\w*|DONE|SEAL\w*"
_BUILT = r"CONSTR?\w*|BUILT"
WHEN = " ".join([has("DATE"), has("YEAR|YR|FY")])
YEAR = but_not(f"{_WORK}|{_BUILT}|LAST", r"YEAR|YR " + has("YEAR|YR|FY"))
_SURVEYED = r"SURVEY(ED)?|RATED|INSP\w*|COLLECT\w*|TEST(ED)?|MEASURED"
SURVEY_DATE = but_not(
    rf"{_WORK}|{_BUILT}|EDIT\w*|CREATED|UPDATED?|MODIFIED|NEXT|TYPE|BY",
    rf"(?=\w*DATE){has(_SURVEYED)} ({_SURVEYED})(_ON)? {WHEN}",
)
WORK_DATE = rf"(?=\w*(DATE|YEAR|YR)){has(_WORK)} DONE|COMPLETED|(LAST_)?(PAVED|OVERLAY|RESURFACED)"
WORK = but_not(
    "DATE|YEAR|YR|COST|PLAN|PLANNED|RECOMMENDED|CLASS",
    r"(LAST_)?(WORK|TREATMENT|ACTIVITY|REHAB)(_?(TYPE|NAME|DESC|DESCRIPTION|CODE))? (PROJECT|JOB)_TYPE|TYPE_OF_WORK",
)
WORK_CLASS = r"(WORK|TREATMENT)_?(CLASS|CATEGORY)"
THICKNESS = r"((OVERLAY|LIFT)_)?(THICKNESS|THICK|DEPTH)(_(MM|IN|CM))?"

AVERAGE = "AVG|AVE|AVERAGE|MEAN|MRI|BOTH"
LEFT, RIGHT = "L|LT|LEFT|LWP|LIRI|IRIL", "R|RT|RIGHT|RWP|RIRI|IRIR"
_NO_READING = r"SD|STD|STDEV|DEV|MAX|MIN|INDEX|IDX|RATING|DATE|YEAR|CLASS|FLAG|COUNT|SEVERITY"
READINGS = {
    "iri": but_not(_NO_READING, has("[LR]?IRI[LR]?|MRI|ROUGHNESS|AVGIRI|IRIAVG")),
    "rutting": but_not(f"{_NO_READING}|SCORE|PCT|PERCENT", has(r"RUT|RUTS|RUTTING|RUTDEPTH")),
    "faulting": but_not(f"{_NO_READING}|SCORE|PCT|PERCENT", has("FAULT|FAULTING")),
    # The built-in measure is a share of the lane's area, not a length, a count or a score.
    "cracking": " ".join(
        but_not(rf"{_NO_READING}|SCORE|TRANS\w*|LONG\w*|LEN\w*|FT|M|NO|NUM|SEAL\w*|SQ\w*|AREA", pattern)
        for pattern in (r"(?=\w*(PCT|PERCENT))" + has(r"CRACK\w*"), has(r"CRACK\w*"))
    ),
}
# Indices that fall with wear, and the top of their usual scale.
INDICES = {"PCI": 100, "PCR": 100, "OCI": 100, "CCI": 100, "PDI": 100, "PASER": 10}
INDICES |= {"RQI": 5, "PSI": 5, "PSR": 5, "PQI": 5, "SR": 4}
SCORE = but_not("IRI|DATE|YEAR|BY|SAFETY|PRIORITY", rf"{has('SCORE|RATING')} OVERALL|CONDITION(_INDEX)?")

SECTION = {
    "latitude": "LAT|LATITUDE (BEG|BEGIN|START)_LAT(ITUDE)?",
    "longitude": "LON|LONG|LNG|LONGITUDE (BEG|BEGIN|START)_LON(G|GITUDE)?",
    "lanes": but_not("TURN|PARKING|BIKE|WIDTH", has("LANES") + " LANE_COUNT|NUMLANES"),
    "construction_date": r"(YEAR|YR|DATE)_?BUILT|BUILT|CONSTRUCT(ED|ION_(DATE|YEAR))|CONST_(DATE|YEAR)",
    "asphalt_thickness_mm": r"(AC|HMA|ASPHALT)_THICK\w*|THICKNESS_(AC|HMA)(_\w+)?",
    "structural_number": "SN|STRUCTURAL_NUMBER",
    "area_m2": r"(TRUE_|SECTION_)?AREA(_\w+)?",
}
SECTION_TEXTS = {
    "functional_class": r"F(UNC|UNCT|UNCTIONAL)?_?(CLASS|SYSTEM)|FUNCTIONAL (ROAD_|STREET_)?CLASS",
    "district": rf"(\w+_)?DISTRICT({_NUMBERED})?",
}
ATTRIBUTES = {"county": COUNTY, "ward": "WARD", "region": "REGION", "owner": "OWNER(SHIP)?", "nhs": "NHS"}
SURFACE = r"(DETAILED_)?(PAV|PAVE|PVMT|PAVEMENT|SURF|SURFACE)_?TYPE SURFACE " + has("(PAV|PAVE|SURF)_?TYPE")
SURFACES = {
    "asphalt": r"AC|ACP|AAC|APC|HMA|BIT\w*|ASPH\w*|FLEX\w*|COMP(OSITE)?|BAB|BFD|BOB|BOC",
    "jointed": r"JCP|JPCP?|JRCP?|JOINTED\w*",
    "continuous": r"CRCP?|CONTINUOUS\w*",
    "concrete": r"PCCP?|CONC\w*|RIGID",
}

_SHARE = "PCT|PERCENT|PERC|SHARE"
TRUCK_SHARE = rf"(?=\w*(TRUCK|TRK|HEAVY|COMM)){has(_SHARE)}"
TRUCKS = but_not(
    _SHARE, r"(\w+_)?A?ADTT\w* " + has("TRUCKS") + r" (?=\w*A?ADT)" + has("TRUCK|TRK|HC|COMBINATION")
)
ALL_TRAFFIC = but_not(f"{_SHARE}|TRUCK|YEAR|FUTURE", has(r"A?ADT[A-SU-Z]?"))
ESAL = but_not(r"DESIGN|CUM\w*|TOTAL|20\w*", has("ESALS?"))

SENSOR = r"(?:D|DEFL?|DEFLECTION)_?(\d+)(?:_[A-Z]+)?"
DEFLECTION = {
    "load_kn": r"(ACTUAL|PEAK)_LOAD\w* LOAD(_\w+)?|FORCE\w*",
    "test_date": WHEN,
    "point": r"STATION|POINT\w*|CHAINAGE",
    "drop_id": r"DROP\w*|NOMINAL_LOAD\w*",
    "temperature_c": r"(\w+_)?TEMP\w*",
}
LTPP_LAYERS = {"density": ("DENSITY", r"\w*DENSITY\w*"), "laydown": ("LAYDOWN_TEMP", r"\w*LAY\w*TEMP\w*")}
