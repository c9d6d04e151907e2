"""How much of the gap to the roughness paper's R² each part of its selection and search closes.

    python benchmarks/roughness_gap.py WAREHOUSE

Which pair of surveys stands for a section moves R² more than most corrections do, so each line is a mean over
draws. A change is from the line that it builds on, with its standard error over the draws.
"""

import sys
import warnings
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import r2_score

from modeling.evaluation.folds import splits
from modeling.parallel import each
from modeling.studies.roughness.learners import learners
from modeling.studies.roughness.recipe import FEATURES, IN_STATES, INTERCITY, PAIRS, draw_pairs
from modeling.studies.selection import FLEXIBLE, select
from modeling.workbench.candidates import Candidate, Job, tune_and_test
from modeling.workbench.learners import LEARNERS
from warehouse.database import connect

DRAWS, SEARCH_DRAWS = 20, 2
YEARLY = [name.replace("cumulative_esal", "esal") for name in FEATURES]
# The paper's best model as its Table 2 gives it. With no search, only the rows and inputs differ between lines.
LIGHTGBM = Candidate(
    "lightgbm",
    replace(LEARNERS["lightgbm"], params={"learning_rate": 0.07662, "max_depth": 3, "n_estimators": 72}),
)
# The paper's best, and the four whose published settings lie outside the workbench's ranges.
SEARCHED = ("lightgbm", "xgboost", "gradient_boosting", "random_forest", "mlp")
# The paper tests on a fifth of 526 rows.
PAPER_TEST_ROWS = 106
# Pairs up to this far apart average about the paper's 728 days.
SHORT_DAYS = 1500
# Traffic as it was later recorded, which a forecast cannot know.
RECORDED = """select pair.* replace ((
    select sum(t.esal * greatest(
        least(target_date, make_date(t.year + 1, 1, 1)) - greatest(origin_date, make_date(t.year, 1, 1)), 0
    )) / 365.25 from core.traffic_year as t where t.section_id = pair.section_id
) as cumulative_esal) from ({}) as pair"""


def held_out(rows, entry, features, validation, seed):
    predicted = np.empty(len(rows))
    for train, test in splits(rows, validation, seed=seed):
        [(_, _, predicted[test])] = tune_and_test(
            Job(entry, rows, train, test, "iri", features, validation, seed)
        )
    return predicted


def scores(entry, features, draw):
    seed, rows = draw
    actual, random = rows["iri"].to_numpy(), np.random.default_rng(seed)
    by_site, by_row = (held_out(rows, entry, list(features), kind, seed) for kind in ("sites", "rows"))
    tests = [random.choice(len(rows), PAPER_TEST_ROWS, replace=False) for _ in range(200)]
    as_published = np.array([np.corrcoef(actual[test], by_row[test])[0, 1] ** 2 for test in tests])
    return {
        "sections": len(rows),
        "days": rows["duration_days"].mean(),
        "r2_sites": r2_score(actual, by_site),
        "r2_rows": r2_score(actual, by_row),
        "last_value": r2_score(actual, rows["initial_iri"]),
        "small_tests_reach_paper": (as_published >= 0.927).mean(),
    }


def show(name, found, before=None):
    line = f"{name:<32}" + "  ".join(f"{key} {value:.4g}" for key, value in found.mean().round(3).items())
    for key in ("r2_sites", "r2_rows") if before is not None else ():
        change = found[key] - before[key]
        line += f"  {key} change {change.mean():+.3f} ± {change.sem():.3f}"
    print(line, flush=True)
    return found


def main(db):
    with connect(db) as con:
        con.execute(f"create temp table every_pair as {PAIRS}")

        def measure(query, features, entry=LIGHTGBM, draws=DRAWS):
            drawn = [(seed, draw_pairs(con, query, False, seed)) for seed in range(draws)]
            return pd.DataFrame(each(partial(scores, entry, features), drawn))

        last, rules = None, [FLEXIBLE, IN_STATES, INTERCITY]
        for name, count, complete, features in [
            ("every asphalt surface", 0, (), YEARLY),
            ("flexible", 1, (), YEARLY),
            ("in the states", 2, (), YEARLY),
            ("intercity", 3, (), YEARLY),
            ("complete cases", 3, FEATURES, YEARLY),
            ("cumulative ESAL", 3, FEATURES, FEATURES),
        ]:
            query = select(con, "from every_pair", "pairs", rules[:count], complete).query
            last = show(name, measure(query, features), last)

        print("\nNot part of the study, each against the last line above:")
        con.execute(f"create temp table recorded as {RECORDED.format(query)}")
        show("recorded traffic", measure("from recorded", FEATURES), last)
        short = f"{query} and duration_days <= {SHORT_DAYS}"
        show("pairs as short as the paper's", measure(short, FEATURES), last)
        # This looks at the outcome, so it could explain a published score but never earn one.
        show("those of them whose IRI rose", measure(f"{short} and iri > initial_iri", FEATURES), last)

        print("\nThe default search over the workbench's ranges, then over the study's:")
        for wide in (entry for entry in learners() if entry.name in SEARCHED):
            narrow = replace(wide, learner=LEARNERS[wide.name])
            before = show(f"{wide.name}, narrow", measure(query, FEATURES, narrow, SEARCH_DRAWS))
            show(f"{wide.name}, wide", measure(query, FEATURES, wide, SEARCH_DRAWS), before)


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    main(sys.argv[1])
