"""Plans carried out in simulated worlds, and the time that a plan takes.

python benchmarks/plans.py worlds [NAME...] [--seed N]   the plan against worst-first and yearly benefit over cost
python benchmarks/plans.py speed DB BUDGET               from the command to the workbook, with five treatments
python benchmarks/plans.py problem DB BUDGET FILE        keep the solver's problem, for benchmarks/solver.py

A planner knows a world only through its records. Every programme is fixed at the start, from the same forecasts and
under the same rules, and then meets the same luck. Its gain is counted on the readings that follow.
"""

import argparse
import pickle
import tempfile
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
from processes import cost
from treated_worlds import TREATMENTS, WORLDS, build

import pavecast
from modeling.planning.questions import Options
from modeling.programme.preparation import prepare_case, read_network
from modeling.programme.rules import read_rules
from modeling.programme.scenarios import for_budgets
from modeling.programme.worst_first import one_more_treatment
from pavecast.terminal import show

# Dollars a year for each lane-km.
BUDGETS = {"tight": 3_000, "ample": 7_000}
YEARS, COUNTED_YEARS = 10, 25
SEALS = ('[treatment."Crack seal"]', '[treatment."Chip seal"]')
# The federal limits, in m/km, with their rounding.
GOOD_EDGE, POOR_EDGE = 94.5 / 63.36, 170.5 / 63.36


def case_of(db, treatments):
    rules = read_rules(treatments, measure="iri")
    pavecast.refresh(db)
    return prepare_case(db, rules, Options(), *read_network(db, rules, Options()), None, [])


def incremental(case, budget):
    """Each year, fund the steps to dearer treatments in the order of their extra benefit over their extra cost."""
    choice = case.committed_choice()
    projects = np.arange(len(choice))
    for year, left in enumerate(budget):
        longer, gain, price = one_more_treatment(case, choice, year)
        steps, gained, paid = [], np.zeros((len(choice), 1)), np.zeros((len(choice), 1))
        for _ in case.actions:
            with np.errstate(divide="ignore", invalid="ignore"):
                ratio = np.where(price > paid, (gain - gained) / (price - paid), -np.inf)
            action = ratio.argmax(axis=1)
            for project in projects[ratio.max(axis=1) > 0]:
                to = project, action[project]
                steps.append((ratio[to], project, longer[to], price[to]))
                gained[project], paid[project] = gain[to], price[to]
        spent = np.zeros(len(choice))
        for _, project, sequence, whole in sorted(steps, key=lambda step: -step[0]):
            if 0 < whole - spent[project] <= left:
                left, spent[project], choice[project] = left - whole + spent[project], whole, sequence
    return choice


def loss(readings):
    return (readings["iri"] >= GOOD_EDGE).sum() + 2 * (readings["iri"] >= POOR_EDGE).sum()


def in_world(name, seed):
    with tempfile.TemporaryDirectory() as folder:
        network = build(WORLDS[name], Path(folder), seed=seed)
        pavecast.train("iri", network.db)
        listed = {
            name: {"work_class": one.work_class, "cost": one.cost, "per": "lane-km"}
            for name, one in TREATMENTS.items()
        }
        case = case_of(network.db, {"treatment": listed})
        idle = loss(network.carry_out(None, COUNTED_YEARS))
        for size, dollars in BUDGETS.items():
            budget = np.full(YEARS, float(dollars * len(case.roads.sections)))
            [scenario] = for_budgets(case, [budget])
            choices = [scenario.best.choice, scenario.worst_first, incremental(case, budget)]
            works, shares = zip(*map(case.outcome, choices), strict=True)
            futures = [network.carry_out(work, COUNTED_YEARS) for work in works]
            ours, worst_first, yearly = (idle - loss(future) for future in futures)
            poor = (futures[0]["iri"] >= POOR_EDGE).groupby(futures[0]["year"]).mean()[list(case.roads.years)]
            promised = shares[0]["poor"][poor.index]
            yield {
                "world": name,
                "budget": size,
                "gain": ours,
                "gain_promised": works[0]["benefit"].sum(),
                "over_worst_first_pct": 100 * (ours / worst_first - 1),
                "over_incremental_pct": 100 * (ours / yearly - 1),
                "poor_promised": 100 * promised.iloc[-1],
                "poor": 100 * poor.iloc[-1],
                "worst_year_points": 100 * (promised - poor).abs().max(),
                "useless_pct": 100
                * works[0].query("treatment == 'Rejuvenator'")["cost"].sum()
                / budget.sum(),
            }


def five_treatments(db):
    """The drafted ones but the crack seal, where that makes six, as TOML.

    Seals do little for IRI, and would soon drop out of the search. They get a life extension, so that all five count.
    """
    blocks = pavecast.treatments(db, units="us").split("\n\n")
    too_many = len(tomllib.loads("\n\n".join(blocks))["treatment"]) > 5
    kept = [block for block in blocks if not (too_many and '"sealing"' in block)]
    extended = "\nlife_extension_years = 2"
    return "\n\n".join(block + extended * block.startswith(SEALS) for block in kept)


def speed(db, budget):
    cost("-m", "pavecast", "refresh", "--db", db)
    with tempfile.TemporaryDirectory() as folder:
        treatments = Path(folder, "treatments.toml")
        treatments.write_text(five_treatments(db))
        workbook = Path(folder, "plan.xlsx")
        plan = cost("-m", "pavecast", "plan", treatments, "--budget", budget, "--out", workbook, "--db", db)
        print(f"{plan.printed}\nplan: {plan}")
        print("shares --work:", cost("-m", "pavecast", "shares", "--work", workbook, "--db", db))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("mode", choices=["worlds", "speed", "problem"])
    parser.add_argument("arguments", nargs="*")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    if given.mode == "worlds":
        rows = [row for name in given.arguments or WORLDS for row in in_world(name, given.seed)]
        show(pd.DataFrame(rows).round(1))
    elif given.mode == "speed":
        speed(*given.arguments)
    else:
        db, budget, file = given.arguments
        problem = case_of(db, tomllib.loads(five_treatments(db))).problem(np.full(YEARS, float(budget)))
        Path(file).write_bytes(pickle.dumps(problem))


if __name__ == "__main__":
    main()
