"""Why each section got its treatment, or got none.

The solver prices each year's money by what it gains on the roads that only just got their work. A sequence is worth
doing where it gains more than its money would there.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from modeling.programme.case import Case
from modeling.programme.commitments import NOTHING
from modeling.solving.problem import Solution
from warehouse.attach import first_row
from warehouse.database import Db, connect
from warehouse.errors import PavecastError
from warehouse.query import sql
from warehouse.quoting import literal
from warehouse.units import System

# In the order of appraisal.TOO_SOON and those after it.
_OBSTACLES = [
    "Not allowed: too close to its last work, its last survey or committed work",
    "Not allowed: it is forbidden here",
    "Not allowed: in no open year does every section of the stretch meet the rule {}",
    "It would not improve the forecast",
]


def options(case: Case, solution: Solution) -> Iterator[pd.DataFrame]:
    """Rows for results.plan_option, a treatment at a time."""
    table, money, projects = case.appraisal, case.money, np.arange(len(solution.choice))
    names = np.array([_spelt(case, sequence) for sequence in table.sequences], object)
    firsts = np.array([sequence[0][1] if sequence else NOTHING for sequence in table.sequences])
    costs, worth = money.sequence_costs(), money.rate @ solution.prices

    def surplus(rows: np.ndarray, columns: np.ndarray | np.integer, elsewhere: np.ndarray) -> np.ndarray:
        for_goals = np.tensordot(solution.load_prices, table.load[:, rows, columns], axes=1)
        return table.benefit[rows, columns] - elsewhere - for_goals

    chosen_surplus = surplus(projects, solution.choice, (money.size * worth[solution.choice]).sum(axis=1))
    is_committed = (case.committed != NOTHING).any(axis=0)
    is_open = (case.projects.closed_because == "") | is_committed
    section_ids = case.roads.sections["section_id"]
    yield pd.DataFrame({"section_id": section_ids, "chosen": False, "reason": case.projects.closed_because})[
        ~is_open
    ]

    for place, action in enumerate(case.actions):
        top, top_surplus = np.zeros(len(projects), int), np.full(len(projects), -np.inf)
        for column in np.flatnonzero(firsts == place):
            own = surplus(projects, column, money.size @ worth[column])
            top, top_surplus = np.where(own > top_surplus, column, top), np.maximum(own, top_surplus)
        chosen = firsts[solution.choice] == place
        top = np.where(chosen, solution.choice, top)
        obstacles = np.array([text.format(case.whens[place]) for text in _OBSTACLES], object)
        reasons = {
            "Chosen: it holds the committed work": chosen & is_committed[case.projects.first_sections],
            "Chosen: it gains more than its money would on other roads": chosen & (chosen_surplus > 0),
            "Chosen: it is the best use of the money that was left": chosen,
            "Its money gains more on other roads": (top > 0) & (top_surplus <= 0),
            "The chosen work gains more for its money": (top > 0) & (top_surplus < chosen_surplus),
            "It is worth its money, but other work filled the budget": top > 0,
        }
        figures = {
            "cost": (money.size * costs[top]).sum(axis=1),
            "benefit": table.benefit[projects, top].astype(float),
            "benefit_elsewhere": (money.size * worth[top]).sum(axis=1),
        }
        rows = pd.DataFrame({"sequence": names[top], **figures}).where(pd.Series(top > 0), axis=0)
        reason = np.select(
            list(reasons.values()), np.array(list(reasons), object), obstacles[table.obstacle[place]]
        )
        rows = rows.assign(treatment=action.name, chosen=chosen, reason=reason).iloc[case.projects.of_section]
        yield rows.reset_index(drop=True).assign(section_id=section_ids)[is_open]


def explain_plan(section_id: str, db: Db, run: str | None, units: System) -> pd.DataFrame:
    """The section's options in the plan of that id or name, by default the newest. The chosen one is first."""
    with connect(db) as con:
        query = """select run_id from results.run
            where kind = 'plan' and ($1 is null or $1 in (run_id, name)) order by started_at desc"""
        found = first_row(con, query, [run])
    if not found:
        raise PavecastError(
            f"There is no plan {run!r}. See `pavecast runs`."
            if run
            else "There is no plan yet. Run `pavecast plan`."
        )
    rows = sql(
        f"""select treatment, chosen, sequence, cost, benefit, benefit_elsewhere, reason from results.plan_option
        where run_id = {literal(found[0])} and section_id = {literal(section_id)}
        order by chosen desc, benefit - benefit_elsewhere desc, treatment""",
        db,
        units=units,
    )
    if rows.empty:
        raise PavecastError(f"Section {section_id} is not in the network of plan {found[0]}.")
    return rows


def _spelt(case: Case, sequence: tuple[tuple[int, int], ...]) -> str:
    return ", ".join(f"{case.roads.years[year]} {case.actions[action].name}" for year, action in sequence)
