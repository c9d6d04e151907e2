"""How a run's error depends on the size of each family of roads, and on age."""

import json
import logging

import numpy as np
import pandas as pd

from modeling.curves.families import family_of, set_limits
from modeling.runs import Outcome, find_run
from warehouse.attach import Connection
from warehouse.conversion import unit_of
from warehouse.database import Db, connect
from warehouse.errors import PavecastError
from warehouse.units import System, UsUnit, check_units

log = logging.getLogger("pavecast")

GROUPINGS = {"family": ["family"], "age": ["age_years"], "both": ["family", "age_years"]}
WORST = 10

# Rows are counted in SQL, so that a national run's predictions never reach Python.
_CELLS = """
select
    functional_class, pavement_type, traffic_level, climate_zone, treatment_class, age_years,
    count(*) as rows, sum(error) as error, sum(error * error) as squared, count_if(has_family) as placed
from results.family_residual
where run_id = ? and target = ? and model = ? and validation = ?
group by all
"""


def audit(
    run: str,
    *,
    model: str | None = None,
    target: str | None = None,
    age_zero: bool = False,
    units: System = "metric",
    db: Db = None,
) -> Outcome:
    """Audit the held-out predictions of a run, given by id or name.

    The tables are `by size` (families in quarters by their rows), `worst`, and all of `age`, `family` and
    `both`. By default the model is the first target's best, baselines aside. A forecast stands for the run
    that trained it. Rows of age zero, which is under half a year, count only with `age_zero`.
    """
    check_units(units)
    with connect(db) as con:
        query = "select run_id, settings, simulated from results.run where run_id = "
        query += "(select coalesce(parent_run_id, run_id) from results.run where run_id = ?)"
        if not (trained := con.execute(query, [find_run(con, run)]).fetchall()):
            raise PavecastError(
                f"The run that trained {run} was removed. `pavecast verify` scores a forecast."
            )
        [(run_id, settings, simulated)] = trained
        set_limits(con, json.loads(settings or "{}").get("family_limits", {}))
        chosen = _choose(con, run_id, model, target)
        cells = con.execute(_CELLS, [run_id, *chosen]).df()
        shown = unit_of(con, chosen[0], units)
    if not cells["placed"].any():
        raise PavecastError(f"The rows of run {run_id} name no loaded section. Give them a section_id.")
    log.info("Auditing target %s, model %s, validation %s", *chosen)
    if not age_zero and (young := cells["age_years"] == 0).any():
        if young.all():
            raise PavecastError(f"Every row of run {run_id} is of age zero, which the audit leaves out.")
        log.info("Leaving out %d rows of age zero.", cells["rows"][young].sum())
        cells = cells[~young]
    errors = errors_by(cells.assign(family=family_of(cells)))
    found = {grouping: in_shown_units(table, shown) for grouping, table in errors.items()}
    return Outcome(run_id, summaries(found["family"]) | found, bool(simulated))


def errors_by(cells: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Rows, RMSE and bias by family, by age and by both, from sums of `rows`, `error` and `squared`."""
    found = {}
    for grouping, keys in GROUPINGS.items():
        sums = cells.groupby(keys, dropna=False)[["rows", "error", "squared"]].sum()
        scores = {"rmse": np.sqrt(sums["squared"] / sums["rows"]), "bias": sums["error"] / sums["rows"]}
        found[grouping] = sums[["rows"]].assign(**scores).reset_index()
    return found


def in_shown_units(errors: pd.DataFrame, unit: UsUnit) -> pd.DataFrame:
    return errors.assign(rmse=errors["rmse"] * unit.factor, bias=errors["bias"] * unit.factor)


def summaries(families: pd.DataFrame) -> dict[str, pd.DataFrame]:
    ranked = families.sort_values("rows", kind="stable")
    quarter = np.maximum(np.ceil(4 * np.arange(1, len(ranked) + 1) / len(ranked)), 1).astype(int)
    by_size = ranked.groupby(quarter).agg(
        families=("rows", "size"),
        fewest_rows=("rows", "min"),
        most_rows=("rows", "max"),
        rows=("rows", "sum"),
        mean_rmse=("rmse", "mean"),
        lowest_rmse=("rmse", "min"),
        highest_rmse=("rmse", "max"),
    )
    worst = families.nlargest(WORST, "rmse").reset_index(drop=True)
    return {"by size": by_size.reset_index(names="quarter"), "worst": worst}


def _choose(con: Connection, run_id: str, model: str | None, target: str | None) -> tuple[str, str, str]:
    tested = con.execute(
        "select target, model, validation from results.site_error where run_id = $1 "
        "order by target, validation != 'sites', validation, "
        "model in (select model from results.candidate where run_id = $1 and baseline), list_sum(errors), model",
        [run_id],
    ).fetchall()
    if not tested:
        raise PavecastError(f"Run {run_id} stored no prediction with an outcome. Audit a validated run.")
    for found in tested:
        if target in (None, found[0]) and model in (None, found[1]):
            return found
    targets, models = (", ".join(sorted({found[part] for found in tested})) for part in (0, 1))
    raise PavecastError(
        f"Run {run_id} has no such predictions. Its targets: {targets}. Its models: {models}."
    )
