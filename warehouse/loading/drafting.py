"""Guessing a mapping from a file's column names and values, for a person to check."""

import json
import re
import statistics
import tempfile
from pathlib import Path

import duckdb

from warehouse.errors import PavecastError
from warehouse.loading import cells, files, unit_names, unit_systems
from warehouse.loading.files import PathLike
from warehouse.loading.mapping import CHOICES, table_for
from warehouse.loading.sheet import SAMPLE_ROWS, Sheet, cell, plain
from warehouse.units import US_UNITS

ID = r"(SECTION|SEGMENT|SEC|SEG|LINK)_?(ID|NUM|NUMBER|NO|NAME|KEY)? ID"
ROUTE = r"(ROUTE|RTE|HWY|HIGHWAY|ROAD|STREET)_?(ID|NO|NUM|NUMBER|NAME)?"
ENDS = [
    rf"({end})(_?(MP|MILE|MILEPOST|MILEPOINT|POINT|KM|MEASURE|RP))?"
    for end in ("FROM|BEGIN|BEG|START", "TO|END")
]
WHEN = " ".join(rf"(?!CONSTR|.*BUILT)(\w+_)?({word})(_\w+)?" for word in ("DATE", "YEAR|YR"))
SENSOR = r"(?:D|DEFL?|DEFLECTION)_?(\d+)(?:_[A-Z]+)?"
GUESSES: dict[str, dict[str, str]] = {
    "section": {
        "site_id": ROUTE,
        "length_m": r"(\w+_)?(LENGTH|LEN)(_\w+)?",
        "latitude": "LAT|LATITUDE",
        "longitude": "LON|LONG|LNG|LONGITUDE",
        "lanes": r"(\w+_)?LANES",
        "functional_class": r"F(UNC|UNCTIONAL)?_?(CLASS|SYSTEM)",
        "construction_date": r"(YEAR|DATE)_BUILT|BUILT|CONSTRUCT(ED|ION_(DATE|YEAR))",
        "asphalt_thickness_mm": r"(AC|HMA|ASPHALT)_THICK\w*|THICKNESS_(AC|HMA)(_\w+)?",
        "structural_number": "SN|STRUCTURAL_NUMBER",
    },
    "survey": {
        "iri": r"(\w+_)?(IRI|MRI|ROUGHNESS)(_\w+)?",
        "rutting": r"(\w+_)?RUT\w*",
        "cracking": r"(\w+_)?CRACK\w*",
        "survey_date": rf"SURVEY_(DATE|YEAR)|(SURVEYED|RATED)(_ON)? (?!WORK|TREAT|REHAB){WHEN}",
        "surface": r"(PAVE|PAVEMENT|SURF|SURFACE)_?TYPE|SURFACE",
    },
    "treatment": {
        "work": r"(WORK|TREATMENT|ACTIVITY|REHAB)(_?(TYPE|NAME|CODE))?",
        "treatment_date": rf"(WORK|TREATMENT|REHAB)_(DATE|YEAR) {WHEN}",
        "thickness_mm": r"(OVERLAY_)?THICKNESS(_(MM|IN|CM))?",
    },
    "traffic": {
        "esal": r"(\w+_)?ESALS?",
        "trucks_per_day": r"AADTT\w*|TRUCKS\w*",
        "year": r"(\w+_)?(YEAR|YR)",
    },
    "deflection": {
        "load_kn": r"(ACTUAL|PEAK)_LOAD\w* LOAD(_\w+)?|FORCE\w*",
        "test_date": WHEN,
        "point": r"STATION|POINT\w*|CHAINAGE",
        "drop_id": r"DROP\w*|NOMINAL_LOAD\w*",
        "temperature_c": r"(\w+_)?TEMP\w*",
    },
    "density": {"DENSITY": r"\w*DENSITY\w*"},
    "laydown": {"LAYDOWN_TEMP": r"\w*LAY\w*TEMP\w*"},
}
NEEDS = {
    "treatment": ["work"],
    "traffic": ["esal", "trucks_per_day"],
    "density": ["DENSITY"],
    "laydown": ["LAYDOWN_TEMP"],
}
# Indices that fall with wear, and the top of their usual scale.
INDICES = {"PCI": 100, "PCR": 100, "RQI": 5, "PSI": 5, "PSR": 5, "PQI": 5, "SR": 4, "PASER": 10}
UNKNOWN = "?"


def draft_mapping(path: PathLike) -> str:
    """TOML for `load(mapping=...)`, guessed from a file or folder. What cannot be guessed is left as "?"."""
    with tempfile.TemporaryDirectory() as scratch, duckdb.connect() as con:
        drafts: dict[tuple[str, ...], _Draft] = {}
        for sheet in files.read([path], Path(scratch), set()):
            if sheet.open(con) and tuple(sheet.header) not in drafts:
                drafts[tuple(sheet.header)] = _Draft(sheet)
    if not drafts:
        raise PavecastError(f"{path} has no rows to draft a mapping from.")
    lines = [f'# A draft: check each line, and replace every "{UNKNOWN}".']
    measures: dict[str, list[str]] = {}
    for draft in drafts.values():
        lines += draft.lines(named=len(drafts) > 1)
        measures |= draft.measures
    return "\n".join([*lines, *(line for block in measures.values() for line in block), ""])


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


