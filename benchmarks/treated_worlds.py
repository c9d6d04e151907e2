"""Simulated networks with named treatments whose true effects are known, and on which any plan can be carried out.

A road has a roughness, a hidden damage that speeds up its wear, and a pace of its own. Work changes those, which is
not how pavecast states an effect. The agency picks its work on noisy readings.

    network = build(WORLDS["steady"], folder)
    future = network.carry_out(plan, years=20)
"""

import copy
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import pavecast

FIRST_YEAR = 2008
# Years of wear and repair before the first survey, so that the network has roads of every age.
RUN_IN = 30
SITE_SECTIONS = 10
LENGTH_M = 1000
# Asphalt's cracking stops where both wheel paths are full.
MOST_CRACKING = 54
MAPPING = f"""
section_id = "id"
[section]
files = "surveys*"
site_id = "site"
length_m = {{ value = {LENGTH_M}, unit = "m" }}
lanes = {{ value = 1 }}
[survey]
files = "surveys*"
survey_date = "date"
iri = {{ column = "iri", unit = "m/km" }}
"""
CRACKING = 'cracking = "cracking"\n'
WORK = """
[treatment]
files = "work*"
treatment_date = "date"
work = "work"
work_class = "work_class"
"""


@dataclass(frozen=True)
class Treatment:
    """Roughness becomes `laid + left * roughness`, if that is smoother."""

    work_class: str
    # Dollars a lane-km.
    cost: float
    laid: float = 0.0
    left: float = 1.0
    damage_left: float = 1.0
    # Wear is halved for so many years.
    protects_years: int = 0
    # Cracks show again over so many years.
    hides_years: int = 0


TREATMENTS = {
    "Rejuvenator": Treatment("skin", 8_000),
    "Chip seal": Treatment("skin", 20_000, protects_years=5, hides_years=4),
    "Thin overlay": Treatment("overlay", 60_000, laid=0.5, left=0.35, damage_left=0.75, hides_years=7),
    "Mill and overlay": Treatment("overlay", 130_000, laid=0.7, left=0.1, damage_left=0.3, hides_years=10),
    "Rebuild": Treatment("rebuild", 450_000, laid=0.8, left=0.0, damage_left=0.0),
}
USELESS = "Rejuvenator"


@dataclass(frozen=True)
class World:
    # The yearly rise in IRI of a sound road, and what each unit of damage adds to it. Damage rises by 1 in 20 years.
    base_wear: float = 0.02
    damage_wear: float = 0.06
    # Whether wear comes in jolts, with the same mean.
    jolts: bool = False
    # The standard deviation of a reading's log.
    noise: float = 0.05
    # How many times the usual chance of work a road has.
    keenness: float = 1.0
    years: int = 15
    records_work: bool = True
    surveys_cracking: bool = False


WORLDS = {
    "steady": World(),
    "noisy, in jolts": World(jolts=True, noise=0.1),
    "neglected": World(base_wear=0.03, damage_wear=0.08, keenness=0.5),
    "with cracking": World(surveys_cracking=True),
    "no work history": World(records_work=False),
}
# For each treatment, the readings of IRI at which the agency considers it, and its chance in a year.
HABITS = {
    "Rejuvenator": (1.1, 2.0, 0.03),
    "Chip seal": (1.0, 1.8, 0.04),
    "Thin overlay": (1.5, 2.8, 0.06),
    "Mill and overlay": (2.0, np.inf, 0.1),
    "Rebuild": (2.5, np.inf, 0.06),
}


