"""Keeping a user's `copy ... to` off the warehouse and the files that it was loaded from."""

from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

import duckdb

from warehouse.attach import first_row
from warehouse.database import Db, locate
from warehouse.errors import PavecastError
from warehouse.files import destination


def refuse_harmful_copies(script: str, db: Db) -> None:
    """Raise if the script would write over something that cannot be made again. DuckDB itself would."""
    warehouse = locate(db).resolve()
    with duckdb.connect(config={"enable_external_access": False}) as con:
        for statement in con.extract_statements(script):
            words = _tokens(statement.query)
            if [word.lower() for word in words[:2]] == ["set", "variable"]:
                _try(con, statement.query)
            for spelt in _targets(words):
                # A bare or double-quoted name is a file name here, not a column.
                name = (
                    spelt.strip('"')
                    if spelt[0] == '"' or spelt.isidentifier()
                    else _try(con, f"select {spelt}")
                )
                if not name:
                    raise PavecastError(f"Cannot tell which file {spelt} is. Give `copy` the name in quotes.")
                target = Path(str(name)).expanduser().resolve()
                if not target.is_dir():
                    destination(target, db)
                elif warehouse.is_relative_to(target) and "overwrite" in map(str.lower, words):
                    raise PavecastError(
                        f"{name} holds the warehouse, which would be lost. Name another folder."
                    )


def writes_a_file(statement: str) -> bool:
    return any(_targets(_tokens(statement)))


def _tokens(statement: str) -> list[str]:
    """As DuckDB's own lexer divides them. A keyword is rid of any comment that follows it."""
    encoded, found = statement.encode(), duckdb.tokenize(statement)
    ends = [start for start, _ in found[1:]] + [len(encoded)]
    words = []
    for (start, kind), end in zip(found, ends, strict=False):
        word = encoded[start:end].decode().strip()
        words.append(
            word.replace("/*", " ").replace("--", " ").split()[0] if kind.name == "keyword" else word
        )
    return words


def _targets(words: list[str]) -> Iterator[str]:
    """What follows the `to` of each `copy`: one token, or an expression in brackets.

    From DuckDB 2.0, a `copy` may stand in the brackets of a `with` clause.
    """
    depths = list(accumulate(word.startswith("(") - word.startswith(")") for word in words))
    copying_at = set()
    for place, word in enumerate(map(str.lower, words[:-1])):
        if word == "copy":
            copying_at.add(depths[place])
        elif word == "to" and depths[place] in copying_at and words[place - 1].lower() != "similar":
            copying_at.remove(depths[place])
            end = next((n for n in range(place + 1, len(words)) if depths[n] <= depths[place]), place + 1)
            yield "\n".join(words[place + 1 : end + 1])


def _try(con: duckdb.DuckDBPyConnection, statement: str) -> object:
    """The statement's first value, if it can be worked out without the warehouse."""
    try:
        return (first_row(con, statement) or [None])[0]
    except duckdb.Error:
        return None
