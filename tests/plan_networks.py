"""Small networks to plan on. They follow a family curve and own resets, so that nothing has to be learned."""

import shutil

import numpy as np
import pandas as pd

import pavecast

BASE_YEAR = 2020
CURVE = {0: 0.8, 10: 1.6, 20: 3.2}
PAVE = {"work_class": "overlay", "cost": 100, "per": "lane-km", "reset": {"iri": 0.9}, "when": "true"}
SEAL = {"work_class": "skin", "cost": 15, "per": "lane-km", "life_extension_years": 3}


MAPPING = """
[section]
section_id = "section_id"
{}

[survey]
survey_date = "year"
iri = {{ column = "iri", unit = "m/km" }}
"""
BY_MILEPOINT = """
route = "route"
begin = { column = "begin_m", unit = "m" }
end = { column = "end_m", unit = "m" }
"""


def network(empty_db, path, sections, work=()):
    """A warehouse of these sections, with a survey of their `iri`, and an outlook. `work` has (id, date) of seals."""
    shutil.copy(empty_db, path)
    placed = sections.columns.intersection(["section_id", "iri", "route", "begin_m", "end_m"])
    lines = [
        f'{name} = {{ column = "{name}", unit = "m" }}' if name.endswith("_m") else f'{name} = "{name}"'
        for name in sections.columns.difference(placed)
    ]
    mapping = path.with_suffix(".toml")
    top = BY_MILEPOINT if "route" in sections else 'section_id = "section_id"'
    mapping.write_text(top + MAPPING.format("\n".join(lines)))
    pavecast.load(sections.assign(year=BASE_YEAR), mapping=mapping, db=path)
    with pavecast.connect(path, write=True) as con:
        for piece in work:
            columns = "section_id, treatment_date, work, work_class"
            con.execute(f"insert into agency.treatment ({columns}) values (?, ?, 'Seal', 'skin')", piece)
    pavecast.train("iri", path, curve=CURVE)
    pavecast.refresh(path)
    return path


def four_roads():
    return pd.DataFrame(
        {
            "section_id": ["007", "b", "c", "=d"],
            "iri": [1.3, 1.9, 2.6, 3.4],
            "length_m": [1000, 700, 1300, 500],
            "lanes": [2, 1, 1, 2],
            "trucks_per_day": [10, 10, 10, 5000],
            "surface": "asphalt",
        }
    )


def two_routes():
    """Sixty pieces of 200 m. Route B ends in concrete, and one piece of route A was never surveyed."""
    random, place = np.random.default_rng(0), np.arange(60)
    iri = np.repeat(random.uniform(0.9, 3.3, 12), 5) + random.normal(0, 0.15, 60)
    return pd.DataFrame(
        {
            "section_id": [f"s{number:02}" for number in place],
            "route": np.where(place < 30, "A", "B"),
            "begin_m": 200 * (place % 30),
            "end_m": 200 * (place % 30 + 1),
            "length_m": 200,
            "width_m": 7,
            "lanes": 2,
            "district": np.where(place % 30 < 13, "north", "south"),
            "surface": np.where(place < 50, "asphalt", "jointed"),
            "iri": np.where(place == 20, np.nan, iri),
        }
    )


def work_of(*rows):
    return pd.DataFrame(rows, columns=["section_id", "year", "treatment"])
