"""Which parameters shape each family's S-curve.

An ordering is written as a sum of steps that cannot be negative, so every constraint is a plain bound.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

FAMILY = ["functional_class", "pavement_type", "traffic_level", "climate_zone", "treatment_class"]
# Each runs from the slowest wear to the fastest.
ORDERED = {
    "traffic_level": ["low", "medium", "high", "heavy"],
    "treatment_class": ["heavy", "medium", "light", "preventive", "do nothing"],
}


class Design(NamedTuple):
    """Matrices from the parameters to each treatment's beta1, and to each group's and zone's log beta2."""

    treatment: np.ndarray
    group: np.ndarray
    zone: np.ndarray
    is_step: np.ndarray


def build(counts: np.ndarray, least: int) -> Design:
    """`counts` has an axis for each of FAMILY. A level with fewer than `least` rows borrows parameters."""
    treatment = _ladder(_enough(counts.sum(axis=(0, 1, 2, 3)), least))
    group, group_is_step = _groups(counts.sum(axis=(3, 4)), least)
    zones = counts.sum(axis=(0, 1, 2, 4))
    # The commonest zone is the reference, and stands in for zones with too few rows.
    zone = np.eye(len(zones))[:, (zones >= least) & (np.arange(len(zones)) != zones.argmax())]
    blocks = np.split(block_diag(treatment, group, zone), np.cumsum([len(treatment), len(group)]))
    is_step = np.concatenate([np.ones(treatment.shape[1]), group_is_step, np.zeros(zone.shape[1])])
    return Design(blocks[0], blocks[1], blocks[2], is_step.astype(bool))


def departures(design: Design, shape: tuple[int, ...], typical_beta1: float) -> np.ndarray:
    """A matrix from the parameters to what partial pooling shrinks.

    Groups are drawn firmly towards the sum of their class's, type's and traffic's effects, and those effects,
    the zones and the treatments gently towards their means.
    """
    places = np.indices(shape[:3]).reshape(3, -1)
    additive = np.hstack([np.eye(size)[place] for size, place in zip(shape[:3], places, strict=True)])
    interactions = design.group - additive @ np.linalg.pinv(additive) @ design.group
    # A log beta2 moves the curve about three times as much as the same share of beta1.
    effects = [design.group * len(design.group) ** -0.25, design.zone, design.treatment / typical_beta1 / 3]
    return np.vstack([2 * interactions, *(effect - effect.mean(axis=0) for effect in effects)])


def _enough(counts: np.ndarray, least: int) -> np.ndarray:
    return counts >= min(least, counts.max())


def _ladder(enough: np.ndarray) -> np.ndarray:
    """Levels by steps. A level without enough rows joins the nearest that has them, in a tie the worse."""
    own = np.flatnonzero(enough)
    nearest = np.abs(np.arange(len(enough))[:, None] + 0.1 - own).argmin(axis=1)
    return (nearest[:, None] >= np.arange(len(own))).astype(float)


def _groups(counts: np.ndarray, least: int) -> tuple[np.ndarray, np.ndarray]:
    """A ladder of traffic for each kind of road (class and type).

    A kind with too few rows at every level takes the whole ladder of the most similar kind: one of the same
    type or class if there is any, and of those the closest in traffic.
    """
    road_class, road_type = np.indices(counts.shape[:2]).reshape(2, -1)
    kinds = counts.reshape(len(road_class), -1)
    levels = kinds.shape[1]
    enough = _enough(kinds, least)
    donors = np.flatnonzero(enough.any(axis=1))
    traffic = (kinds + 1e-6) @ np.arange(levels) / (kinds + 1e-6).sum(axis=1)
    unlike = (
        2 * (road_type[:, None] != road_type[donors])
        + (road_class[:, None] != road_class[donors])
        + np.abs(traffic[:, None] - traffic[donors]) / levels
    )
    ladders = [_ladder(enough[donor]) for donor in donors]
    by_donor = block_diag(*ladders).reshape(len(donors), levels, -1)
    is_step = np.concatenate([np.arange(ladder.shape[1]) > 0 for ladder in ladders])
    return by_donor[unlike.argmin(axis=1)].reshape(kinds.size, -1), is_step
