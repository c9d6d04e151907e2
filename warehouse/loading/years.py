"""Years that are not in a cell: those in a file's name, and those in its headers."""

import re
from dataclasses import replace

from warehouse.errors import PavecastError
from warehouse.loading.blocks import YEAR, Block, Source
from warehouse.loading.cells import full_year
from warehouse.loading.sheet import Sheet, plain

_YEAR_IN_NAME = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
# A name with {year} in it, within an expression: quoted, or one word.
_YEARLY_NAME = re.compile(r'"([^"]*\{year\}[^"]*)"(?!\w)|(\w*\{year\}\w*)')


def of_name(sheet: Sheet) -> int:
    """The year in the name of the sheet, else of its file, else of the folder or archive around that."""
    for name in [sheet.name, *reversed(sheet.source.replace("\\", "/").split("/"))]:
        found = sorted(set(_YEAR_IN_NAME.findall(name)))
        if len(found) == 1:
            return int(found[0])
        if found:
            raise PavecastError(f"{sheet.source}: its name has {' and '.join(found)}. Leave one year in it.")
    raise PavecastError(
        f"{sheet.source} has no year in its name, where the mapping looks for it. "
        "Rename it as in pms_2023.csv, or limit the block with files."
    )


def by_header(block: Block, sheet: Sheet) -> list[Block]:
    """The block once for each year that its columns have in this sheet, or as it is if they have none."""
    spelt = {name: _spellings(source, sheet) for name, source in block.sources.items() if source.is_yearly}
    if not spelt or not all(spelt.values()):
        return [block]
    found = []
    for year in sorted({year for years in spelt.values() for year in years}):
        # A measure may skip a year, but a year's own date or limits may not.
        sources = {
            name: _in_year(source, year, spelt.get(name, {}).get(year, str(year)))
            for name, source in block.sources.items()
            if name not in spelt or year in spelt[name] or name in block.target.key
        }
        found.append(replace(block, sources=sources))
    return found


def _spellings(source: Source, sheet: Sheet) -> dict[int, str]:
    """The years that the source's columns have in the header, and how each is written: 2021 or 21."""
    names = [*source.columns, *(quoted or bare for quoted, bare in _YEARLY_NAME.findall(source.sql))]
    found = {}
    for name in (name for name in names if YEAR in name):
        shape = plain(name.replace(YEAR, "YYYY")).replace("YYYY", r"((?:19|20)?\d\d)")
        for header in sheet.positions:
            if match := re.fullmatch(shape, header):
                found[full_year(int(match[1]))] = match[1]
    return found


def _in_year(source: Source, year: int, spelling: str) -> Source:
    if source.year_from == "header":
        return replace(source, value=year, year_from=None)
    columns = tuple(name.replace(YEAR, spelling) for name in source.columns)
    return replace(source, columns=columns, sql=source.sql.replace(YEAR, spelling))
