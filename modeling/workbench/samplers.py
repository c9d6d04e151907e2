"""Where a search looks next: the points of a grid, or the best guess of a Gaussian process."""

import math
from itertools import product
from typing import Any

import numpy as np
from optuna import Study
from optuna.distributions import BaseDistribution, CategoricalDistribution, IntDistribution
from optuna.samplers import RandomSampler
from optuna.trial import FrozenTrial
from scipy.stats import norm
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF

from modeling.workbench.learners import Params, Space

# A narrowed grid reaches this share of each range to either side of its centre.
NARROW_REACH = 0.15
CANDIDATES = 1000
# A few dozen trials cannot pin a length scale down more finely.
LENGTH_SCALES = (0.25, 0.5, 1, 2)
NOISE = 0.05


def grid(space: Space, size: int, around: Params | None = None) -> list[Params]:
    """A full factorial grid of at most `size` points, over the whole space or close `around` a point."""
    counts = dict.fromkeys(space, 1)
    for name in list(space) * size:
        total = math.prod(counts.values()) // counts[name] * (counts[name] + 1)
        if total <= size and counts[name] < _size(space[name]):
            counts[name] += 1

    def levels(name: str) -> list[Any]:
        places = (np.arange(counts[name]) + 0.5) / counts[name]
        if around and counts[name] == 1:
            return [around[name]]
        if around and not isinstance(space[name], CategoricalDistribution):
            places = _place(space[name], around[name]) + np.linspace(-1, 1, counts[name]) * NARROW_REACH
        return list(dict.fromkeys(_value(space[name], place) for place in places.clip(0, 1)))

    return [dict(zip(space, point, strict=True)) for point in product(*map(levels, space))]


class GaussianProcessSampler(RandomSampler):
    """Expected improvement under a Gaussian process with an RBF kernel. It starts with random draws."""

    def __init__(self, space: Space, seed: int) -> None:
        super().__init__(seed)
        self.space = dict(space)
        self.random = np.random.default_rng(seed)

    def infer_relative_search_space(self, study: Study, trial: FrozenTrial) -> dict[str, BaseDistribution]:
        return self.space

    def sample_relative(self, study: Study, trial: FrozenTrial, search_space: Space) -> Params:
        earlier = [other for other in study.get_trials(deepcopy=False) if other.number < trial.number]
        errors = [other.value for other in earlier if other.value is not None]
        if len(errors) < 2:
            return {}
        # A trial still running counts as middling, which steers this one away from it.
        y = np.array([np.median(errors) if other.value is None else other.value for other in earlier])
        x = np.array([self._places(other.params) for other in earlier])
        process = max(
            (
                GaussianProcessRegressor(RBF(scale, "fixed"), alpha=NOISE, normalize_y=True).fit(x, y)
                for scale in LENGTH_SCALES
            ),
            key=lambda fitted: fitted.log_marginal_likelihood_value_,
        )

        shape = (CANDIDATES // 2, len(self.space))
        near_best = (x[y.argmin()] + self.random.normal(0, 0.15, shape)).clip(0, 1)
        points = np.vstack([self.random.uniform(size=shape), near_best])
        mean, deviation = process.predict(points, return_std=True)
        gain = y.min() - mean
        z = gain / np.maximum(deviation, 1e-12)
        best = points[np.argmax(gain * norm.cdf(z) + deviation * norm.pdf(z))]
        return {name: _value(self.space[name], place) for name, place in zip(self.space, best, strict=True)}

    def _places(self, params: Params) -> list[float]:
        return [_place(span, params[name]) for name, span in self.space.items()]


def _size(span: Any) -> float:
    if isinstance(span, CategoricalDistribution):
        return len(span.choices)
    return (span.high - span.low) // span.step + 1 if span.step else math.inf


def _place(span: Any, value: Any) -> float:
    """Where a value lies in its range, from 0 to 1."""
    if isinstance(span, CategoricalDistribution):
        return (span.choices.index(value) + 0.5) / len(span.choices)
    low, high, at = np.log([span.low, span.high, value]) if span.log else (span.low, span.high, value)
    return (at - low) / (high - low) if high > low else 0.5


def _value(span: Any, place: float) -> Any:
    if isinstance(span, CategoricalDistribution):
        return span.choices[min(int(place * len(span.choices)), len(span.choices) - 1)]
    value = (
        span.low * (span.high / span.low) ** place if span.log else span.low + (span.high - span.low) * place
    )
    if span.step:
        value = span.low + round((value - span.low) / span.step) * span.step
    value = min(max(value, span.low), span.high)
    return int(value) if isinstance(span, IntDistribution) else float(value)
