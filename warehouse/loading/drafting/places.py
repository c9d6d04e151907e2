"""Guessing how each sheet says where its rows lie: by a section's id, or by route and milepoints."""

import re
from dataclasses import dataclass, field

from warehouse.loading import unit_names
from warehouse.loading.drafting import dates, sizes, vocabulary
from warehouse.loading.drafting.lines import UNKNOWN, Line
from warehouse.loading.drafting.samples import MOSTLY, Sample
from warehouse.units import System

# Milepoints and lengths are rounded, each by itself.
ROUNDING = 0.011


@dataclass
class Place:
    lines: list[Line]
    # The columns that tell one place from another.
    columns: list[str] = field(default_factory=list)
    by_milepoint: bool = False


@dataclass
class Limits:
    route: str
    begin: str
    end: str | None
    length: str | None
    markers: list[str]

    @property
    def columns(self) -> list[str]:
        return [name for name in (*self.markers, self.begin, self.end) if name]


def guess(samples: list[Sample], known: System | None) -> dict[Sample, Place]:
    """Ids are used where every sheet that has milepoints has ids too, and these never move."""
    limits = {sample: found for sample in samples if (found := _limits(sample))}
    ids = {sample: _id(sample, sample in limits) for sample in samples}
    by_id = all(ids[s] and not s.clashes(ids[s], found.columns) for s, found in limits.items())
    main = max(samples, key=lambda sample: (bool(ids[sample]), not sample.has_shapes, len(sample.rows)))
    places = {}
    for sample in samples:
        if sample in limits and not by_id:
            places[sample] = _by_milepoint(sample, limits[sample], known)
        else:
            places[sample] = _by_id(sample, _like(sample, main, ids[main]) or ids[sample] or _pieced(sample))
        sample.used.update(places[sample].columns)
    return places


def _limits(sample: Sample) -> Limits | None:
    route, length = sample.find(vocabulary.ROUTE), sample.find_number(vocabulary.LENGTH)
    begin = sample.find_number(f"{vocabulary.BEGIN} {vocabulary.MILEPOINT} {vocabulary.FIRST_M}")
    end = sample.find_number(f"{vocabulary.END} {vocabulary.LAST_M}")
    if not route or not begin:
        return None
    markers = [sample.find(pattern) for pattern in (vocabulary.BEGIN_MARKER, vocabulary.END_MARKER)]
    if end and re.fullmatch(vocabulary.has(vocabulary.OFFSET), sample.words(begin)) and all(markers):
        return Limits(route, begin, end, length, [name for name in markers if name])
    if end:
        return Limits(route, begin, end, None, [])
    return Limits(route, begin, None, length, []) if length and _follow_on(sample, begin, length) else None


def _follow_on(sample: Sample, begin: str, length: str) -> bool:
    """Whether most rows end where the next begins, which shows that both columns are in one unit."""
    begins = sample.numbers(begin)
    gaps = (begins + sample.numbers(length) - begins.shift(-1)).dropna()
    return (gaps.abs() < ROUNDING).mean() >= 0.5


def _id(sample: Sample, has_limits: bool) -> list[str]:
    name = sample.find(
        vocabulary.SECTION_ID if has_limits else f"{vocabulary.SECTION_ID} {vocabulary.ROAD_ID}"
    )
    if not name:
        return []
    columns = [*filter(None, map(sample.find, vocabulary.PARENTS)), name]
    # Numbering that starts again on each route, or in each direction.
    for pattern in (vocabulary.ROUTE, vocabulary.DIRECTION, vocabulary.LANE, vocabulary.COUNTY):
        if (more := sample.find(pattern)) and _tells_apart(sample, columns, more):
            columns.insert(0 if pattern == vocabulary.ROUTE else len(columns), more)
    return columns


def _tells_apart(sample: Sample, columns: list[str], more: str) -> bool:
    """Whether rows of one date share these columns, and `more` parts most of them."""
    key = columns + dates.columns(sample)
    before = sample.rows.duplicated(key).sum()
    after = sample.rows.duplicated([*key, more]).sum()
    return more not in columns and after < before / 2


def _like(sample: Sample, main: Sample, main_id: list[str]) -> list[str]:
    """The columns that hold the main sheet's ids, under the same names or any other."""
    if sample is main or not main_id:
        return []
    same = [sample.find(re.escape(main.words(name))) for name in main_id]
    if len(main_id) > 1:
        return [name for name in same if name] if all(same) else []
    ids = set(main.values(main_id[0]))
    # Small numbers are in any column of numbers, so the name counts first.
    for name in [*filter(None, same), *sample.all(r"\w*(ID|NO|NUM|KEY)")]:
        own = set(sample.values(name).str.removesuffix(".0"))
        if name in same or len(ids & own) >= MOSTLY / 2 * min(len(ids), len(own)):
            return [name]
    return []


def _pieced(sample: Sample) -> list[str]:
    """With no id and no milepoints, a section is its road and whatever says where on it."""
    if not (route := sample.find(vocabulary.ROUTE)):
        return []
    patterns = (
        f"{vocabulary.BEGIN} {vocabulary.MILEPOINT} FROM(_?STREET)? BLOCK",
        r"TO(_?STREET)?",
    )
    columns = [route, *filter(None, map(sample.find, patterns))]
    direction = sample.find(vocabulary.DIRECTION)
    return [*columns, direction] if direction and _tells_apart(sample, columns, direction) else columns


def _by_id(sample: Sample, columns: list[str]) -> Place:
    if not columns:
        return Place([Line("section_id", UNKNOWN, "or give route, begin and end")])
    return Place([Line("section_id", columns)], columns)


def _by_milepoint(sample: Sample, limits: Limits, known: System | None) -> Place:
    route = [limits.route]
    direction, county = sample.find(vocabulary.DIRECTION), sample.find(vocabulary.COUNTY)
    # Next year's file may have both directions, though this one has one. A blank would leave rows with no route.
    if direction and sample.rows[direction].notna().all():
        route.append(direction)
    if county and _tells_apart(sample, [*route, *limits.markers[:1], limits.begin], county):
        route.insert(0, county)
    unit = sizes.of_distance(sample, limits.begin, _typical_length(sample, limits), known)
    note = ", ".join(unit_names.family("m")) if unit == UNKNOWN else ""
    lines = [Line("route", route)]
    for n, (ours, name) in enumerate(
        {"begin": limits.begin, "end": limits.end, "length": limits.length}.items()
    ):
        if name:
            marker = {"marker": limits.markers[n]} if n < len(limits.markers) else {}
            lines.append(Line(ours, marker | {"column": name, "unit": unit}, note))
            sample.used.add(name)
    return Place(lines, route + limits.columns, by_milepoint=True)


def _typical_length(sample: Sample, limits: Limits) -> float:
    if limits.length or not limits.end:
        return sample.typical(limits.length or limits.begin)
    return (sample.numbers(limits.end) - sample.numbers(limits.begin)).abs().median()


def length_between_limits(sample: Sample, known: System | None) -> tuple[str, str, str] | None:
    """The begin, end and unit that give the length of a section that is known by its id."""
    limits = _limits(sample)
    if not limits or not limits.end or limits.markers:
        return None
    return (
        limits.begin,
        limits.end,
        sizes.of_distance(sample, limits.begin, _typical_length(sample, limits), known),
    )
