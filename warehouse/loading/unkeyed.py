"""Telling records apart in a table whose key can repeat, such as two pieces of the same work on one day."""

import math
from collections import defaultdict
from collections.abc import Callable
from typing import Any

Values = tuple[Any, ...]


def _close(a: Any, b: Any) -> bool:
    return a == b or (isinstance(a, float) and isinstance(b, float) and math.isclose(a, b, abs_tol=0.0501))


def _alike(a: Values, b: Values) -> bool:
    return all(map(_close, a, b))


def _compatible(a: Values, b: Values) -> bool:
    return all(x is None or y is None or _close(x, y) for x, y in zip(a, b, strict=True))


def number(stored: list[Values], incoming: list[tuple[int, int, Values]]) -> dict[int, int]:
    """Which record of one key each incoming (id, feed, values) is, counting the `stored` ones first.

    Distinct rows of one sheet are distinct records. Each is the record that it equals, else one that it
    does not contradict, else the revision of a stored one that nothing else claims, else a new one.
    """
    records, claimed, found = list(stored), set(), dict[int, int]()
    sheets: dict[int, dict[Values, list[int]]] = defaultdict(lambda: defaultdict(list))
    for row, feed, values in sorted(incoming, key=lambda row: row[0]):
        sheets[feed][values].append(row)
    held = {n for n, record in enumerate(stored) if any(_alike(record, values) for _, _, values in incoming)}
    for rows in sheets.values():
        taken: dict[Values, int] = {}
        tests: list[Callable[[Values, int], bool]] = [
            lambda values, n: values == records[n],
            lambda values, n: _alike(values, records[n]),
            lambda values, n: _compatible(values, records[n]),
            lambda values, n: n < len(stored) and n not in claimed and n not in held,
        ]
        for test in tests:
            for values in rows:
                free = (n for n in range(len(records)) if n not in taken.values() and test(values, n))
                if values not in taken and (n := next(free, None)) is not None:
                    taken[values] = n
        for values, ids in rows.items():
            n = taken.get(values, len(records))
            if n == len(records) or not _compatible(values, records[n]):
                records[n : n + 1] = [values]
            claimed.add(n)
            found |= dict.fromkeys(ids, n)
    return found
