"""The programme solver, against HiGHS given the whole integer programme.

python benchmarks/solver.py highs PROBLEM [SECONDS [GAP]]    HiGHS stops after SECONDS, or at GAP (else ours)
python benchmarks/solver.py alone PROBLEM                    our time, gap and peak memory

PROBLEM is a file that holds a pickled Problem, or a made-up network: SECTIONSxSEQUENCES, then any of
+identical, +carry-over, +districts and +goals, as in 15000x500+identical. Times are CPU seconds.
"""

import itertools
import pickle
import resource
import sys
import time
from pathlib import Path

import numpy as np
from scipy import optimize, sparse

from modeling.solving.aim import Aim
from modeling.solving.problem import Problem
from modeling.solving.solver import best

YEARS, COUNTED_YEARS, LEAST_GAP_YEARS, DISTRICTS = 10, 20, 3, 8
# From crack seal to reconstruction: dollars a lane-mile, years of age taken off, and the ages when allowed.
COST = np.array([10e3, 50e3, 125e3, 236e3, 1e6])
YEARS_GAINED = np.array([1, 3.5, 8, 14, 60])
YOUNGEST, OLDEST = np.array([1, 2, 5, 8, 14]), np.array([14, 18, 26, 40, 99])
YEARLY_DOLLARS_A_LANE_MILE = 9_000
DISCOUNT, INFLATION = 0.97, 1.02
# The goal for each year of the plan's second half.
MOST_POOR = 0.15
SECTIONS_AT_ONCE = 200


def treatments_by_year(count, rng):
    """[sequence, year]: the treatment, or -1. No work, every single treatment, then random twos and threes."""
    every = []
    for treatments in range(4):
        for years in itertools.combinations(range(YEARS), treatments):
            if (np.diff(years) >= LEAST_GAP_YEARS).all():
                for kinds in itertools.product(range(len(COST)), repeat=treatments):
                    every.append(np.full(YEARS, -1))
                    every[-1][list(years)] = kinds
    singles = 1 + YEARS * len(COST)
    return np.array([*every[:singles], *rng.permutation(every[singles:])][:count])


def rolled_out(age, life, work):
    """[section, sequence]: discounted years out of Good, with Poor counting thrice; and each year's chance of Poor."""
    age, life = age[:, None].repeat(len(work), axis=1), life[:, None]
    harm, yearly_poor = np.zeros(age.shape), []
    for year in range(COUNTED_YEARS):
        if year < YEARS:
            treated, kind = work[:, year] >= 0, work[:, year]
            harm[treated & ((age < YOUNGEST[kind]) | (age > OLDEST[kind]))] = np.inf
            age = np.maximum(age - treated * YEARS_GAINED[kind], 0)
        age = age + 1
        not_good, poor = (1 / (1 + np.exp(6 * (part - age / life))) for part in (0.6, 1.3))
        harm += DISCOUNT**year * (not_good + 2 * poor)
        yearly_poor.append(poor)
    return harm, yearly_poor


def made_up(name):
    shape, *features = name.split("+")
    sections, sequences = map(int, shape.split("x"))
    rng = np.random.default_rng(0)
    work = treatments_by_year(sequences, rng)
    age, life = rng.uniform(0, 25, sections), rng.lognormal(np.log(20), 0.25, sections)
    lane_miles = 2 * rng.lognormal(0, 0.7, sections)
    if "identical" in features:
        age, life, lane_miles = age // 3 * 3, np.full(sections, 20), np.full(sections, 2.0)
    goal_years = range(YEARS // 2, YEARS) if "goals" in features else []
    benefit = np.empty((sections, sequences), np.float32)
    load = np.empty((len(goal_years), sections, sequences), np.float32)
    for first in range(0, sections, SECTIONS_AT_ONCE):
        piece = slice(first, first + SECTIONS_AT_ONCE)
        harm, poor = rolled_out(age[piece], life[piece], work)
        benefit[piece] = (harm[:, :1] - harm) * lane_miles[piece, None]
        for goal, year in enumerate(goal_years):
            load[goal, piece] = poor[year] * lane_miles[piece, None] / lane_miles.sum()

    size, rate = lane_miles[:, None], ((work >= 0) * COST[work] * INFLATION ** np.arange(YEARS))[:, None]
    limit = np.full(YEARS, YEARLY_DOLLARS_A_LANE_MILE * lane_miles.sum())
    if "carry-over" in features:
        rate, limit = rate.cumsum(axis=2), limit.cumsum()
    if "districts" in features:
        size = size * np.eye(DISTRICTS)[rng.integers(DISTRICTS, size=sections)]
        # Each district may spend up to its own part of the whole, and the parts add up to more than all.
        charged = np.column_stack([np.ones(DISTRICTS), np.eye(DISTRICTS)])
        rate = (rate[:, :, None] * charged[:, :, None]).reshape(sequences, DISTRICTS, -1)
        limit = np.outer([1, *np.linspace(0.7, 1.4, DISTRICTS) / DISTRICTS], limit).ravel()
    return Problem(benefit, size, rate, limit, load, np.full(len(load), MOST_POOR))


def whole_programme(problem, gap, seconds):
    """HiGHS's answer, and its time. It gets the same well-scaled rows as our solver."""
    aim = Aim(problem)
    projects, sequences = np.nonzero(np.isfinite(problem.benefit))
    rows = sparse.csr_array((aim.use(projects, sequences) / aim.row_unit).T)
    one_each = sparse.csr_array((np.ones(len(projects)), (projects, np.arange(len(projects)))))
    began = time.process_time()
    found = optimize.milp(
        -aim.gain(projects, sequences),
        constraints=[(rows, -np.inf, aim.room / aim.row_unit), (one_each, 1, 1)],
        integrality=1,
        bounds=(0, 1),
        options={"mip_rel_gap": gap, "time_limit": seconds},
    )
    return found, time.process_time() - began


def main(mode, name, seconds=300, gap=None):
    problem = pickle.loads(Path(name).read_bytes()) if Path(name).is_file() else made_up(name)
    began = time.process_time()
    ours = best(problem)
    spent, our_gap = time.process_time() - began, 1 - ours.value / ours.bound
    peak_gb = (
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    )
    print(
        f"{name}: {np.isfinite(problem.benefit).mean():.0%} allowed, {len(problem.limit)} limits\n"
        f"ours: {spent:.1f} s, benefit {ours.value:.1f}, bound {ours.bound:.1f}, gap {our_gap:.3%}; "
        f"peak {peak_gb:.2f} GB, of which tables {(problem.benefit.nbytes + problem.load.nbytes) / 1e9:.2f}",
        flush=True,
    )
    if mode == "highs":
        gap = float(gap or our_gap)
        found, theirs = whole_programme(problem, gap, float(seconds))
        answer = "no answer" if found.x is None else f"benefit {-found.fun:.1f}, gap {found.mip_gap:.3%}"
        ratio = f"{'' if found.success else 'over '}{theirs / spent:.0f}"
        print(f"HiGHS, asked for {gap:.3%}: {theirs:.1f} s, {answer}; {ratio} times our time")
        if found.x is not None:
            assert -found.fun <= ours.bound * (1 + 1e-6) and ours.value <= -found.mip_dual_bound * (1 + 1e-6)


if __name__ == "__main__":
    main(*sys.argv[1:])
