"""Putting the guesses for every kind of sheet together into one mapping."""

import fnmatch
import re
import textwrap

from warehouse.errors import PavecastError
from warehouse.loading import hpms
from warehouse.loading.drafting import places, sizes, vocabulary
from warehouse.loading.drafting.contents import Contents
from warehouse.loading.drafting.lines import Block, Line, toml
from warehouse.loading.drafting.samples import Sample
from warehouse.loading.mapping import table_for
from warehouse.loading.sheet import plain

# How many columns are listed as not mapped. A GIS file may have hundreds.
MAX_LISTED = 20


def write(samples: list[Sample]) -> str:
    samples = [sample for sample in samples if not _is_hpms(sample)]
    if not samples:
        raise PavecastError("These are HPMS files, which need no mapping. Load them as they are.")
    known = sizes.system(samples)
    placed = places.guess(samples, known)
    contents = [Contents(sample, placed[sample], known) for sample in samples]
    # A section's attribute is taken from one kind of sheet only, as two may disagree. Maps come last.
    contents.sort(key=lambda sheet: (sheet.sample.has_shapes, -len(sheet.sample.rows)))
    described: set[str] = set()
    text, several = ["# A draft: check each line, and fill in every question mark."], len(samples) > 1
    shared = len({tuple(map(str, place.lines)) for place in placed.values()}) == 1
    if shared and not any(map(_is_ltpp, samples)):
        text += ["", *map(str, placed[samples[0]].lines)]
    for sheet in contents:
        blocks = _blocks(sheet, described)
        place = [] if shared or _is_ltpp(sheet.sample) else sheet.place.lines
        for block in blocks:
            own = [Line("files", _files(sheet.sample, samples)), *place] if several else []
            text += ["", f"[[{block.kind}]]" if several else f"[{block.kind}]", *map(str, own + block.lines)]
        text += _not_mapped(sheet.sample, several)
    for block in {block.kind: block for sheet in reversed(contents) for block in sheet.measures}.values():
        text += ["", f"[{block.kind}]", *map(str, block.lines)]
    return "\n".join([*text, ""])


def _is_ltpp(sample: Sample) -> bool:
    return "SHRP_ID" in map(plain, sample.names)


def _is_hpms(sample: Sample) -> bool:
    names = set(map(plain, sample.names))
    return all(names & set(map(plain, hpms.HEADERS[role])) for role in hpms.IDENTIFYING)


def _blocks(sheet: Contents, described: set[str]) -> list[Block]:
    sample = sheet.sample
    if _is_ltpp(sample):
        return [
            Block(kind, [sizes.line(sample, ours, name, table_for(kind).columns[ours].unit, sheet.known)])
            for kind, (ours, pattern) in vocabulary.LTPP_LAYERS.items()
            if (name := sample.find_number(pattern))
        ]
    survey, trucks = sheet.survey(), sheet.trucks()
    treatment, traffic = sheet.treatment(is_survey=bool(survey)), sheet.traffic(trucks)
    blocks = {}
    # The length and surface on a list of projects are the project's, and a map's length is seldom the agency's.
    if survey or not (treatment or (sample.has_shapes and described)):
        undated = [trucks] if trucks and not traffic else []
        for kind, lines in (("section", sheet.section() + undated), ("attribute", sheet.attribute())):
            lines = [line for line in lines if line.name not in described]
            described.update(line.name for line in lines)
            if lines and (kind == "section" or any(line.active for line in lines)):
                blocks[kind] = sheet.described(lines) + lines
    blocks |= {"survey": survey, "treatment": treatment, "traffic": traffic}
    blocks |= {"deflection": sheet.deflection(), "line": sheet.line()}
    return [Block(kind, lines) for kind, lines in blocks.items() if lines]


def _files(sample: Sample, samples: list[Sample]) -> list[str]:
    """Names with their numbers left open, so that next year's file fits, unless another kind would fit too."""
    others = [sheet.name.lower() for other in samples if other is not sample for sheet in other.sheets]
    names = set()
    for sheet in sample.sheets:
        pattern = re.sub(r"\d+", "*", sheet.name)
        names.add(sheet.name if fnmatch.filter(others, pattern.lower()) else pattern)
    return sorted(names)


def _not_mapped(sample: Sample, several: bool) -> list[str]:
    unused = [name if name.isprintable() else toml(name) for name in sample.names if name not in sample.used]
    if not unused:
        return []
    where = f" in {toml(sample.sheets[0].name)}" if several else ""
    listed = ", ".join(unused[:MAX_LISTED]) + ", ..." * (len(unused) > MAX_LISTED)
    return [
        "",
        *textwrap.wrap(f"Not mapped{where}: {listed}", 110, initial_indent="# ", subsequent_indent="# "),
    ]
