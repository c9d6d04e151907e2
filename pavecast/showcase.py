"""The demo: the whole path on a simulated network."""

import logging
import tempfile
import tomllib
from contextlib import suppress
from pathlib import Path

import pandas as pd

import pavecast
from warehouse.attach import attach
from warehouse.database import Db, is_simulated, locate
from warehouse.errors import PavecastError

log = logging.getLogger("pavecast")

DEMO_FILE = "pavecast-demo.duckdb"
SCHEMAS = ("ltpp", "agency", "extra", "meta", "core", "mart", "results")
MEASURES = ("iri", "rutting", "cracking")
YEARLY_DOLLARS_A_LANE_KM = 7_000


def demo(
    db: Db = None, *, out: str = "pavecast-demo.html", sections: int = 400, seed: int = 0
) -> pd.DataFrame:
    """Replace the simulated warehouse `db` with a new one, train, forecast, report and plan. Returns the scores.

    Its default is not pavecast.duckdb, which real data could then not be loaded into.
    """
    path = locate(db, default=DEMO_FILE)
    if path.exists():
        _remove_simulated(path)
    log.info("Everything in this demo is simulated. Its scores say nothing about real roads.")
    with tempfile.TemporaryDirectory() as folder:
        pavecast.simulate(folder, sections=sections, seed=seed)
        pavecast.load(folder, db=path)
    scores = []
    for measure in MEASURES:
        scores.append(pavecast.train(measure, path, seed=seed).assign(measure=measure, data="simulated"))
    # A small network may have no jointed concrete.
    with suppress(PavecastError):
        scores.append(
            pavecast.train("faulting", path, seed=seed).assign(measure="faulting", data="simulated")
        )
    for measure in MEASURES:
        pavecast.forecast(measure, path)
    pavecast.report(out, path)
    _plan(path)
    log.info('Open %s, or try: pavecast sql "from results.plan" --db %s', out, path)
    return pd.concat(scores).set_index(["data", "measure"]).drop(columns="run_id").reset_index()


def _plan(path: Path) -> None:
    """With the drafted treatments, and enough money to overlay every road once in about twenty years."""
    lane_km = pavecast.shares(path, measure="iri", years=0)["lane_km"].iloc[0]
    pavecast.plan(
        tomllib.loads(pavecast.treatments(path)), path, budget=round(YEARLY_DOLLARS_A_LANE_KM * lane_km, -3)
    )


def _remove_simulated(path: Path) -> None:
    """Only an earlier demo is replaced. Its owner's tables would be lost with it, so those stop it too."""
    # Attached as it is: opening it in the usual way would upgrade it.
    with attach(path, write=False) as con:
        tables = con.execute("select table_schema, table_name from information_schema.tables").fetchall()
        ours = ("meta", "load") in tables and all(schema in SCHEMAS for schema, _ in tables)
        if not (ours and is_simulated(con)):
            raise PavecastError(
                f"{path} is no earlier demo, so the demo leaves it alone. Name another file with --db."
            )
    path.unlink()
