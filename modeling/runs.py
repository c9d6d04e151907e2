"""Listing, showing, comparing, choosing and removing runs."""

import json
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from modeling.evaluation.scores import score_change
from warehouse.attach import Connection
from warehouse.conversion import in_units
from warehouse.database import Db, connect
from warehouse.errors import PavecastError
from warehouse.quoting import identifier
from warehouse.units import System

_PLAN_VIEWS = {"results.scenario_outcome": "true", "results.scenario_year": "scenario = 1"}


@dataclass(frozen=True)
class Outcome:
    """A run and its tables by title. The first table is the headline."""

    run_id: str
    tables: dict[str, pd.DataFrame]
    simulated: bool = False

    def __repr__(self) -> str:
        shown = (
            f"{title}\n{table.to_string(index=False, max_rows=60)}"
            for title, table in self.tables.items()
            if title != "settings"
        )
        return "\n\n".join([f"Run {self.run_id}{' on simulated data' if self.simulated else ''}", *shown])


def runs(db: Db = None) -> pd.DataFrame:
    """Every run but the outlook's own, newest first. `in_use` marks the forecasters that `forecast` takes."""
    with connect(db) as con:
        return con.execute(
            "select run_id, name, kind, target, date_trunc('second', started_at) as started_at, seconds, "
            "input_rows, simulated, run_id in (select run_id from results.chosen_run) as in_use "
            "from results.run where kind != 'outlook' order by run.started_at desc"
        ).df()


def show_run(run_id: str, db: Db = None, *, units: System = "metric") -> Outcome:
    """A run's scores, the tables of its study or its plan, and its settings."""
    with connect(db) as con:
        run_id = find_run(con, run_id)
        [(name, kind)] = con.execute(
            "select name, kind from results.run where run_id = ?", [run_id]
        ).fetchall()
        query = "select name from meta.definition where starts_with(name, ?) order by name"
        papers = con.execute(query, [f"results.{name}_"]).fetchall() if kind == "study" else []
        settings = _settings(con, [run_id]).set_axis(["setting", "value"], axis=1)
    views = [
        "results.score",
        "results.surface_score",
        "results.interval_score",
        *(view for (view,) in papers),
        "results.note",
    ]
    found = outcome(db, run_id, _PLAN_VIEWS if kind == "plan" else views, units)
    if kind != "plan" and "results.score" not in found.tables:
        found = outcome(db, run_id, {"results.metric": "slice = 'all'"} | dict.fromkeys(views, "true"), units)
    return replace(found, tables=found.tables | {"settings": settings})


def compare_runs(run_ids: Sequence[str], db: Db = None) -> Outcome:
    """The runs' scores or plans together, and the settings in which they differ.

    `same_rows` tells whether a run was tested on the same outcomes in the same folds as the first run. If
    so, `rmse_change_pct` compares each model with its namesake there, with a paired range over sites.
    """
    if isinstance(run_ids, str) or len(run_ids) < 2:
        raise PavecastError("Comparing takes two runs or more. `pavecast runs` lists them.")
    with connect(db) as con:
        ids = list(dict.fromkeys(find_run(con, run_id) for run_id in run_ids))
        scores = con.execute(
            "select run_id, name, * exclude (run_id, name, train_r2, baseline, fingerprint), fingerprint::varchar as "
            "fingerprint from results.run_score where run_id in $ids "
            "order by target, baseline, model, list_position($ids, run_id), validation desc",
            {"ids": ids},
        ).df()
        # A model of crack onset has scores of its own kind, and none of the usual ones.
        others = con.execute(
            "from results.metric where run_id in ? and slice = 'all' "
            "order by metric, model, run_id, validation desc",
            [ids],
        ).df()
        plans = con.execute(
            "from results.scenario_outcome where run_id in $ids order by list_position($ids, run_id), scenario",
            {"ids": ids},
        ).df()
        settings, simulated = _settings(con, ids), _simulated(con, ids)
    scores = _against_first(scores, ids[0])
    differing = settings[settings[ids].nunique(axis=1, dropna=False) > 1]
    tables = {"results.score": scores} if len(scores) else {"results.metric": others}
    if len(plans):
        tables = {"results.scenario_outcome": plans}
    return Outcome(ids[0], tables | {"settings that differ": differing}, simulated)


