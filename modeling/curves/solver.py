"""Bounded least squares for S-curves, by damped Gauss-Newton steps.

A row depends on only three numbers: its family's beta1 and log beta2, and the starting value. Sums by family
therefore give the normal equations in one pass over the rows, however many parameters there are.
"""

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
from scipy.optimize import lsq_linear

MOST_STEPS = 200
TOLERANCE = 1e-8
# A longer step in log beta2 can turn a curve into a cliff, where no slope leads back.
LONGEST_STEP = 0.3


def remaining(beta1: np.ndarray, log_beta2: np.ndarray, age: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The share of the way from start to end that is still to go, and age ** beta2."""
    # Beyond this the curve is a step already, and the power would overflow.
    power = age ** np.exp(np.minimum(log_beta2, 3))
    return np.exp(-beta1 * power), power


@dataclass
class Problem:
    """Readings are scaled so that the curves end at 0: `gap` is start * remaining."""

    age: np.ndarray
    gap: np.ndarray
    weight: np.ndarray
    family: np.ndarray
    # For beta1, log beta2 and the start: families by parameters.
    maps: np.ndarray
    penalty: np.ndarray

    def evaluate(self, parameters: np.ndarray) -> tuple[float, np.ndarray, list[np.ndarray]]:
        """The loss, each row's error, and its slopes along the three numbers."""
        beta1, log_beta2, start = (self.maps @ parameters)[:, self.family]
        left, power = remaining(beta1, log_beta2, self.age)
        error = start * left - self.gap
        by_beta1 = -start * left * power
        by_beta2 = by_beta1 * beta1 * np.exp(np.minimum(log_beta2, 3)) * np.log(np.maximum(self.age, 1e-300))
        loss = self.weight @ error**2 + parameters @ self.penalty @ parameters
        return loss, error, [by_beta1, by_beta2, left]

    def solve(self, parameters: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> tuple[np.ndarray, float]:
        """The best parameters within the bounds, and their loss. Equal bounds hold a parameter still."""
        free, damping = lower < upper, 1e-3
        loss, error, slopes = self.evaluate(parameters)
        for _ in range(MOST_STEPS):
            curvature, gradient = self._normal_equations(parameters, error, slopes)
            scale = np.sqrt(np.maximum(np.diag(curvature)[free], 1e-9 * self.weight.sum()))
            curvature = curvature[np.ix_(free, free)] / np.outer(scale, scale)
            bounds = [
                (edge - parameters)[free].clip(-LONGEST_STEP, LONGEST_STEP) * scale for edge in (lower, upper)
            ]
            while damping < 1e8:
                root = np.linalg.cholesky(curvature + damping * np.eye(len(scale)))
                step = lsq_linear(root.T, np.linalg.solve(root, -gradient[free] / scale), bounds, "bvls").x
                trial = parameters.copy()
                trial[free] += step / scale
                trial = trial.clip(lower, upper)
                outcome = self.evaluate(trial)
                if outcome[0] < loss:
                    break
                damping *= 8
            else:
                break
            gain, damping = loss - outcome[0], max(damping / 5, 1e-9)
            parameters, (loss, error, slopes) = trial, outcome
            if gain <= TOLERANCE * loss:
                break
        return parameters, loss

    def _normal_equations(
        self, parameters: np.ndarray, error: np.ndarray, slopes: list[np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        weighted = [self.weight * slope for slope in slopes]
        curvature, gradient = self.penalty.copy(), self.penalty @ parameters
        for one, other in combinations_with_replacement(range(3), 2):
            sums = np.bincount(self.family, weighted[one] * slopes[other])
            block = self.maps[one].T * sums @ self.maps[other]
            curvature += block if one == other else block + block.T
        for one in range(3):
            gradient += np.bincount(self.family, weighted[one] * error) @ self.maps[one]
        return curvature, gradient
