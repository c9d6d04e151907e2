"""Estimators as bytes, in formats that run no code when they are read."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.tree._tree import Tree

from modeling.workbench.learners import LEARNERS

ALLOWED = frozenset(
    """AdaBoostRegressor BayesianRidge DecisionTreeRegressor DummyRegressor ElasticNet ExtraTreeRegressor
    ExtraTreesRegressor GradientBoostingRegressor HuberRegressor KNeighborsRegressor Lasso LinearRegression
    MLPRegressor RandomForestRegressor Ridge SCurve SVR""".split()  # noqa: SIM905
)
# Those estimators and parts of them that skops does not trust by itself.
TRUSTED = [
    "modeling.curves.scurve.SCurve",
    "sklearn.tree._tree.Tree",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
]


class NotAllowedError(ValueError):
    """The estimator holds something outside the allow-list."""


def dump(estimator: Any, format: str, width: int) -> bytes:
    if format == "lightgbm":
        return estimator.booster_.model_to_string().encode()
    if format == "xgboost":
        return bytes(estimator.get_booster().save_raw("ubj"))
    if format == "catboost":
        with tempfile.TemporaryDirectory() as folder:
            estimator.save_model(f"{folder}/model")
            return Path(folder, "model").read_bytes()
    import skops.io

    _vet(estimator, width)
    content = skops.io.dumps(estimator)
    if strangers := set(skops.io.get_untrusted_types(data=content)) - set(TRUSTED):
        raise NotAllowedError(min(strangers))
    return content


def load(content: bytes, format: str, width: int) -> Any:
    """`width` is the number of columns that the estimator will be given."""
    if format == "lightgbm":
        return resolve_name("lightgbm.Booster")(model_str=content.decode())
    if format == "xgboost":
        estimator = LEARNERS[format].build(0)
        estimator.load_model(bytearray(content))
        return estimator
    if format == "catboost":
        return LEARNERS[format].build(0).load_model(blob=content)
    import skops.io

    estimator = skops.io.loads(content, trusted=TRUSTED)
    _vet(estimator, width)
    return estimator


def tree_nodes(estimator: Any) -> int:
    return sum(part.node_count for part in _parts(estimator) if isinstance(part, Tree))


def _vet(estimator: Any, width: int) -> None:
    if not isinstance(estimator, BaseEstimator):
        raise NotAllowedError(type(estimator).__name__)
    for part in _parts(estimator):
        kind = type(part)
        if isinstance(part, Tree):
            _vet_tree(part, width)
        elif not (kind.__module__.startswith(("sklearn.", "modeling.")) and kind.__name__ in ALLOWED):
            raise NotAllowedError(kind.__name__)


def _vet_tree(tree: Tree, width: int) -> None:
    """scikit-learn follows a tree's indexes without checking their bounds."""
    if not 0 < tree.node_count <= tree.capacity:
        raise NotAllowedError("a damaged tree")
    forks = np.flatnonzero(tree.children_left != -1)
    children, columns = np.stack([tree.children_left[forks], tree.children_right[forks]]), tree.feature[forks]
    if not (
        ((forks < children) & (children < tree.node_count)).all() and np.isin(columns, range(width)).all()
    ):
        raise NotAllowedError("a damaged tree")


def _parts(value: Any) -> Iterator[Any]:
    """Every estimator and tree within an estimator."""
    if isinstance(value, BaseEstimator | Tree):
        yield value
        value = getattr(value, "__dict__", None)
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.dtype == object):
        for member in value:
            yield from _parts(member)
