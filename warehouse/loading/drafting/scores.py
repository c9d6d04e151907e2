"""Guessing which columns are readings of condition, and the scales of an agency's own scores."""

import re

import pandas as pd

from warehouse.loading.drafting import sizes, vocabulary
from warehouse.loading.drafting.lines import Block, Line, in_sql
from warehouse.loading.drafting.samples import Sample
from warehouse.units import System

UNITS = {"iri": "m/km", "rutting": "mm", "faulting": "mm", "cracking": ""}
SCALES = (5, 10, 100)
# Values above this share of a column may be slips of the keyboard, and do not set its scale.
BULK = 0.999
# With fewer rows, a few small whole numbers may as well be percentages.
ROWS_TO_TELL = 30
# 0 means not measured where it is this much commoner than the whole lowest quarter of the scale.
PILE_UP = 3


def readings(sample: Sample, known: System | None) -> dict[Line, list[str]]:
    """A line for each built-in measure, with the columns that it reads."""
    found = {}
    for measure, pattern in vocabulary.READINGS.items():
        names = sample.all(pattern, sample.is_number)
        if measure == "cracking":
            names = [name for name in names if not _is_grade(sample, name)]
        if chosen := _whole_lane(sample, names):
            found[_reading(sample, measure, chosen, known)] = chosen
    return found


def _is_grade(sample: Sample, name: str) -> bool:
    """Cracking graded 1 to 5 is no share of the lane's area."""
    numbers = sample.numbers(name).dropna()
    graded = numbers.isin(range(1, 11)).mean() > 0.99 and len(numbers) >= ROWS_TO_TELL
    return graded and not re.search("PCT|PERCENT", sample.words(name)) and "%" not in name


def _whole_lane(sample: Sample, names: list[str]) -> list[str]:
    """The average of the wheel paths, else a column that names neither, else both of them."""

    def saying(words: str) -> list[str]:
        return [name for name in names if re.fullmatch(vocabulary.has(words), sample.words(name))]

    left, right = saying(vocabulary.LEFT), saying(vocabulary.RIGHT)
    neither = [name for name in saying(vocabulary.AVERAGE) + names if name not in left + right]
    return neither[:1] or left[:1] + right[:1]


def _reading(sample: Sample, measure: str, names: list[str], known: System | None) -> Line:
    line = sizes.line(sample, measure, names[0], UNITS[measure], known)
    if len(names) > 1:
        sample.used.update(names)
        codes = {code for name in names for code in sizes.no_values(sample, name, zero=measure == "iri")}
        numbers = sorted(code for code in codes if not isinstance(code, str))
        paths = [in_sql(name) for name in names]
        for code in numbers:
            paths = [f"nullif({path}, {code})" for path in paths]
        # Where one wheel path has no reading, the other stands for both.
        mean = f"list_avg([{', '.join(paths)}])" if codes or sample.rows[names].isna().any(axis=None) else ""
        settings = {"sql": mean or f"({' + '.join(paths)}) / 2"}
        kept = {"unit": line.settings["unit"]} if "unit" in line.settings else {}
        remarks = sorted(code for code in codes if isinstance(code, str))
        line.value = settings | kept | ({"missing": remarks} if remarks else {})
    return line


def own_scores(sample: Sample) -> dict[Line, tuple[str, Block]]:
    """A line for each of the agency's own scores, with its column and the block that declares it."""
    named = {
        index.lower(): sample.find_number(rf"{index} (\w+_)?{index}(_SCORE)?") for index in vocabulary.INDICES
    }
    for name in sample.all(vocabulary.SCORE, sample.is_number):
        if name not in named.values() and name not in sample.used:
            named.setdefault(_measure_name(sample, name), name)
    found = {}
    # Rows that are known to have a 0 for want of a measurement.
    skipped = pd.Series(False, sample.rows.index)
    for name in sample.all(vocabulary.READINGS["iri"], sample.is_number):
        skipped |= sample.numbers(name) == 0
    for measure, column in named.items():
        if column:
            line, top = _score(sample, measure, column, skipped)
            usual = measure.upper() in vocabulary.INDICES
            scale = [Line("minimum", 0), Line("maximum", top)]
            scale.append(Line("falls_with_wear", True, "" if usual else "false if higher is worse"))
            found[line] = column, Block(f"measure.{measure}", scale)
    return found


def _measure_name(sample: Sample, name: str) -> str:
    """TX_RIDE_SCORE is `ride_score` where most columns start with TX."""
    parts = sample.words(name).split("_")
    prefixed = sum(sample.words(other).startswith(f"{parts[0]}_") for other in sample.names)
    text = "_".join(parts[1:] if 2 * prefixed > len(sample.names) and parts[1:] else parts).lower()
    return text if re.fullmatch(r"[a-z][a-z0-9_]*", text) else "score"


def _score(sample: Sample, measure: str, name: str, skipped: pd.Series) -> tuple[Line, float]:
    """The score's line, and the top of its scale. Adds to `skipped` the rows where its 0 is no reading."""
    sample.used.add(name)
    numbers = sample.numbers(name).dropna()
    bulk = numbers.quantile(BULK, "higher")
    tops = [vocabulary.INDICES[measure.upper()]] if measure.upper() in vocabulary.INDICES else []
    top = next((top for top in [*tops, *SCALES] if bulk <= top), float(numbers.max()))
    zeros, low = (numbers == 0).sum(), numbers.between(0, top / 4, "right").sum()
    unmeasured = bool(zeros > PILE_UP * max(low, 1) or skipped[sample.numbers(name) == 0].mean() > 0.5)
    skipped |= unmeasured & (sample.numbers(name) == 0)
    slips = [int(n) if n.is_integer() else n for n in sorted(set(numbers[numbers > top]))]
    missing = [*sizes.no_values(sample, name, zero=unmeasured), *slips]
    note = f"{zeros:,} rows have 0, taken as not measured" if unmeasured else ""
    return Line(measure, {"column": name} | ({"missing": missing} if missing else {}), note), top
