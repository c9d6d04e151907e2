"""Rows that cannot be loaded: stopping at the first, or keeping them all with their reasons."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from warehouse.attach import Connection
from warehouse.errors import PavecastError
from warehouse.loading.feeds import Feed
from warehouse.loading.sheet import Sheet, cell
from warehouse.loading.staging import Stage

ADVICE = "Nothing was loaded. Correct the file, or load the good rows with --skip-bad."
BATCH = 50_000


class Reject(NamedTuple):
    """The columns of meta.rejected_row."""

    source: str
    table_name: str
    row_no: int
    column_name: str
    reason: str
    content: str


class Rejects:
    """With `keep`, gathers rows in the temporary table `rejects`. Without, refuses the load."""

    def __init__(self, con: Connection, keep: bool, advice: str = ADVICE) -> None:
        self.con, self.keep, self.advice = con, keep, advice
        if keep:
            con.execute(
                "create temp table rejects as select * exclude (load_id) from meta.rejected_row limit 0"
            )

    def save(self, load_id: int) -> None:
        if self.keep:
            self.con.execute(
                f"insert into meta.rejected_row by name select {load_id} as load_id, * from rejects"
            )

    def faults(self, stage: Stage) -> None:
        """Deal with the rows that failed a check."""
        if not stage.faults:
            return
        sheet = stage.sheet
        limit = "" if self.keep else "order by rowid limit 1"
        shown = " ".join(f"when {n} then {check.shown}" for n, check in enumerate(stage.checks))
        picked = f'select rowid as "#row", fault from {stage.table} where fault >= 0 {limit}'
        rejects = (
            Reject(sheet.source, table, row, stage.checks[n].column, stage.checks[n].reason(*texts), content)
            for row, content, n, texts in _originals(
                sheet, stage.values(), picked, f"fault, case fault {shown} end"
            )
            for table in (feed.target.name for feed in stage.feeds)
        )
        self._take(rejects, stage.faults)

    def conflicts(self, feeds: list[Feed], rows: str) -> None:
        """Deal with rows that disagree. `rows` has `feed`, `"#row"`, `record`, `name`, `value` and `key`."""
        if not self.keep:
            rows = f"from ({rows}) where value is not null qualify record = min(record) over ()"
            rows = f'select distinct on (value) * from ({rows}) order by feed, "#row" limit 2'
        self.con.execute(f"create or replace temp table disputed as {rows}")
        said = []
        for n, total in self.con.execute(
            "select feed, count(*) from disputed group by 1 order by 1"
        ).fetchall():
            feed, sheet = feeds[n], feeds[n].sheet
            feed.rejected += total
            found = _originals(
                sheet, f"from {sheet.view}", f"from disputed where feed = {n}", "name, value, key"
            )
            if self.keep:
                reason = "rows with {} disagree".format
                self._take(
                    (
                        Reject(sheet.source, feed.target.name, row, name, reason(key), content)
                        for row, content, name, _, key in found
                    ),
                    total,
                )
            else:
                said += [
                    (f"{sheet.source}, row {row} has {value}", name, key)
                    for row, _, name, value, key in found
                ]
        if said:
            _, name, key = said[0]
            raise PavecastError(
                f"Rows for {feeds[0].target.name} with {key} disagree on {name}: "
                f"{', but '.join(place for place, _, _ in said)}. {self.advice} "
                "If they come from two releases, load the older and then the newer."
            )

    def _take(self, rejects: Iterable[Reject], total: int) -> None:
        rest = iter(rejects)
        while batch := list(islice(rest, BATCH)):
            if not self.keep:
                first = batch[0]
                column = f", column {first.column_name}" if first.column_name else ""
                others = f" {total:,} rows of this file are bad." if total > 1 else ""
                raise PavecastError(
                    f"{first.source}, row {first.row_no}{column}: {first.reason}.{others} {self.advice}"
                )
            import pyarrow as pa

            self.con.from_arrow(
                pa.table(list(map(list, zip(*batch, strict=True))), Reject._fields)
            ).insert_into("rejects")


def _originals(sheet: Sheet, rows: str, picked: str, details: str) -> Iterator[tuple]:
    """For each `picked` row: its number in the file, its cells as JSON, and the `details`."""
    texts = ", ".join(f"{cell(n)}::varchar" for n in range(len(sheet.header)))
    found = sheet.run(f"""
        select "#row", [{texts}], {details}
        from (select *, row_number() over () - 1 as "#row" from ({rows})) join ({picked}) using ("#row")
        order by 1""")
    numbers, last = sheet.row_numbers(), -1
    for position, values, *rest in found:
        number, last = next(islice(numbers, position - last - 1, None)), position
        yield number, json.dumps(dict(zip(sheet.header, values, strict=True)), ensure_ascii=False), *rest