class _Draft:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet, self.used = sheet, set[str]()
        self.measures: dict[str, list[str]] = {}
        texts = ", ".join(f"{cell(n)}::varchar" for n in range(len(sheet.header)))
        rows = sheet.run(f"select {texts} from {sheet.view} limit {100 * SAMPLE_ROWS}")
        self.values = {
            name: [row[n] for row in rows if row[n]] for n, name in enumerate(sheet.header) if name
        }

    def find(self, pattern: str) -> str | None:
        """The first column whose name fits. Alternatives set apart by spaces are tried in turn."""
        return next(
            (name for shape in pattern.split() for name in self.values if re.fullmatch(shape, plain(name))),
            None,
        )

    def lines(self, named: bool) -> list[str]:
        composite = [name for name in map(self.find, (ROUTE, *ENDS)) if name]
        section = self.find(ID) or (composite if len(composite) > 1 else UNKNOWN)
        self.used |= set(section) if isinstance(section, list) else {section}
        layered = "SHRP_ID" in self.sheet.positions
        lines = []
        for kind, guesses in GUESSES.items():
            found = {ours: name for ours, pattern in guesses.items() if (name := self.find(pattern))}
            if layered != (kind in ("density", "laydown")) or not (body := self._body(kind, found)):
                continue
            lines += ["", f"[[{kind}]]" if named else f"[{kind}]"]
            lines += [f"files = {_quoted(re.sub(r'[0-9]+', '*', self.sheet.name))}"] * named
            lines += [f"section_id = {_quoted(section)}"] * (not layered) + body
        if unused := [name for name in self.values if name not in self.used]:
            lines += ["", f"# Not mapped: {_quoted(unused)}"]
        return lines

    def _body(self, kind: str, found: dict[str, str]) -> list[str]:
        target, more = table_for(kind), []
        if kind == "survey":
            more = self._indices()
            if not more and not found.keys() & {"iri", "rutting", "cracking"}:
                return []
        elif kind == "deflection":
            if not (more := self._sensors()):
                return []
            found.setdefault("load_kn", UNKNOWN)
        elif not found.keys() & NEEDS.get(kind, found.keys()):
            return []
        for when in {"survey_date", "treatment_date", "year"} & set(target.key):
            found.setdefault(when, UNKNOWN)
        units = {"iri": "m/km", "rutting": "mm"} | {
            name: column.unit for name, column in target.columns.items()
        }
        self.used |= set(found.values())
        return [self._line(ours, name, units.get(ours, "")) for ours, name in found.items()] + more

    def _line(self, ours: str, name: str, stored: str) -> str:
        settings = ""
        if stored in US_UNITS:
            settings = f", unit = {_quoted(self._unit(ours, name, stored))}"
        if ours == "iri" and 0 in self._numbers(name):
            settings += ", missing = 0"
        if ours in CHOICES and (
            odd := sorted({text for text in self.values[name] if text.lower() not in CHOICES[ours]})
        ):
            pairs = ", ".join(f"{_quoted(text)} = {_quoted(UNKNOWN)}" for text in odd[:30])
            choices = " or ".join(CHOICES[ours])
            return f"{ours} = {{ column = {_quoted(name)}, values = {{ {pairs} }} }}  # {choices}"
        line = (
            f"{ours} = {{ column = {_quoted(name)}{settings} }}" if settings else f"{ours} = {_quoted(name)}"
        )
        return f"{line}  # {', '.join(unit_names.family(stored))}" if f'"{UNKNOWN}"' in settings else line

    def _numbers(self, name: str) -> list[float]:
        numbers = (
            cells.spelt_number(text, "comma" if self.sheet.semicolons else "point")
            for text in self.values.get(name, ())
        )
        return [number for number in numbers if number is not None]

    def _unit(self, ours: str, name: str, stored: str) -> str:
        """The unit that ends the column's name, else the only one that its values can have."""
        words = plain(name).split("_")
        for ending in ("/".join(words[-2:]), words[-1]):
            if unit_names.named(ending) in unit_names.family(stored):
                return unit_names.named(ending)
        sizes = [number for number in self._numbers(name) if number]
        # A thickness of 12 may as well be centimetres as inches.
        system = (
            unit_systems.verdict(ours, statistics.median(sizes))
            if sizes and "thickness" not in ours
            else None
        )
        return {"metric": stored, "us": US_UNITS[stored].name, None: UNKNOWN}[system]

    def _indices(self) -> list[str]:
        lines = []
        for index, top in INDICES.items():
            if name := self.find(rf"(\w+_)?{index}"):
                self.used.add(name)
                lines.append(f"{index.lower()} = {_quoted(name)}")
                top = 100 if max(self._numbers(name), default=0) > top else top
                self.measures[index] = [
                    "",
                    f"[measure.{index.lower()}]",
                    "minimum = 0",
                    f"maximum = {top}",
                    "falls_with_wear = true",
                ]
        return lines

    def _sensors(self) -> list[str]:
        sensors = {
            int(found[1]): name for name in self.values if (found := re.fullmatch(SENSOR, plain(name)))
        }
        if len(sensors) < 3:
            return []
        self.used |= set(sensors.values())
        # D1, D2, D3 number the sensors; D0, D30, D60 place them.
        placed = max(sensors) > len(sensors)
        offsets = ", ".join(
            f"{_quoted(f'{n}' if placed else f'{UNKNOWN}{n}')} = {_quoted(name)}"
            for n, name in sensors.items()
        )
        offset_unit = "mm" if max(sensors) > 400 else "cm" if max(sensors) > 100 else UNKNOWN
        return [
            f"unit = {_quoted(self._unit('deflection', sensors[min(sensors)], 'micron'))}  # micron, mm, mil",
            f"offset_unit = {_quoted(offset_unit)}  # mm, cm, in",
            f"offsets = {{ {offsets} }}",
        ]
