"""What training and forecasting share in their use of `results`."""

import numpy as np
import pandas as pd
import pyarrow as pa

from warehouse.attach import Connection
from warehouse.database import Db, connect
from warehouse.errors import PavecastError
from warehouse.quoting import literal

METHOD = "conformal"


def lists(matrix: np.ndarray) -> pd.Series:
    """A column whose cells are the rows of a matrix."""
    offsets = np.arange(len(matrix) + 1, dtype=np.int32) * matrix.shape[1]
    cells = pa.ListArray.from_arrays(offsets, np.ravel(matrix).astype(np.float32))
    return pd.Series(pd.arrays.ArrowExtensionArray(cells))


def summarise(metrics: pd.DataFrame, run_id: str, shown: list[str]) -> pd.DataFrame:
    """A row for each validation and model, with the `shown` metrics as columns."""
    wide = metrics.pivot_table("value", ["validation", "model"], "metric", sort=False).reindex(columns=shown)
    return (
        wide.rename_axis(columns=None)
        .reset_index()
        .assign(run_id=run_id)[["run_id", "validation", "model", *shown]]
    )


def stored_model(con: Connection, target: str, run: str | None, format: str) -> tuple[str, bytes]:
    """The id and model of the training run with that id or name, by default the chosen one."""
    which = (
        f"{literal(run)} in (run_id, name)" if run else "run_id in (select run_id from results.chosen_run)"
    )
    found = con.execute(f"""
        select run_id, format, content from results.model join results.run using (run_id, target)
        where kind = 'train' and target = {literal(target)} and {which}
        order by started_at desc limit 1""").fetchone()
    if found is None and run:
        raise PavecastError(f"No run {run!r} trained {target}. `pavecast runs` lists the runs.")
    if found is None:
        raise PavecastError(f"There is no model of {target} yet. Run `pavecast train {target}` first.")
    if found[1] != format:
        raise PavecastError(
            f"Run {found[0]} holds a model in the unknown format {found[1]}. Upgrade pavecast."
        )
    return found[0], found[2]


def rows_of(run_id: str, view: str, order: str, db: Db) -> str:
    """A query for a finished run's rows in a view."""
    with connect(db) as con:
        if not con.execute(f"from results.run where run_id = {literal(run_id)}").fetchall():
            raise PavecastError(
                f"Run {run_id} is finished and kept, but cannot be stored while another program holds the "
                f"warehouse. Close it there, then read the rows from {view}."
            )
    return f"from {view} where run_id = {literal(run_id)} order by {order}"