def _against_first(scores: pd.DataFrame, first: str) -> pd.DataFrame:
    """Pair each model with its namesake in the first run, where both were tested on the same rows."""
    key = ["target", "model", "validation", "fingerprint"]
    earlier = scores[scores["run_id"] == first].dropna(subset="fingerprint")
    namesakes = dict(zip(earlier[key].itertuples(index=False), earlier["errors"], strict=True))
    changes = [
        score_change(namesakes[tested], errors).iloc[0, 1:].tolist()
        if run_id != first and tested in namesakes
        else [np.nan] * 3
        for run_id, tested, errors in zip(
            scores["run_id"], scores[key].itertuples(index=False), scores["errors"], strict=True
        )
    ]
    scores["same_rows"] = scores["fingerprint"].isin(earlier["fingerprint"])
    scores[["rmse_change_pct", "change_lower", "change_upper"]] = np.reshape(changes, (-1, 3))
    return scores.drop(columns=["fingerprint", "errors"])


def choose_run(run_id: str, db: Db = None) -> str:
    """Make `forecast` use this forecaster from now on. Returns its id."""
    from modeling import store

    with connect(db) as con:
        run_id = find_run(con, run_id)
        [(kind,)] = con.execute("select kind from results.run where run_id = ?", [run_id]).fetchall()
    if kind != "train":
        raise PavecastError(f"Run {run_id} is of kind {kind}. Choose a forecaster, made by `train`.")
    store.choose(db, run_id)
    return run_id


def remove_runs(run_ids: str | Sequence[str], db: Db = None) -> None:
    """Delete runs by id. Forecasts made from them stay. If one id is unknown, nothing is deleted."""
    from modeling import store

    with connect(db) as con:
        ids = [
            find_run(con, one, by_name=False) for one in ([run_ids] if isinstance(run_ids, str) else run_ids)
        ]
    store.remove(db, ids)


def outcome(
    db: Db, run_id: str, views: Sequence[str] | Mapping[str, str], units: System = "metric"
) -> Outcome:
    """The run's rows in each of the views that has any. A mapping gives each view a further condition."""
    conditions = views if isinstance(views, Mapping) else dict.fromkeys(views, "true")
    with connect(db) as con:
        query = "select * exclude (run_id) from {} where run_id = $1 and ({})"
        with in_units(con, " ".join([*conditions, *conditions.values()]), units):
            tables = {
                view: con.execute(query.format(identifier(*view.split(".")), condition), [run_id]).df()
                for view, condition in conditions.items()
            }
        return Outcome(
            run_id, {view: rows for view, rows in tables.items() if len(rows)}, _simulated(con, [run_id])
        )


def find_run(con: Connection, run: str, *, by_name: bool = True) -> str:
    """The run of this id, else the newest of this name; a forecaster goes before its forecasts."""
    found = con.execute(
        "select run_id from results.run where run_id = $1 or (name = $1 and $2) "
        "order by run_id = $1 desc, kind = 'forecast', started_at desc limit 1",
        [run, by_name],
    ).fetchall()
    if not found:
        raise PavecastError(
            f"There is no run with the {'id or name' if by_name else 'id'} {run!r}. See `pavecast runs`."
        )
    return found[0][0]


def _simulated(con: Connection, run_ids: list[str]) -> bool:
    return bool(
        con.execute("select 1 from results.run where simulated and run_id in ?", [run_ids]).fetchall()
    )


def _settings(con: Connection, run_ids: list[str]) -> pd.DataFrame:
    """A row for each setting, a column for each run."""
    columns = {}
    for run_id in run_ids:
        run = (
            con.execute("select * exclude (run_id) from results.run where run_id = ?", [run_id]).df().iloc[0]
        )
        flat = run.drop(["settings", "versions"]).dropna().to_dict()
        flat |= pd.json_normalize([json.loads(run["settings"] or "{}")], sep=" ").iloc[0].to_dict()
        flat |= {f"{name} version": version for name, version in json.loads(run["versions"] or "{}").items()}
        columns[run_id] = {
            name: textwrap.fill(", ".join(map(str, value)) if isinstance(value, list) else str(value))
            for name, value in flat.items()
            if value is not None and value != []
        }
    return pd.DataFrame(columns).rename_axis("setting").reset_index()
