"""Treatments with their effects looked up, ready to apply to curves."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from modeling.effects.effect import Effect, Kind
from modeling.effects.stored import effects_of
from modeling.forecasting.measures import SURFACES, Measure, find_measure
from modeling.programme.rules import Reading, Treatment
from warehouse.attach import Connection
from warehouse.conversion import unit_of
from warehouse.errors import PavecastError
from warehouse.loading import unit_names
from warehouse.units import System

log = logging.getLogger("pavecast")

# No road is this smooth, in m/km. A smaller reset is a metric number in a file of US units.
LEAST_IRI = 0.1


@dataclass(frozen=True)
class Action:
    name: str
    treatment: Treatment
    # By measure, and by the surface before the work.
    effects: dict[tuple[str, str], Effect]


def actions_of(
    con: Connection, treatments: Mapping[str, Treatment], measures: Iterable[Measure], units: System
) -> list[Action]:
    """`units` are those of resets that name none."""
    learned = {measure: effects_of(con, measure.name) for measure in measures}
    actions = []
    for name, treatment in treatments.items():
        resets = dict(
            _reset(con, name, measure, reading, units) for measure, reading in treatment.reset.items()
        )
        effects = {}
        for measure, known in learned.items():
            reset, life = resets.get(measure.name), treatment.life_extension_years
            kind = Kind(name, treatment.work_class, treatment.thickness_mm, reset, life)
            for surface in SURFACES:
                effects[measure.name, surface] = known.of(kind, measure.only_on or surface)
        actions.append(Action(name, treatment, effects))
    return actions


def tell_sources(used: Iterable[tuple[str, str, str, str]]) -> None:
    """Say where each effect comes from, given the treatment, measure, surface and source of those that were used."""
    found: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for treatment, measure, surface, source in sorted(set(used)):
        found[treatment][source].append(f"{measure} on {surface}")
    for treatment, sources in found.items():
        parts = (f"{source} ({', '.join(uses)})" for source, uses in sources.items())
        log.info("Effect of %s: %s.", treatment, "; ".join(parts))


def _reset(con: Connection, treatment: str, name: str, reading: Reading, units: System) -> tuple[str, float]:
    """The measure's name, and the metric reading. One that no road could have is refused."""
    measure, subject = find_measure(con, name), f"The reset of {name} by {treatment}"
    unit = reading.unit or unit_of(con, measure.name, units).name
    conversion = unit_names.conversion(unit, unit_of(con, measure.name, "metric").name)
    if conversion is None:
        raise PavecastError(f"{subject} cannot be in {unit!r}.")
    metric = reading.value * conversion[0]
    if measure.bounded(np.array(metric)) != metric or (measure.name == "iri" and metric < LEAST_IRI):
        raise PavecastError(
            f"{subject}, {f'{reading.value:g} {unit}'.strip()}, is no reading that a road could have. "
            f'Give its unit, as in {name} = {{ value = {reading.value:g}, unit = "..." }}.'
        )
    return measure.name, metric