class Roads:
    """The true state of every section."""

    def __init__(self, world: World, sections: int, seed: int) -> None:
        random = np.random.default_rng(seed)
        self.world, self.seed, self.year = world, seed, FIRST_YEAR - RUN_IN
        self.site = np.arange(sections) // SITE_SECTIONS
        self.pace = random.lognormal(0, 0.25, sections)[self.site] * random.lognormal(0, 0.3, sections)
        self.damage = random.uniform(0, 1, sections)
        self.iri = 0.8 + self.damage
        self.protected_years, self.hidden, self.showing = np.zeros((3, sections))

    def live_a_year(self, work: np.ndarray) -> pd.DataFrame:
        """Half a year's wear, the `work` by name, half a year more, and the survey. No draw depends on the work."""
        self.year += 1
        random, sections = np.random.default_rng([self.seed, self.year]), len(self.iri)
        self._wear_half_a_year(random)
        workmanship = random.lognormal(0, 0.12, sections)
        for name, treatment in TREATMENTS.items():
            self._treat(work == name, treatment, workmanship)
        self._wear_half_a_year(random)
        cracking = (1 - self.hidden) * MOST_CRACKING * self.damage**3 / (self.damage**3 + 2)
        noise = random.normal(0, self.world.noise, (2, sections))
        return pd.DataFrame(
            {
                "section_id": np.arange(sections).astype(str),
                "year": self.year,
                "iri": (self.iri * np.exp(noise[0])).round(3),
                "cracking": np.minimum(cracking * np.exp(3 * noise[1]), MOST_CRACKING).round(1),
            }
        )

    def _wear_half_a_year(self, random: np.random.Generator) -> None:
        luck = random.gamma(0.4, 1 / 0.4, len(self.iri)) if self.world.jolts else 1
        years = self.pace * np.where(self.protected_years > 0, 0.25, 0.5)
        rate = self.world.base_wear + self.world.damage_wear * self.damage
        self.iri = np.minimum(self.iri + luck * rate * years, 12)
        self.damage += years / 20
        self.protected_years -= 0.5
        self.hidden = np.maximum(self.hidden - self.showing / 2, 0)

    def _treat(self, chosen: np.ndarray, treatment: Treatment, workmanship: np.ndarray) -> None:
        if treatment.laid:
            smoothed = (treatment.laid + treatment.left * self.iri) * workmanship
            self.iri[chosen] = np.minimum(self.iri, smoothed)[chosen]
        self.damage[chosen] *= treatment.damage_left
        if treatment.protects_years:
            self.protected_years[chosen] = treatment.protects_years
        if treatment.hides_years:
            self.hidden[chosen], self.showing[chosen] = 1, 1 / treatment.hides_years


@dataclass(frozen=True)
class Network:
    db: Path
    roads: Roads
    # What was really done, on record or not: section_id, year, treatment.
    history: pd.DataFrame

    @property
    def last_year(self) -> int:
        """That of the last survey."""
        return self.roads.year

    def carry_out(self, work: pd.DataFrame | None, years: int) -> pd.DataFrame:
        """The section_id, year, iri and cracking of every survey in the next `years`, with this work and no other.

        `work` has section_id, year and treatment, and is done before that year's survey. Every call has the same luck.
        """
        roads, surveys = copy.deepcopy(self.roads), []
        if work is not None and (unknown := set(work["treatment"]) - set(TREATMENTS)):
            raise ValueError(f"This world has no treatment {unknown}.")
        for year in range(self.last_year + 1, self.last_year + 1 + years):
            names = np.full(len(roads.iri), "", dtype=object)
            if work is not None:
                due = work[work["year"] == year]
                names[due["section_id"].astype(int)] = due["treatment"]
            surveys.append(roads.live_a_year(names))
        return pd.concat(surveys, ignore_index=True)


def build(world: World, folder: Path, sections: int = 2000, seed: int = 0) -> Network:
    """Write the world's records into `folder`, and load them. Every section is one lane-km of asphalt."""
    roads, random = Roads(world, sections, seed), np.random.default_rng([seed, 0])
    names, surveys, done = np.full(sections, "", dtype=object), [], []
    while roads.year < FIRST_YEAR + world.years - 1:
        survey = roads.live_a_year(names)
        if roads.year >= FIRST_YEAR:
            surveys.append(survey.assign(site=roads.site, date=f"{roads.year}-10-01"))
            done.append(survey[["section_id", "year"]].assign(treatment=names)[names != ""])
        names = np.full(sections, "", dtype=object)
        for name, (least, most, chance) in HABITS.items():
            names[
                survey["iri"].between(least, most) & (random.random(sections) < chance * world.keenness)
            ] = name
    history = pd.concat(done, ignore_index=True)

    files = folder / "files"
    files.mkdir(parents=True)
    columns = ["id", "site", "date", "iri"] + ["cracking"] * world.surveys_cracking
    pd.concat(surveys).rename(columns={"section_id": "id"})[columns].to_csv(
        files / "surveys.csv", index=False
    )
    if world.records_work:
        work = {
            "id": history["section_id"],
            "date": history["year"].astype(str) + "-04-01",
            "work": history["treatment"],
            "work_class": history["treatment"].map(lambda name: TREATMENTS[name].work_class),
        }
        pd.DataFrame(work).to_csv(files / "work.csv", index=False)
    mapping = folder / "mapping.toml"
    mapping.write_text(MAPPING + CRACKING * world.surveys_cracking + WORK * world.records_work)
    pavecast.load(files, db=folder / "world.duckdb", mapping=mapping)
    return Network(folder / "world.duckdb", roads, history)
