"""A simulated agency's network, of national size if need be: one CSV of yearly IRI, and its mapping."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from warehouse.simulator.network import STATES, draw
from warehouse.simulator.truth import TRUTH, YEARS, scatter

SURVEY_YEARS = YEARS[-10:]
LONGEST_ROUTE = 200
ROUTES_PER_CHUNK = 250
PROJECT_SEGMENTS = 10
# A stretch of segments is resurfaced together, the more likely the rougher it is. No record is kept.
RESURFACING = {"even_odds_iri": 2.8, "steepness": 2.5}

MAPPING = """\
section_id = "SEGMENT"

[section]
site_id = "ROUTE"
surface = { value = "asphalt" }
latitude = "LATITUDE"
longitude = "LONGITUDE"
length_m = { column = "LENGTH_M", unit = "m" }
lanes = "LANES"
trucks_per_day = "TRUCKS"

[survey]
survey_date = "YEAR"
iri = { column = "IRI", unit = "m/km" }
"""


def write(folder: Path, count: int, rng: np.random.Generator) -> dict[str, Any]:
    """Write the files, and return the true parameters."""
    # Even a small network needs enough routes to hold some out.
    route_length = int(np.clip(count // 50, 1, LONGEST_ROUTE))
    chunk = route_length * ROUTES_PER_CHUNK
    with (folder / "surveys.csv").open("wb") as file:
        for first in range(0, count, chunk):
            rows = _surveys(rng, np.arange(first, min(first + chunk, count)), route_length)
            csv.write_csv(rows, file, csv.WriteOptions(include_header=first == 0))
    (folder / "mapping.toml").write_text(MAPPING, "utf-8")
    wear = {name: TRUTH["wear"][name] for name in ("log_esal", "site_noise", "section_noise")}
    iri = {name: TRUTH["iri"][name] for name in ("start", "growth", "survey_noise")}
    return {"iri": iri, "wear": wear, "resurfacing": RESURFACING}


def _surveys(rng: np.random.Generator, segments: np.ndarray, route_length: int) -> pa.Table:
    true, pace, count = TRUTH["iri"], TRUTH["wear"], len(segments)
    route, place = np.divmod(segments - segments[0], route_length)
    _, project = np.unique(route * route_length + place // PROJECT_SEGMENTS, return_inverse=True)
    routes, projects = route[-1] + 1, project[-1] + 1
    states = draw(rng, STATES, routes)
    along = (place + 0.5) / route_length * 0.3
    trucks = np.ceil(600 * scatter(rng, 1, routes)[route] * scatter(rng, 0.2, projects)[project])
    wear = (365 * trucks / 1e5) ** pace["log_esal"] * scatter(rng, pace["site_noise"], routes)[route]
    growth = np.exp(true["growth"] * wear * scatter(rng, pace["section_noise"], count))

    iri = true["start"] * scatter(rng, 0.18, count) * growth ** rng.uniform(0, 22, projects)[project]
    readings = []
    for _ in SURVEY_YEARS:
        readings.append(iri * scatter(rng, true["survey_noise"], count))
        excess = np.bincount(project, iri) / np.bincount(project) - RESURFACING["even_odds_iri"]
        resurfaced = rng.logistic(size=projects) < RESURFACING["steepness"] * excess
        iri = np.where(resurfaced[project], true["start"] * scatter(rng, 0.18, count), iri * growth)

    fixed = {
        "SEGMENT": segments + 1,
        "ROUTE": segments // route_length + 1,
        "LATITUDE": rng.uniform(states.south, states.north)[route].round(4),
        "LONGITUDE": (rng.uniform(states.west, states.east - 0.3)[route] + along).round(4),
        "LENGTH_M": np.full(count, 160),
        "LANES": np.where(trucks > 1000, 2, 1),
        "TRUCKS": trucks,
    }
    return pa.table(
        {name: values.repeat(len(SURVEY_YEARS)) for name, values in fixed.items()}
        | {
            "YEAR": np.tile(SURVEY_YEARS, count),
            "IRI": np.column_stack(readings).clip(max=12).ravel().round(2),
        }
    )
