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
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from warehouse import pending
from warehouse.database import Db, connect, is_simulated, locate, transaction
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

    def add_model(self, target: str, model: str, format: str, content: bytes) -> None:
        self.add("model", pa.table({"content": [content]}), target=target, model=model, format=format)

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
    parent_run_id: str | None = None,
    seed: int | None = None,
    settings: dict[str, Any] | None = None,
) -> Iterator[Recorder]:
    """Record a run. It is committed when the block ends, and dropped if the block fails."""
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
            parent_run_id=parent_run_id,
            settings=json.dumps(recorder.settings, default=str),
            seed=seed,
            versions=json.dumps(_versions()),
            input_hash=recorder.input_hash.hexdigest(),
            input_rows=recorder.input_rows,
            started_at=started_at,
            seconds=time.perf_counter() - clock,
            simulated=simulated,
        )
    except BaseException:
        pending.discard(folder)
        raise
    pending.finish(folder)
    pending.commit(path)


def choose(db: Db, run_id: str) -> None:
    with transaction(db) as con:
        now = datetime.now(UTC).replace(tzinfo=None)
        con.execute("update results.run set chosen_at = ? where run_id = ?", [now, run_id])


def remove(db: Db, run_ids: list[str]) -> None:
    """Delete runs, the forecasts made from them, and all their rows."""
    from warehouse.tables import METADATA

    with transaction(db) as con:
        query = "select run_id from results.run where parent_run_id in ?"
        doomed = run_ids + [run_id for (run_id,) in con.execute(query, [run_ids]).fetchall()]
        for table in METADATA.tables.values():
            if table.schema == "results":
                con.execute(f"delete from {identifier('results', table.name)} where run_id in ?", [doomed])


def _versions() -> dict[str, str]:
    found = {}
    for library in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            found[library] = metadata.version(library)
    return found
