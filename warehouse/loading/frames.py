"""Taking a pandas frame as a sheet."""

import hashlib
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, Any

from warehouse.errors import PavecastError
from warehouse.loading.sheet import Sheet

if TYPE_CHECKING:
    import pandas as pd

UNNAMED = "frame"


def sheet(frame: "pd.DataFrame", name: str = "") -> Sheet:
    """The frame's columns and any named index. Its rows are numbered from 0, as `iloc` numbers them."""
    import pandas as pd
    import pyarrow as pa

    if not isinstance(frame, pd.DataFrame):
        raise PavecastError(f"Cannot load a {type(frame).__name__}. Give paths or pandas frames.")
    if levels := [level for level in frame.index.names if level is not None and level not in frame.columns]:
        frame = frame.reset_index(levels)
    table = pa.table({f"c{n}": _column(values) for n, (_, values) in enumerate(frame.items())})
    header = [str(label) for label in frame.columns]
    digest = hashlib.sha256(repr(header).encode())
    for batch in table.to_batches():
        digest.update(batch.serialize())
    found = Sheet(name or UNNAMED, header, table, partial(count, 0), sha256=digest.hexdigest())
    found.source, found.file_name = name or UNNAMED, name
    return found


def _column(values: "pd.Series") -> Any:
    import pandas as pd
    import pyarrow as pa

    if isinstance(values.dtype, pd.DatetimeTZDtype):
        # A survey is dated by the local day.
        values = values.dt.tz_localize(None)
    if values.dtype.kind not in "iufbM" and not isinstance(values.dtype, pd.StringDtype):
        # Objects may mix numbers, dates and words. As text they are read like a CSV file's cells.
        return pa.array(values.astype(object).map(_text, na_action="ignore"), pa.string(), from_pandas=True)
    return pa.array(values, from_pandas=True)


def _text(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
