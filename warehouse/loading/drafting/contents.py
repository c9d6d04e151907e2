"""Guessing the blocks that one kind of sheet fills."""

import re
from functools import cache

import duckdb

from warehouse import definitions
from warehouse.loading import layers
from warehouse.loading.blocks import YEAR
from warehouse.loading.drafting import dates, places, scores, sizes, vocabulary
from warehouse.loading.drafting.lines import UNKNOWN, Block, Line, in_sql
from warehouse.loading.drafting.places import Place
from warehouse.loading.drafting.samples import Sample
from warehouse.loading.mapping import CHOICES, table_for
from warehouse.loading.sheet import plain
from warehouse.units import System

MAX_CODES = 30
# Where more rows than this share a place and date, a column of the place is missing, and a mean would hide it.
FEW = 0.2


@cache
def _work_names() -> list[str]:
    [view] = (view for view in definitions.views() if view.name == "core.work_name")
    with duckdb.connect() as con:
        return [pattern for (pattern,) in con.sql(view.query).select("pattern").fetchall()]


class Contents:
    def __init__(self, sample: Sample, place: Place, known: System | None) -> None:
        self.sample, self.place, self.known = sample, place, known
        self.measures: list[Block] = []

    def _text(self, ours: str, name: str) -> Line:
        self.sample.used.add(name)
        return Line(ours, name)

    def _number(self, kind: str, ours: str, name: str) -> Line:
        return sizes.line(self.sample, ours, name, table_for(kind).columns[ours].unit, self.known)

    def _repeats(self, when: list[str], values: list[str]) -> list[Line]:
        """Ask for the mean where a few rows of one place and date disagree."""
        clashes = self.sample.clashes(self.place.columns + when, values) if self.place.columns else 0
        by_lane = self.sample.find(vocabulary.LANE) and self.place.by_milepoint
        note = f"{clashes:,} rows differ from another of the same place and date"
        active = bool(by_lane) or clashes <= FEW * len(self.sample.rows)
        return [Line("repeats", "mean", note, active)] if clashes else []

    def survey(self) -> list[Line]:
        found, own = scores.readings(self.sample, self.known), scores.own_scores(self.sample)
        found |= {line: [name] for line, (name, _) in own.items()}
        if yearly := any(YEAR in names[0] for names in found.values()):
            # A column without a year would be taken for the reading of every year.
            self.sample.used -= {name for names in found.values() for name in names if YEAR not in name}
            found = {line: names for line, names in found.items() if YEAR in names[0]}
        if not found:
            return []
        self.measures = [block for line, (_, block) in own.items() if line in found]
        dating, when = dates.survey_lines(self.sample, yearly)
        values = [name for names in found.values() for name in names]
        return [*dating, *self._repeats(when, values), *found, *self.surface()]

    def surface(self) -> list[Line]:
        """The surface goes with the surveys if there are any, as it may change between them."""
        name = self.sample.find(vocabulary.SURFACE)
        if not name or name in self.sample.used:
            return []
        self.sample.used.add(name)
        codes = sorted({text for text in self.sample.values(name) if text.lower() not in CHOICES["surface"]})
        kinds = {code: _surface(code) for code in codes[:MAX_CODES]}
        value = {"column": name} | ({"values": kinds} if kinds else {})
        if UNKNOWN not in kinds.values():
            return [Line("surface", value)]
        return [Line("surface", value, f"fill in with {', '.join(CHOICES['surface'])}", active=False)]

    def section(self) -> list[Line]:
        sample, lines = self.sample, []
        if not self.place.by_milepoint:
            if route := sample.find(vocabulary.ROUTE, lambda name: [name] != self.place.columns):
                lines += [self._text("site_id", route), self._text("route", route)]
            lines += self._length()
        for ours, pattern in (vocabulary.SECTION | {"width_m": vocabulary.WIDTH}).items():
            if ours == "construction_date":
                name = sample.find(pattern, lambda name: dates.is_date(sample, name))
                lines += [dates.optional_line(sample, ours, name)] if name else []
            elif name := sample.find_number(pattern):
                line = self._number("section", ours, name)
                # A warehouse can do without these, so a question about one need not stop the load.
                line.active = line.settings.get("unit") != UNKNOWN
                lines.append(line)
        return lines + self._texts(vocabulary.SECTION_TEXTS) + self.surface()

    def _length(self) -> list[Line]:
        if name := self.sample.find_number(vocabulary.LENGTH):
            return [self._number("section", "length_m", name)]
        if not (limits := places.length_between_limits(self.sample, self.known)):
            return []
        begin, end, unit = limits
        self.sample.used |= {begin, end}
        return [
            Line(
                "length_m", {"sql": f"abs({in_sql(end)} - {in_sql(begin)})", "unit": unit}, reads=[begin, end]
            )
        ]

    def attribute(self) -> list[Line]:
        return self._texts(vocabulary.ATTRIBUTES)

    def _texts(self, patterns: dict[str, str]) -> list[Line]:
        return [
            self._text(ours, name) for ours, shape in patterns.items() if (name := self.sample.find(shape))
        ]

    def described(self, lines: list[Line]) -> list[Line]:
        """What a block of a section's attributes needs besides them, where these differ between its rows."""
        values = [name for line in lines for name in line.columns if line.active and name in self.sample.rows]
        if not values or not self.sample.clashes(self.place.columns, values):
            return []
        year = dates.year_line(self.sample)
        if not year:
            return self._repeats([name for name in [dates.survey_column(self.sample)] if name], values)
        return [year, *self._repeats(year.columns or dates.columns(self.sample)[-1:], values)]

    def treatment(self, is_survey: bool) -> list[Line]:
        sample = self.sample
        work, work_class = sample.find(vocabulary.WORK), sample.find(vocabulary.WORK_CLASS)
        # Among surveys, a date is the survey's unless its name says otherwise.
        patterns = vocabulary.WORK_DATE + f" {vocabulary.WHEN}" * (not is_survey and bool(work or work_class))
        when = sample.find(patterns, lambda name: dates.is_date(sample, name))
        if not when and (is_survey or not (work or work_class)):
            return []
        undated = Line("treatment_date", dates.FROM_NAME if sample.year_in_name else UNKNOWN)
        lines = [dates.optional_line(sample, "treatment_date", when) if when else undated]
        lines += [self._text("work", work)] if work else []
        if name := work_class or work:
            lines += self._work_class(name, always=bool(work_class))
        if name := sample.find_number(vocabulary.THICKNESS):
            lines.append(self._number("treatment", "thickness_mm", name))
        return lines

    def _work_class(self, name: str, always: bool) -> list[Line]:
        """The load knows the usual names for work. The others are questions."""
        self.sample.used.add(name)
        unknown = [
            text
            for text in self.sample.values(name).value_counts().index
            if text.lower() not in CHOICES["work_class"]
            and not any(re.search(p, text) for p in _work_names())
        ]
        if not unknown:
            return [Line("work_class", name)] if always else []
        value = {"column": name, "values": dict.fromkeys(unknown[:MAX_CODES], UNKNOWN)}
        return [Line("work_class", value, ", ".join(CHOICES["work_class"]))]

    def trucks(self) -> Line | None:
        sample = self.sample
        if name := sample.find_number(vocabulary.TRUCKS):
            return self._number("traffic", "trucks_per_day", name)
        traffic, share = (
            sample.find_number(vocabulary.ALL_TRAFFIC),
            sample.find_number(vocabulary.TRUCK_SHARE),
        )
        if not traffic or not share:
            return None
        sample.used |= {traffic, share}
        per_cent = " / 100" if sample.numbers(share).max() > 1 else ""
        return Line(
            "trucks_per_day",
            {"sql": f"{in_sql(traffic)} * {in_sql(share)}{per_cent}"},
            reads=[traffic, share],
        )

    def traffic(self, trucks: Line | None) -> list[Line]:
        """Yearly traffic. There is none where rows have no year, or repeat one count in every year."""
        lines = [trucks] if trucks else []
        if name := self.sample.find_number(vocabulary.ESAL):
            lines.append(self._number("traffic", "esal", name))
        values = [name for line in lines for name in line.columns]
        if any(YEAR in name for name in values):
            return lines
        repeated = self.sample.rows.duplicated(self.place.columns or None).any()
        if not lines or (not name and repeated and not self.sample.clashes(self.place.columns, values)):
            return []
        if year := dates.year_line(self.sample):
            return [year, *self._repeats(year.columns or dates.columns(self.sample)[-1:], values), *lines]
        return [Line("year", UNKNOWN), *lines] if name else []

    def line(self) -> list[Line]:
        return [self._text("geometry", layers.GEOMETRY)] if self.sample.has_shapes else []

    def deflection(self) -> list[Line]:
        sample = self.sample
        matches = ((re.fullmatch(vocabulary.SENSOR, sample.words(name)), name) for name in sample.names)
        sensors = {int(found[1]): name for found, name in matches if found}
        if len(sensors) < 3:
            return []
        sample.used.update(sensors.values())
        found = {ours: name for ours, shape in vocabulary.DEFLECTION.items() if (name := sample.find(shape))}
        lines = [] if "load_kn" in found else [Line("load_kn", {"column": UNKNOWN, "unit": UNKNOWN})]
        for ours, name in found.items():
            is_number = ours in ("load_kn", "temperature_c")
            lines.append(self._number("deflection", ours, name) if is_number else self._text(ours, name))
        # D1, D2, D3 number the sensors; D0, D30, D60 place them.
        placed, farthest = max(sensors) > len(sensors), max(sensors)
        return [
            *lines,
            Line(
                "unit", sizes.in_name(sample, sensors[min(sensors)], "micron") or UNKNOWN, "micron, mm, mil"
            ),
            Line(
                "offset_unit", "mm" if farthest > 400 else "cm" if farthest > 100 else UNKNOWN, "mm, cm, in"
            ),
            Line("offsets", {f"{n}" if placed else f"{UNKNOWN}{n}": name for n, name in sensors.items()}),
        ]


def _surface(code: str) -> str:
    kinds = (kind for kind, pattern in vocabulary.SURFACES.items() if re.fullmatch(pattern, plain(code)))
    return next(kinds, UNKNOWN)
