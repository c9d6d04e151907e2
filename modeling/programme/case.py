"""One planning problem, ready for any budget; and what a choice of sequences comes to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from modeling.planning.questions import Options, shares_with
from modeling.programme.actions import Action
from modeling.programme.appraisal import Appraisal
from modeling.programme.commitments import NOTHING
from modeling.programme.eligibility import RATINGS
from modeling.programme.future import Future
from modeling.programme.money import Money
from modeling.programme.projects import Projects, adjoins_previous
from modeling.programme.roads import Roads
from modeling.programme.targets import Goal
from modeling.solving.problem import Problem
from warehouse.database import Db


@dataclass(frozen=True)
class Case:
    """A `choice` gives each project's sequence, by its place in the appraisal."""

    db: Db
    # Which sections, limits, measure and years the plan's shares are for.
    options: Options
    roads: Roads
    actions: list[Action]
    # The rule of each action.
    whens: list[str]
    projects: Projects
    committed: np.ndarray
    goals: list[Goal]
    # The shares by year if nothing is done.
    no_work: pd.DataFrame
    appraisal: Appraisal
    money: Money

    def notes(self) -> list[str]:
        """What a reader of the plan must know of its network."""
        reasons = pd.Series(self.projects.closed_because).loc[lambda reason: reason != ""].value_counts()
        picked = [f"Only for the sections where {self.options.where}."] if self.options.where else []
        return [
            *picked,
            *self.roads.assumed,
            *(f"{n:,} sections are left out. {why}." for why, n in reasons.items()),
        ]

    def problem(self, budget: np.ndarray, most_load: Sequence[float] = ()) -> Problem:
        table, money = self.appraisal, self.money
        return Problem(
            table.benefit, money.size, money.rate, money.limits(budget), table.load, np.array(most_load)
        )

    def committed_choice(self) -> np.ndarray:
        """The committed work and no other."""
        patterns, of_project = np.unique(
            self.committed[:, self.projects.first_sections].T, axis=0, return_inverse=True
        )
        sequences = [
            tuple(step for step in enumerate(one) if step[1] != NOTHING) for one in patterns.tolist()
        ]
        return np.array([self.appraisal.place_of[sequence] for sequence in sequences])[of_project.ravel()]

    def work(self, choice: np.ndarray) -> pd.DataFrame:
        """The row, year and action of each treatment of each section."""
        steps = [
            (place, self.roads.years[year], action)
            for place in np.unique(choice)
            for year, action in self.appraisal.sequences[place]
        ]
        chosen = pd.DataFrame({"sequence": choice[self.projects.of_section]}).reset_index(names="row")
        work = chosen.merge(pd.DataFrame(steps, columns=["sequence", "year", "action"], dtype=int))
        return work.drop(columns="sequence").sort_values(["year", "action", "row"], ignore_index=True)

    def outcome(
        self, choice: np.ndarray, confidence: float | None = None
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Rows for results.scenario_work, and the network's shares with that work."""
        work, outlook = self.work(choice), self.roads.outlook
        if work.empty:
            return pd.DataFrame(), self.shares(None, work, confidence)
        future = outlook.future.pick(np.unique(work["row"]))
        rows = pd.concat(self._described(*step) for step in future.carry_out(work, self.actions))
        rows["project"] = np.cumsum(~(adjoins_previous(rows) & rows.duplicated(["year", "treatment"])))
        return rows, self.shares(future, work, confidence)

    def shares(
        self, future: Future | None, work: pd.DataFrame, confidence: float | None = None
    ) -> pd.DataFrame:
        """By year. `future` has the work done, or is None for no work."""
        roads, curves = self.roads, None
        if future:
            aimed_at = replace(future, tracks={name: future.tracks[name] for name in roads.aim.measures})
            curves = roads.outlook.curves_with(aimed_at.during(future.first_year, roads.years.stop), work)
        return shares_with(self.db, self.options, curves, confidence).set_index("year")

    def _described(self, batch: pd.DataFrame, action: Action, before: Future, after: Future) -> pd.DataFrame:
        roads, aim, place = self.roads, self.roads.aim, batch["action"].iloc[0]
        year, sections = before.first_year - roads.years.start, roads.sections.iloc[before.rows]
        rows = sections[["section_id", "route", "begin_m", "end_m", "lane_km"]].assign(
            year=before.first_year,
            treatment=action.name,
            cost=self.money.prices[place, year] * self.money.units[place, before.rows],
            committed=self.committed[year, before.rows] != NOTHING,
            measure=aim.shown,
        )
        losses = []
        for side, future in {"without": before, "with": after}.items():
            good, poor = aim.chances(future)
            losses.append(roads.year_weights[year:].astype(float) @ aim.loss(good, poor))
            now = future.during(future.first_year, future.first_year + 1)
            rows[f"value_{side}"] = now.tracks[aim.shown].medians()[0].astype(float).round(4)
            rows[f"rating_{side}"] = pd.Series(np.take(RATINGS, aim.ratings(now)[0]), rows.index).where(
                sections["counted"]
            )
            rows[f"poor_{side}"] = pd.Series(poor[0], rows.index, float).round(4).where(sections["counted"])
        sources = [action.effects[aim.shown, surface].source for surface in ("asphalt", "concrete")]
        return rows.assign(
            benefit=sections["weight"] * (losses[0] - losses[1]),
            effect_source=np.take(sources, before.is_concrete),
        )
