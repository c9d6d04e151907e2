"""A finished study's main tables, in the units asked for."""

from collections.abc import Mapping

from modeling.runs import Outcome
from warehouse.conversion import in_units
from warehouse.database import Db, connect
from warehouse.units import System


def headlines(db: Db, run_id: str, views: Mapping[str, str], units: System) -> Outcome:
    """The run's rows in each view that has any, under that view's SQL condition."""
    with connect(db) as con:
        [(simulated,)] = con.execute(
            "select simulated from results.run where run_id = ?", [run_id]
        ).fetchall()
        query = "select * exclude (run_id) from {} where run_id = $1 and ({})"
        with in_units(con, " ".join([*views, *views.values()]), units):
            tables = {
                view: con.execute(query.format(view, condition), [run_id]).df()
                for view, condition in views.items()
            }
    return Outcome(run_id, {view: rows for view, rows in tables.items() if len(rows)}, bool(simulated))
