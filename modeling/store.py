"""The one writer of `results`.

A job gathers its rows beside the warehouse and commits them at its end, so it holds the file only for
that moment and its run appears whole or not at all.
"""

import hashlib
import json
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from modeling.evaluation.models import Stored
from warehouse import pending
from warehouse.attach import Connection
from warehouse.database import Db, connect, is_simulated, locate, transaction
from warehouse.errors import LockedError
from warehouse.quoting import identifier

LIBRARIES = ("pavecast", "duckdb", "numpy", "scipy", "scikit-learn", "lightgbm", "xgboost", "xgboost-cpu",
             "catboost", "optuna", "mapie", "skops")  # fmt: skip


class Recorder:
    """Collects the rows of one run."""

    def __init__(self, run_id: str, folder: Path, settings: dict[str, Any]) -> None:
        self.run_id = run_id
        self.settings = settings
        self.input_rows = 0
        self.input_hash = hashlib.sha256()
        self._folder = folder
        self._parts = 0

    def add(self, table: str, rows: pd.DataFrame | pa.Table, **constants: Any) -> None:
        """Add rows to `results.<table>`. Columns go by name; `constants` fill the same value into each row."""
        if not len(rows):
            return
        if isinstance(rows, pd.DataFrame):
            rows = pa.Table.from_pandas(rows, preserve_index=False)
        for name, value in {"run_id": self.run_id, **constants}.items():
            rows = rows.append_column(name, pa.repeat(value, len(rows)))
        self._parts += 1
        pq.write_table(rows, self._folder / f"results.{table}.{self._parts:06}.parquet")

    def add_model(self, model: Stored) -> None:
        self.add("model", pa.Table.from_pylist([model._asdict()]).drop_columns("run_id"))

    def add_input(self, rows: pd.DataFrame, keep_as: str | None = None) -> None:
        """Count the rows into the run's input hash and, given a target to `keep_as`, store them too."""
        self.input_rows += len(rows)
        self.input_hash.update(pd.util.hash_pandas_object(rows, index=False).to_numpy().tobytes())
        if keep_as:
            self.add("input", pa.table({"content": [rows.to_parquet(compression="zstd")]}), target=keep_as)


@contextmanager
def record(
    db: Db,
    kind: str,
    name: str,
    *,
    target: str | None = None,
    seed: int | None = None,
    settings: dict[str, Any] | None = None,
    commit: bool = True,
    **facts: Any,
) -> Iterator[Recorder]:
    """Record a run. It is committed when the block ends, and dropped if the block fails.

    `facts` are further columns of results.run, such as `parent_run_id`. Without `commit`, the finished run
    waits to go in with others.
    """
    path = locate(db)
    with connect(path) as con:
        simulated = is_simulated(con)
    started_at, clock = datetime.now(UTC).replace(tzinfo=None), time.perf_counter()
    run_id = f"r{uuid.uuid4().hex[:7]}"
    folder = pending.draft(path, run_id)
    recorder = Recorder(run_id, folder, dict(settings or {}))
    try:
        yield recorder
        recorder.add(
            "run",
            pa.table({"name": [name]}),
            kind=kind,
            target=target,
            settings=json.dumps(recorder.settings, default=str),
            seed=seed,
            versions=json.dumps(_versions()),
            input_hash=recorder.input_hash.hexdigest(),
            input_rows=recorder.input_rows,
            started_at=started_at,
            seconds=time.perf_counter() - clock,
            simulated=simulated,
            **facts,
        )
    except BaseException:
        pending.discard(folder)
        raise
    pending.finish(folder)
    if commit:
        pending.commit(path)


def choose(db: Db, run_id: str) -> None:
    with transaction(db) as con:
        now = datetime.now(UTC).replace(tzinfo=None)
        con.execute("update results.run set chosen_at = ? where run_id = ?", [now, run_id])


def remove(db: Db, run_ids: list[str]) -> None:
    """Delete runs and all their rows. Of what was made from them only forecasts stay, for `verify`."""
    with transaction(db) as con:
        _hand_down(con, run_ids)
        query = "select run_id from results.run where parent_run_id in ? and kind != 'forecast'"
        _delete(con, run_ids + [run_id for (run_id,) in con.execute(query, [run_ids]).fetchall()])


def _hand_down(con: Connection, run_ids: list[str]) -> None:
    """Give forecasts what they need to know of training runs that are about to go."""
    parents = "select run_id from results.run where run_id in $ids"
    con.execute(
        f"""insert into results.finding (run_id, target, topic, item)
        select run_id, hindsight.target, 'hindsight', trained_until::varchar
        from results.hindsight inner join results.run using (run_id)
        where parent_run_id in ({parents})""",
        {"ids": run_ids},
    )
    con.execute(
        f"update results.run set simulated = true where parent_run_id in ({parents} and simulated)",
        {"ids": run_ids},
    )


def commit_outlook(db: Db) -> None:
    """Commit the waiting parts of the outlook, and delete those that they replace. No view reads old ones."""
    pending.commit(locate(db))
    query = """select run_id from results.run
        where kind = 'outlook' and run_id not in (select run_id from results.outlook_run where run_id is not null)"""
    with connect(db) as con:
        old = [run_id for (run_id,) in con.execute(query).fetchall()]
    if old:
        with suppress(LockedError), transaction(db) as con:
            _delete(con, old)


def _delete(con: Connection, run_ids: list[str]) -> None:
    from warehouse.tables import METADATA

    for table in METADATA.tables.values():
        if table.schema == "results":
            con.execute(f"delete from {identifier('results', table.name)} where run_id in ?", [run_ids])


@cache
def _versions() -> dict[str, str]:
    found = {}
    for library in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            found[library] = metadata.version(library)
    return found
