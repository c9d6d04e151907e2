"""The options that lose least at given prices. Nearly all good programmes are made of them."""

from dataclasses import dataclass

import numpy as np

from modeling.solving.aim import Aim

# Each project lists this many sequences, or more while the whole list stays short.
FEWEST_EACH = 6
SHORT_LIST = 50_000
# Identical projects offer the same change many times over. A few of each leave room for other changes.
MOST_ALIKE = 6


@dataclass
class Shortlist:
    """Options in rising order of loss: net gain given up beside the project's favourite.

    A programme falls short of the bound by at least the sum of its options' losses.
    """

    projects: np.ndarray
    sequences: np.ndarray
    loss: np.ndarray
    # No option left off the list loses less than this.
    least_unlisted: float

    def changes(self, aim: Aim, choice: np.ndarray) -> np.ndarray:
        """Places in the list of all changes to a choice. Beyond a few of one kind, they go to the end."""
        changes = np.flatnonzero(self.sequences != choice[self.projects])
        projects = self.projects[changes]
        sequences, bases = aim.problem.rate.shape[:2]
        basis = aim.problem.size.argmax(axis=1)[projects]
        kind = (choice[projects] * sequences + self.sequences[changes]) * bases + basis
        order = kind.argsort(kind="stable")
        earlier_alike = np.empty_like(order)
        earlier_alike[order] = np.arange(len(order)) - np.searchsorted(kind[order], kind[order])
        return changes[(earlier_alike >= MOST_ALIKE).argsort(kind="stable")]


def shortlist(aim: Aim, prices: np.ndarray) -> Shortlist:
    count, sequences = aim.problem.benefit.shape
    each = min(sequences, max(FEWEST_EACH, SHORT_LIST // count))
    listed, losses = [], []
    for net in aim.net_gains(prices):
        loss = net.max(axis=1, keepdims=True) - net
        listed.append(loss.argpartition(each - 1, axis=1)[:, :each].copy())
        losses.append(np.take_along_axis(loss, listed[-1], axis=1))
    loss = np.vstack(losses)
    # Ties are shuffled, so that different changes fall to different ones of many identical projects.
    order = np.random.default_rng(0).permutation(np.flatnonzero(np.isfinite(loss)))
    order = order[loss.ravel()[order].argsort(kind="stable")]
    least_unlisted = loss.max(axis=1).min() if each < sequences else np.inf
    return Shortlist(order // each, np.vstack(listed).ravel()[order], loss.ravel()[order], least_unlisted)


def with_present(projects: np.ndarray, sequences: np.ndarray, *choices: np.ndarray) -> np.ndarray:
    """[2, option], in order of project: these options, and what each of the choices gives their projects."""
    every = np.concatenate([sequences, *(choice[projects] for choice in choices)])
    return np.unique([np.tile(projects, len(choices) + 1), every], axis=1)
