"""Reading the rows of a mart or a user's view, and checking that they can be modelled."""

import difflib
from collections.abc import Iterable, Sequence
from contextlib import suppress

import duckdb
import numpy as np
import pandas as pd

from modeling.workbench.models import MAX_CATEGORIES
from warehouse.attach import Connection
from warehouse.database import Db, connect
from warehouse.days import day
from warehouse.errors import PavecastError
from warehouse.quoting import identifier

MAX_ROWS = 2_000_000
MIN_ROWS = 20
# Columns that mean something to the workbench wherever they appear.
KEYS = ("section_id", "site_id", "survey_date", "origin_date", "target_date", "origin_value")


def read(
    view: str, columns: Sequence[str] | None = None, where: str | None = None, db: Db = None
) -> pd.DataFrame:
    """The keys and `columns` of a table or view, under a SQL condition."""
    source = f"from {identifier(*view.split('.'))} where ({where or 'true'}\n)"
    if columns is None:
        return fetch(source, db=db)
    present = list(fetch(f"{source} limit 0", db=db))
    require(present, columns)
    return fetch(f"select {', '.join(map(identifier, with_keys(present, columns)))} {source}", db=db)


def fetch(query: str, params: Sequence[object] = (), db: Db = None) -> pd.DataFrame:
    with connect(db) as con:
        return fetch_from(con, query, params)


def fetch_from(con: Connection, query: str, params: Sequence[object] = ()) -> pd.DataFrame:
    """A query's rows, in an order that depends only on their values."""
    try:
        rows = con.execute(f"from (from ({query}) limit {MAX_ROWS + 1}) order by all", params).df()
    except duckdb.Error as error:
        raise PavecastError(f"Cannot read the rows. {error}") from None
    if len(rows) > MAX_ROWS:
        raise PavecastError(f"The workbench takes at most {MAX_ROWS:,} rows. Select fewer.")
    return rows


def with_keys(present: Iterable[str], columns: Sequence[str]) -> list[str]:
    return list(dict.fromkeys([*(key for key in KEYS if key in present), *columns]))


def with_sites(rows: pd.DataFrame, db: Db = None) -> pd.DataFrame:
    """Rows that name no site take their section's. Sites that are guessed would flatter every score."""
    if "site_id" in rows:
        return rows
    if "section_id" not in rows:
        raise PavecastError("The rows have no section_id or site_id, so no site can be held out. Add one.")
    with connect(db) as con:
        sites = dict(con.execute("select section_id, site_id from core.section").fetchall())
    return rows.assign(site_id=rows["section_id"].map(sites))


def require(present: Iterable[str], columns: Iterable[str]) -> None:
    present = list(present)
    for name in columns:
        if name not in present:
            close = difflib.get_close_matches(name, map(str, present)) or map(str, present)
            raise PavecastError(f"The rows have no column {name!r}. Choose from {', '.join(close)}.")


def usable(rows: pd.DataFrame, target: str, features: Sequence[str]) -> pd.DataFrame:
    """The rows that have a target, numbered from 0."""
    require(rows.columns, ["site_id", target, *features])
    rows = rows.infer_objects()
    if not features or target in features or len(set(features)) < len(features):
        raise PavecastError(f"The features of {target} must be other columns, each named once. List some.")
    if times := list(rows[list(features)].select_dtypes(["datetime", "datetimetz", "timedelta"])):
        raise PavecastError(
            f"{times[0]} is a date or a duration. Turn it into a number, such as an age in years."
        )
    if len(rows) and not pd.api.types.is_numeric_dtype(rows[target]):
        raise PavecastError(f"The target {target} is not a number. Choose a numeric column.")
    rows = rows[np.isfinite(rows[target].to_numpy(dtype=float, na_value=np.nan))].reset_index(drop=True)
    if len(rows) < MIN_ROWS:
        raise PavecastError(
            f"Only {len(rows)} rows have a value of {target}, and {MIN_ROWS} are needed. "
            "Load more data, or widen the selection; `pavecast check` shows where sections are lost."
        )
    if lost := rows["site_id"].isna().sum():
        raise PavecastError(
            f"{lost} rows have no site. Give them a site_id, or the section_id of a loaded section."
        )
    if "target_date" not in rows and "survey_date" in rows:
        rows["target_date"] = rows["survey_date"]
    dates = {name: _dates(rows[name]) for name in rows.filter(["origin_date", "target_date"])}
    return rows.assign(**dates).astype(
        dict.fromkeys(rows[list(features)].select_dtypes(exclude=["number", "bool"]), "str")
    )


def _dates(column: pd.Series) -> pd.Series:
    """A year alone is 1 July, and a moment in a time zone is its own calendar day there."""
    if column.dtype.kind == "M" or pd.api.types.infer_dtype(column) == "date":
        # Moments of several zones among the dates are left to be read one by one.
        with suppress(ValueError):
            dates = pd.to_datetime(column)
            return dates.dt.tz_localize(None).dt.normalize() if dates.dt.tz else dates
    texts = column.astype("str").str.strip()
    try:
        days = {text: day(text) for text in texts.dropna().unique() if text}
    except PavecastError as error:
        raise PavecastError(f"origin_date, target_date and survey_date must be dates. {error}") from None
    return pd.to_datetime(texts.map(days))


def gaps(features: pd.DataFrame) -> list[str]:
    """Notes on the features that a model can make little of."""
    shares, texts = features.notna().mean(), features.select_dtypes(exclude=["number", "bool"])
    kinds = {
        "absent from the data": shares.index[shares == 0],
        "on under a tenth of the rows": shares.index[shares.between(0, 0.1, "neither")],
        f"of text, cut to their {MAX_CATEGORIES} commonest values": texts.columns[
            texts.nunique() > MAX_CATEGORIES
        ],
    }
    return [f"Features {kind}: {', '.join(names)}." for kind, names in kinds.items() if len(names)]
