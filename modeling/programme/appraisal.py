"""Trying every allowed sequence of treatments on every project, and adding up what each gains.

Sequences form a tree: each is an earlier one with one more treatment. So a treatment is applied once for all the
sequences that start the same way, and a rule sees the state that the earlier work left.
"""

import logging
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from modeling.parallel import each
from modeling.programme.actions import Action
from modeling.programme.commitments import NOTHING
from modeling.programme.eligibility import Eligibility, scratch_connection
from modeling.programme.future import Future
from modeling.programme.projects import Projects, starts_of
from modeling.programme.roads import Roads
from modeling.programme.rules import Rules
from modeling.programme.targets import Goal
from warehouse.attach import Connection
from warehouse.errors import PavecastError

log = logging.getLogger("pavecast")

# The (year, action) of each treatment, both counted from 0.
Sequence = tuple[tuple[int, int], ...]

TASK_SECTIONS = 2_000
# Limits on the sequences tried: in all, and in cells of the tables, which take 4 bytes each.
MAX_SEQUENCES = 5_000
MAX_CELLS = 250_000_000
# Work must gain more than this many years in Good, which is what rounding could bring.
LEAST_GAIN_YEARS = 1e-4
# How far a treatment got on a project as its first work, in the year in which it got furthest.
TOO_SOON, FORBIDDEN, NOT_WHEN, NO_GAIN = range(4)


@dataclass(frozen=True)
class Appraisal:
    # The first is no work.
    sequences: list[Sequence]
    # [project, sequence]; -inf where the sequence is not allowed.
    benefit: np.ndarray
    # [goal, project, sequence]: what the sequence adds to the weight that counts against each goal.
    load: np.ndarray
    # [action, project]: TOO_SOON and so on.
    obstacle: np.ndarray

    @cached_property
    def place_of(self) -> dict[Sequence, int]:
        return {sequence: place for place, sequence in enumerate(self.sequences)}


class _Node(NamedTuple):
    """A sequence, on the projects that allow it. `future` starts in the year of its last treatment."""

    sequence: Sequence
    future: Future
    # [year, section]: the chances of Good and of Poor in that future.
    good: np.ndarray
    poor: np.ndarray
    # [benefit and then each goal, section]: what the sequence has changed.
    change: np.ndarray


