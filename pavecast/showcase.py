"""The demo: the whole path on a simulated network."""

import logging
import tempfile
from pathlib import Path

import pandas as pd

import pavecast
from warehouse.database import Db, connect, is_simulated, locate
from warehouse.errors import PavecastError

log = logging.getLogger("pavecast")


def demo(
    db: Db = "pavecast-demo.duckdb", *, out: str = "pavecast-demo.html", sections: int = 400, seed: int = 0
) -> pd.DataFrame:
    """Replace the simulated warehouse `db` with a new one, train, forecast and report. Returns the scores."""
    path = locate(db)
    if path.exists():
        _remove_simulated(path)
    log.info("Everything in this demo is simulated. Its scores say nothing about real roads.")
    with tempfile.TemporaryDirectory() as folder:
        pavecast.simulate(folder, sections=sections, seed=seed)
        pavecast.load(folder, db=path)
    scores = []
    for measure in ("iri", "rutting", "cracking"):
        scores.append(pavecast.train(measure, path, seed=seed).assign(measure=measure, data="simulated"))
        pavecast.forecast(measure, path)
    pavecast.report(out, path)
    log.info('Open %s, or try: pavecast sql "from results.share" --db %s', out, path)
    return pd.concat(scores).set_index(["data", "measure"]).drop(columns="run_id").reset_index()


def _remove_simulated(path: Path) -> None:
    """Only an earlier demo is replaced. Its owner's tables would be lost with it, so those stop it too."""
    with connect(path) as con:
        own = con.execute("from information_schema.tables where table_schema = 'main'").fetchall()
        empty = (
            not con.execute("from meta.load").fetchall()
            and not con.execute("from core.section limit 1").fetchall()
        )
        if own or not (empty or is_simulated(con)):
            raise PavecastError(
                f"{path} holds data of yours, so the demo leaves it alone. Name another file with --db."
            )
    path.unlink()
