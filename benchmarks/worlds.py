"""Simulated networks whose agency repairs the worst roads, and whose future without repairs is known.

Each world is a law of wear, a way of surveying and a habit of repair. The forecaster was developed on TUNED_ON.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import pavecast

FIRST_YEAR = 2005
# Years of wear and repair before the first survey, so that the network has roads of every age.
RUN_IN = 30
SITE_SECTIONS = 10
MAPPING = """
section_id = "id"
[section]
files = "surveys*"
site_id = "site"
length_m = { value = 1000, unit = "m" }
[survey]
files = "surveys*"
survey_date = "date"
iri = { column = "iri", unit = "m/km" }
"""
WORK = """
[treatment]
files = "work*"
treatment_date = "date"
work_class = { value = "overlay" }
"""


@dataclass
class Roads:
    """The true state. `pace` is each surface's own speed of wear, around 1."""

    iri: np.ndarray
    age: np.ndarray
    pace: np.ndarray
    broken: np.ndarray


def compounding(roads, random):
    return roads.iri * 0.03 * roads.pace


def breaking_up(roads, random):
    roads.broken |= random.random(len(roads.iri)) < 0.006 * roads.age
    return np.where(roads.broken, 0.16, 0.02) * roads.pace


def creeping(roads, random):
    return 0.012 * roads.pace * (1 + roads.age / 20)


def in_jolts(roads, random):
    return random.gamma(0.5, 0.1 * roads.pace)


def with_age(roads, random):
    return 0.006 * roads.pace * (roads.age + 1)


def breaking_when_rough(roads, random):
    roads.broken |= random.random(len(roads.iri)) < 0.1 * np.maximum(roads.iri - 1.1, 0)
    return 0.03 * roads.pace + np.where(roads.broken, 0.06 * roads.iri, 0)


@dataclass(frozen=True)
class World:
    """A road is repaired, with probability `keenness` a year, once it reads (or is) rougher than `trigger`."""

    wear: Callable
    trigger: float = 2.2
    keenness: float = 0.5
    noise: float = 0.04
    year_effect: float = 0.0
    years: int = 15
    survey_every: int = 1
    records_work: bool = True
    sees_truth: bool = False


TUNED_ON = {
    "compounding": World(compounding),
    "break-up": World(breaking_up, trigger=2.0),
    "noisy, no work history": World(
        creeping, trigger=1.4, keenness=0.3, noise=0.09, year_effect=0.02, years=10, records_work=False
    ),
}
NOT_TUNED_ON = {
    "jolts, surveyed every second year": World(in_jolts, survey_every=2, years=17),
    "wear with age, repaired on true condition": World(with_age, noise=0.06, sees_truth=True),
    "break-up when rough, no work history": World(breaking_when_rough, trigger=2.4, records_work=False),
    "surveyed every fourth year": World(compounding, trigger=2.0, keenness=0.3, survey_every=4, years=17),
}


def build(world: World, folder: Path, sections: int = 3000, seed: int = 0) -> tuple[Path, pd.DataFrame]:
    """A warehouse of the world's records, and each section's `reading` in the ten `years` after its last survey."""
    random = np.random.default_rng(seed)
    ids, site = np.arange(sections), np.arange(sections) // SITE_SECTIONS
    site_pace = random.lognormal(0, 0.3, sections)[site]
    roads = Roads(np.zeros(sections), np.zeros(sections), np.zeros(sections), np.zeros(sections, dtype=bool))

    def resurface(chosen):
        roads.iri[chosen] = random.lognormal(np.log(0.9), 0.15, chosen.sum())
        roads.pace[chosen] = site_pace[chosen] * random.lognormal(0, 0.35, chosen.sum())
        roads.age[chosen], roads.broken[chosen] = 0, False

    def wear_and_read(year_effect):
        roads.iri = np.minimum(roads.iri + world.wear(roads, random), 15)
        roads.age += 1
        return roads.iri * np.exp(year_effect + random.normal(0, world.noise, sections))

    resurface(np.ones(sections, dtype=bool))
    surveys, work, built = [], [], random.integers(-RUN_IN, -5, sections)
    for year in range(-RUN_IN, world.years):
        resurface(built == year)
        reading = wear_and_read(random.normal(0, world.year_effect))
        if year % world.survey_every == 0:
            known = reading
        elif year == -RUN_IN:
            known = np.zeros(sections)
        if year >= 0 and year % world.survey_every == 0:
            date = f"{FIRST_YEAR + year}-06-15"
            surveys.append(pd.DataFrame({"id": ids, "site": site, "date": date, "iri": reading.round(3)}))
        if year < world.years - 1:
            rough = (roads.iri if world.sees_truth else known) > world.trigger
            repaired = rough & (random.random(sections) < world.keenness)
            resurface(repaired)
            known = np.where(repaired, 0, known)
            work.append(pd.DataFrame({"id": ids[repaired], "date": f"{FIRST_YEAR + year}-08-15"}))
    # Each section draws its own year effects, so the future is what to expect and not one year's luck.
    future = [
        pd.DataFrame(
            {
                "section_id": ids.astype(str),
                "years": years,
                "reading": wear_and_read(random.normal(0, world.year_effect, sections)),
            }
        )
        for years in range(1, 11)
    ]

    files = folder / "files"
    files.mkdir(parents=True)
    pd.concat(surveys).to_csv(files / "surveys.csv", index=False)
    if world.records_work:
        pd.concat(work).to_csv(files / "work.csv", index=False)
    (folder / "mapping.toml").write_text(MAPPING + (WORK if world.records_work else ""))
    pavecast.load(files, db=folder / "world.duckdb", mapping=folder / "mapping.toml")
    return folder / "world.duckdb", pd.concat(future, ignore_index=True)