def appraise(
    roads: Roads,
    rules: Rules,
    eligibility: Eligibility,
    actions: list[Action],
    projects: Projects,
    committed: np.ndarray,
    goals: list[Goal],
) -> Appraisal:
    first = projects.first_sections
    gaps = np.array([max(action.treatment.min_gap_years, 1) for action in actions])
    most = _most_treatments(gaps, len(roads.years), len(first) * (1 + len(goals)), rules.plan.max_treatments)
    search = _Search(roads, eligibility, actions, gaps, most, projects, committed, goals)
    # Sections on one surface go together, since they share their effects.
    future = roads.outlook.future
    order = np.argsort(future.is_concrete[first][projects.of_section], kind="stable")
    order = order[search.is_open[order] | (committed != NOTHING).any(axis=0)[order]]
    # A task ends where a project does.
    starts = starts_of(projects.of_section[order]) if len(order) else order
    cuts = starts[starts_of(starts // TASK_SECTIONS)] if len(order) else []
    tasks = [future.pick(order[a:b], roads.years.start) for a, b in pairwise([*cuts, len(order)])]
    found = each(search.run, tasks, "Trying treatments")

    sequences = sorted({(), *(sequence for changes, _ in found for sequence in changes)})
    column = {sequence: place for place, sequence in enumerate(sequences)}
    benefit = np.full((len(first), len(sequences)), -np.inf, np.float32)
    benefit[(committed[:, first] == NOTHING).all(axis=0), 0] = 0
    load = np.zeros((len(goals), *benefit.shape), np.float32)
    obstacle = np.zeros((len(actions), len(first)), np.int8)
    while found:
        changes, (tried, stopped) = found.pop()
        obstacle[:, tried] = stopped
        for sequence, (own, change) in changes.items():
            benefit[own, column[sequence]], load[:, own, column[sequence]] = change[0], change[1:]
    return Appraisal(sequences, benefit, load, obstacle)


def _most_treatments(gaps: np.ndarray, years: int, cells_each: int, asked: int | None) -> int:
    """How many treatments a section can get: as `asked`, or else as many as the search has room for."""

    @cache
    def count(more: int, year: int, gap: int) -> int:
        """The ways to go on with up to `more` treatments, after one in `year` that keeps others `gap` years off."""
        steps = (
            (later, own) for own in gaps.tolist() for later in range(max(year + max(gap, own), 0), years)
        )
        return 1 + sum(count(more - 1, *step) for step in steps) if more else 1

    room = min(MAX_SEQUENCES, MAX_CELLS // cells_each)
    counts = [count(most, -int(gaps.max()), 0) for most in range(years + 1)]
    fitting = max(most for most, sequences in enumerate(counts) if sequences <= max(room, 1))
    if not fitting or counts[min(asked or 0, years)] > room:
        raise PavecastError(
            f"That makes {counts[min(asked or 1, years)]:,} sequences of treatments to try on each project, and there "
            f"is room for {room:,}. Plan fewer years, treatments or sections, or widen min_gap_years."
        )
    if asked is None and counts[fitting] < counts[-1]:
        log.warning(
            "A section gets at most %d treatments besides committed ones: more make too many sequences.",
            fitting,
        )
    return asked or fitting


class _Search:
    """All that the tasks share. Arrays by section are for the whole network, and a future's `rows` index them."""

    def __init__(
        self,
        roads: Roads,
        eligibility: Eligibility,
        actions: list[Action],
        gaps: np.ndarray,
        most: int,
        projects: Projects,
        committed: np.ndarray,
        goals: list[Goal],
    ) -> None:
        self.aim, self.years, self.year_weights = roads.aim, roads.years, roads.year_weights
        self.eligibility, self.actions, self.goals = eligibility, actions, goals
        # Each action's least gap in years, and the most treatments that a section can be given.
        self.gaps, self.most = gaps, most
        self.project, self.is_open = projects.of_section, projects.closed_because == ""
        self.weight = roads.sections["weight"].to_numpy(np.float32)
        self.share_weight = (roads.sections["share_weight"] * roads.sections["counted"]).to_numpy(np.float32)
        opening = [roads.outlook.future.tracks[name].open_from for name in self.aim.measures]
        self.open_from = np.nan_to_num(opening, posinf=0).max(axis=0)

        # [year, section], with a last row for after the plan: the next commitment, and how many came before.
        self.committed = np.vstack([committed, np.full_like(committed[:1], NOTHING)])
        is_due = self.committed != NOTHING
        due = np.where(is_due, np.arange(len(is_due))[:, None], np.inf)
        self.next_due = np.minimum.accumulate(due[::-1])[::-1].astype(np.float32)
        self.done_before = np.cumsum(is_due, axis=0, dtype=np.int8) - is_due

    def run(
        self, future: Future
    ) -> tuple[dict[Sequence, tuple[np.ndarray, np.ndarray]], tuple[np.ndarray, np.ndarray]]:
        """For each sequence, the projects that allow it and its change to them. Then the projects' obstacles."""
        changes: dict[Sequence, tuple[np.ndarray, np.ndarray]] = {}
        starts = starts_of(self.project[future.rows])
        root = _Node(
            (),
            future,
            *self.aim.chances(future),
            np.zeros((1 + len(self.goals), len(future.rows)), np.float32),
        )
        with scratch_connection() as con:
            self._grow(con, root, changes)
            passed = np.cumprod(np.logical_and.reduceat(self._tests(con, root), starts, axis=-1), axis=0)
        return changes, (self.project[future.rows[starts]], passed.sum(axis=0).max(axis=1))

    def _grow(
        self, con: Connection, node: _Node, changes: dict[Sequence, tuple[np.ndarray, np.ndarray]]
    ) -> None:
        """Record each sequence that adds one treatment to the node's, and go on from it."""
        rows, first = node.future.rows, node.future.first_year - self.years.start
        starts = starts_of(self.project[rows])
        sizes = np.diff(starts, append=len(rows))
        free = np.logical_and.reduceat(self._tests(con, node).all(axis=0), starts, axis=-1)
        forced = self._next_commitments(node, rows[starts])

        for action, later in np.argwhere((free | forced).any(axis=2)).tolist():
            allowed = free[action, later] | forced[action, later]
            child = self._treated(node, np.flatnonzero(np.repeat(allowed, sizes)), action, later)
            own_sizes = sizes[allowed]
            own_starts = np.cumsum(own_sizes) - own_sizes
            own_rows, year = child.future.rows, first + later
            change = np.add.reduceat(child.change, own_starts, axis=1)
            gain = change[0] - np.add.reduceat(node.change[0], starts)[allowed]
            least = LEAST_GAIN_YEARS * np.add.reduceat(self.weight[own_rows], own_starts)
            kept = (gain > least) | forced[action, later, allowed]
            # A sequence that leaves committed work undone is only the start of longer ones.
            is_whole = np.isinf(self.next_due[year + 1, own_rows[own_starts]])
            if (kept & is_whole).any():
                own = self.project[own_rows[own_starts]]
                changes[child.sequence] = own[kept & is_whole].astype(np.int32), change[:, kept & is_whole]
            chosen = len(child.sequence) - self.done_before[year + 1, own_rows[own_starts]]
            has_room = (chosen < self.most) & (
                year + max(self.gaps[action], self.gaps.min()) < len(self.years)
            )
            if len(places := np.flatnonzero(np.repeat(kept & (has_room | ~is_whole), own_sizes))):
                arrays = (array.take(places, axis=1) for array in child[2:])
                self._grow(con, _Node(child.sequence, child.future.pick(places), *arrays), changes)

    def _next_commitments(self, node: _Node, rows: np.ndarray) -> np.ndarray:
        """[action, year, row]: whether that is the first committed work that the node's sequence has yet to do."""
        first = node.future.first_year - self.years.start
        found = np.zeros((len(self.actions), len(self.years) - first, len(rows)), bool)
        due = self.next_due[first + bool(node.sequence), rows]
        waiting = np.flatnonzero(np.isfinite(due))
        years = due[waiting].astype(int)
        found[self.committed[years, rows[waiting]], years - first, waiting] = True
        return found

    def _tests(self, con: Connection, node: _Node) -> np.ndarray:
        """[test, action, year, section]: whether there is room for the work, it is not forbidden, and `when` holds."""
        future, rows = node.future, node.future.rows
        first = future.first_year - self.years.start
        years = np.arange(first, len(self.years))[:, None]
        after = first + bool(node.sequence)
        gaps = self.gaps[:, None, None]
        gap_behind = np.maximum(gaps, self.gaps[node.sequence[-1][1]]) if node.sequence else gaps
        due = self.next_due[after, rows]
        due_action = self.committed[np.minimum(due, len(self.years)).astype(int), rows]
        calendar = self.years.start + years
        has_room = (
            ~(calendar - future.work_year < gap_behind)
            & (due - years >= np.maximum(gaps, self.gaps[due_action]))
            & (calendar >= self.open_from[rows])
            & (self.is_open[rows] & (len(node.sequence) - self.done_before[after, rows] < self.most))
        )
        when, forbidden = self.eligibility.judge(con, future, len(years))
        return np.stack([has_room, ~forbidden, when])

    def _treated(self, node: _Node, places: np.ndarray, action: int, later: int) -> _Node:
        future = node.future.pick(places, node.future.first_year + later).after(self.actions[action])
        year = future.first_year - self.years.start
        good, poor = self.aim.chances(future)
        good_before, poor_before = (
            node.good[later:].take(places, axis=1),
            node.poor[later:].take(places, axis=1),
        )
        change = node.change.take(places, axis=1)
        saved = self.aim.loss(good_before, poor_before) - self.aim.loss(good, poor)
        change[0] += self.weight[future.rows] * (self.year_weights[year:] @ saved)
        for place, goal in enumerate(self.goals, 1):
            if (at := goal.year - future.first_year) >= 0:
                worse = (
                    poor[at] - poor_before[at] if goal.target.share == "poor" else good_before[at] - good[at]
                )
                change[place] += self.share_weight[future.rows] * worse
        return _Node((*node.sequence, (year, action)), future, good, poor, change)
