"""Refusing a unit that the values belie, such as rut depths of 0.2 said to be millimetres."""

from warehouse.errors import PavecastError
from warehouse.loading.feeds import Feed, Field
from warehouse.loading.spelling import Spelling
from warehouse.loading.staging import Stage
from warehouse.loading.unit_systems import ROWS_JUDGED

# From a few steps to a long project. Miles taken for metres or feet fall below, and feet taken for miles above.
_LENGTH_M = (3, 160_000)
# Where the median of a column's stored values can lie, zeros aside. The usual wrong unit takes it outside.
PLAUSIBLE: dict[str, tuple[float, float]] = {
    "iri": (0.2, 15),
    "rutting": (0.6, 38),
    "faulting": (0.06, 10),
    "thickness_mm": (4, 600),
    "asphalt_thickness_mm": (19, 900),
    "base_thickness_mm": (19, 2000),
    "length_m": _LENGTH_M,
    "width_m": (1.5, 100),
    "load_kn": (3, 400),
    "DENSITY": (1000, 3500),
    "LAYDOWN_TEMP": (65, 215),
}


def refuse_belied_units(
    feeds: list[Feed], spelling: Spelling, grounds: str = "the mapping gives", advice: str = ""
) -> None:
    """Judge the first rows of one sheet's feeds."""
    stage = Stage(spelling.sheet, feeds, spelling)
    judged: dict[str, tuple[str, str, tuple[float, float], Field]] = {}
    for feed in feeds:
        value = {name: f"v{stage.number[field]}" for name, field in feed.fields.items()}
        for name, field in feed.fields.items():
            if name in PLAUSIBLE and field.positions and _is_ours(field):
                judged[value[name]] = field.label, name, PLAUSIBLE[name], field
        if "stated_length_m" in value:
            field = feed.fields["stated_length_m"]
            judged[value["stated_length_m"]] = field.label, "length", _LENGTH_M, field
        elif "end_m" in value and "end_marker" not in value:
            begin, end = feed.fields["begin_m"], feed.fields["end_m"]
            label = f"the length from {begin.label} to {end.label}"
            judged[f"{value['end_m']} - {value['begin_m']}"] = label, "begin and end", _LENGTH_M, end
    if not judged:
        return
    medians = ", ".join(f"median(abs({sql})) filter ({sql} != 0 and isfinite({sql}))" for sql in judged)
    [found] = spelling.sheet.once(f"select {medians} from ({stage.values()} limit {ROWS_JUDGED})")
    for median, (label, name, (low, high), field) in zip(found, judged.values(), strict=True):
        if median is not None and not low <= median <= high:
            raise PavecastError(
                f"{spelling.sheet.source}: in the unit that {grounds}, {label} has a median of "
                f"{median:g} {field.column.unit}, which no road has. {advice or f'Correct the unit of {name}.'}"
            )


def _is_ours(field: Field) -> bool:
    """An agency's own faulting score need not be a depth."""
    return field.column.name != "faulting" or field.column.unit == "mm"
