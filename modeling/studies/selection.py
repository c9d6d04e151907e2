"""Keeping the rows that a study's paper would have used, and saying what that leaves out."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

from modeling.workbench.dataset import require
from warehouse.attach import Connection
from warehouse.quoting import identifier

log = logging.getLogger("pavecast")

_ROWS = "study_rows"


class Rule(NamedTuple):
    """A row passes unless `condition` is false. `wanted` says it in words, and `option` lifts the rule."""

    condition: str
    wanted: str
    option: str


FLEXIBLE = Rule("is_flexible", "of flexible pavement", "--all-pavements")


class Selection(NamedTuple):
    """`condition` is SQL that passes the rows kept, and `query` reads them while the connection is open."""

    condition: str
    query: str
    notes: list[str]


def select(
    con: Connection, query: str, noun: str, rules: Sequence[Rule], complete: Sequence[str] = ()
) -> Selection:
    """Apply the rules in turn to the query's rows, which the notes call `noun`.

    A row must then have every input in `complete`, but for those that no row has: a table that was never
    loaded should cost its inputs, not the whole study.
    """
    con.execute(f"create or replace temp table {_ROWS} as {query}")
    kept, notes = "true", []
    for rule in rules:
        notes += _notes(con, kept, rule, noun)
        kept += f" and ({rule.condition}) is not false"
    require(con.sql(f"from {_ROWS}").columns, complete)
    if present := [name for name in complete if _count(con, f"{kept} and {identifier(name)} is not null")]:
        filled = " and ".join(f"{identifier(name)} is not null" for name in present)
        notes += _notes(con, kept, Rule(filled, "complete in their inputs", "--allow-gaps"), noun)
        kept += f" and {filled}"
    for note in notes:
        log.info("%s", note)
    return Selection(kept, f"from {_ROWS} where {kept}", notes)


def _notes(con: Connection, kept: str, rule: Rule, noun: str) -> list[str]:
    total, notes = _count(con, kept), []
    if failed := _count(con, f"{kept} and not ({rule.condition})"):
        notes.append(
            f"As in the paper, {failed:,} of {total:,} {noun} are left out for not being {rule.wanted}. "
            f"`{rule.option}` keeps them."
        )
    if unknown := _count(con, f"{kept} and ({rule.condition}) is null"):
        notes.append(
            f"No record tells whether {unknown:,} of {total:,} {noun} are {rule.wanted}. They stay in."
        )
    return notes


def _count(con: Connection, condition: str) -> int:
    return con.sql(f"select count(*) from {_ROWS} where {condition}").fetchall()[0][0]
