"""The built-in learners: what each is, where its search starts and ranges, and what its inputs need."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Any, Literal

from optuna.distributions import BaseDistribution
from optuna.distributions import CategoricalDistribution as Choice
from optuna.distributions import FloatDistribution as Real
from optuna.distributions import IntDistribution as Whole
from sklearn.base import clone

from warehouse.errors import PavecastError

Params = dict[str, Any]
Space = Mapping[str, BaseDistribution]
# Each step includes those before it. A `frame` learner takes the columns as they are.
Inputs = Literal["frame", "encoded", "imputed", "scaled"]

# The boosters with libraries, file formats and SHAP values of their own.
NATIVE = ("lightgbm", "xgboost", "catboost")
# Our tasks run side by side, so each keeps to one thread, and none prints or writes files.
QUIET: dict[str, Params] = {
    "lightgbm": {"n_jobs": 1, "verbose": -1, "subsample_freq": 1, "force_col_wise": True},
    "xgboost": {"n_jobs": 1},
    "catboost": {"thread_count": 1, "verbose": 0, "allow_writing_files": False},
}


@dataclass(frozen=True)
class Learner:
    """A way to fit a model. Vary one with `dataclasses.replace` or `with_params`.

    `estimator` is the import path of a built-in class, or a user's own unfitted regressor. A `space` lists
    its most influential settings first, as a small grid varies only those.
    """

    name: str
    estimator: Any
    params: Params = field(default_factory=dict)
    space: Space = field(default_factory=dict)
    inputs: Inputs = "scaled"
    scale_target: bool = False
    max_rows: int | None = None

    def with_params(self, **params: Any) -> "Learner":
        return replace(self, params=self.params | params)

    def installed(self) -> bool:
        return not isinstance(self.estimator, str) or find_spec(self.estimator.split(".")[0]) is not None

    def build(self, seed: int) -> Any:
        """A new, unfitted estimator."""
        if not isinstance(self.estimator, str):
            estimator = clone(self.estimator).set_params(**self.params)
        elif self.name == "catboost":
            return resolve_name(self.estimator)(**QUIET[self.name] | {"random_state": seed} | self.params)
        else:
            estimator = resolve_name(self.estimator)(**QUIET.get(self.name, {}) | self.params)
        settings = estimator.get_params()
        unseeded = [key for key in settings if key.endswith("random_state") and settings[key] is None]
        return estimator.set_params(**dict.fromkeys(unseeded, seed))


_FOREST = {
    "max_features": Real(0.1, 0.7),
    "min_samples_leaf": Whole(1, 10, log=True),
    "max_depth": Whole(5, 50, log=True),
}
_FOREST_START = {"n_estimators": 100, "max_features": 0.4, "min_samples_leaf": 2, "max_depth": 30}
_BOOSTER = {
    "learning_rate": Real(0.02, 0.12, log=True),
    "max_depth": Whole(2, 7),
    "n_estimators": Whole(60, 300),
}
_BOOSTER_START = {"learning_rate": 0.05, "max_depth": 4, "n_estimators": 150}
_SAMPLING = {"subsample": Real(0.5, 1), "colsample_bytree": Real(0.5, 1)}
_SAMPLING_START = {"subsample": 0.8, "colsample_bytree": 0.8}

_BUILT_IN = [
    Learner("mean", "sklearn.dummy.DummyRegressor", inputs="encoded"),
    # A trace of ridge keeps one-hot and repeated columns from making the fit singular.
    Learner("linear", "sklearn.linear_model.Ridge", {"alpha": 1e-3}, {"alpha": Real(1e-3, 1e3, log=True)}),
    Learner(
        "knn",
        "sklearn.neighbors.KNeighborsRegressor",
        {"n_neighbors": 5, "weights": "distance", "p": 2, "algorithm": "brute"},
        {"n_neighbors": Whole(2, 30, log=True), "weights": Choice(["uniform", "distance"]), "p": Whole(1, 2)},
        max_rows=200_000,
    ),
    Learner(
        "svr",
        "sklearn.svm.SVR",
        {"C": 1.0, "epsilon": 0.1},
        {
            "C": Real(0.1, 100, log=True),
            "gamma": Real(1e-3, 1, log=True),
            "epsilon": Real(0.01, 0.5, log=True),
        },
        scale_target=True,
        max_rows=50_000,
    ),
    Learner(
        "mlp",
        "sklearn.neural_network.MLPRegressor",
        {
            "alpha": 1.0,
            "hidden_layer_sizes": 32,
            "activation": "tanh",
            "learning_rate_init": 0.01,
            "max_iter": 100,
        },
        {
            "alpha": Real(1e-3, 10, log=True),
            "hidden_layer_sizes": Whole(8, 128, log=True),
            "activation": Choice(["relu", "tanh"]),
            "learning_rate_init": Real(2e-3, 3e-2, log=True),
        },
        scale_target=True,
    ),
    Learner(
        "decision_tree",
        "sklearn.tree.DecisionTreeRegressor",
        {"max_depth": 8, "min_samples_leaf": 10},
        {"max_depth": Whole(2, 20, log=True), "min_samples_leaf": Whole(1, 40, log=True)},
        "imputed",
    ),
    Learner("random_forest", "sklearn.ensemble.RandomForestRegressor", _FOREST_START, _FOREST, "imputed"),
    Learner("extra_trees", "sklearn.ensemble.ExtraTreesRegressor", _FOREST_START, _FOREST, "imputed"),
    Learner(
        "adaboost",
        "sklearn.ensemble.AdaBoostRegressor",
        {"learning_rate": 0.05, "n_estimators": 40, "loss": "linear"},
        {
            "learning_rate": Real(0.01, 1, log=True),
            "n_estimators": Whole(20, 80),
            "loss": Choice(["linear", "square", "exponential"]),
        },
        "imputed",
    ),
    Learner(
        "gradient_boosting",
        "sklearn.ensemble.GradientBoostingRegressor",
        _BOOSTER_START | {"subsample": 0.6, "min_samples_leaf": 5},
        _BOOSTER | {"subsample": Real(0.4, 0.8), "min_samples_leaf": Whole(1, 30, log=True)},
        "imputed",
    ),
    Learner(
        "lightgbm",
        "lightgbm.LGBMRegressor",
        _BOOSTER_START | _SAMPLING_START | {"min_child_samples": 10},
        _BOOSTER | {"min_child_samples": Whole(3, 50, log=True)} | _SAMPLING,
        "encoded",
    ),
    Learner(
        "xgboost",
        "xgboost.XGBRegressor",
        _BOOSTER_START | _SAMPLING_START | {"min_child_weight": 5},
        _BOOSTER | {"min_child_weight": Whole(1, 30, log=True)} | _SAMPLING,
        "encoded",
    ),
    Learner(
        "catboost",
        "catboost.CatBoostRegressor",
        _BOOSTER_START | {"learning_rate": 0.08, "l2_leaf_reg": 3.0, "border_count": 64},
        _BOOSTER | {"l2_leaf_reg": Real(1, 10, log=True)},
        "encoded",
    ),
    Learner("scurve", "modeling.curves.SCurve", {}, {"pooling": Real(1, 1e5, log=True)}, "frame"),
]
LEARNERS = {learner.name: learner for learner in _BUILT_IN}


def learner_of(choice: Any) -> Learner:
    """The learner for a built-in's name or a scikit-learn regressor. A `Learner` passes through."""
    if isinstance(choice, str) and choice in LEARNERS:
        choice = LEARNERS[choice]
    elif hasattr(choice, "fit") and hasattr(choice, "get_params") and not isinstance(choice, type):
        name = type(choice).__name__
        needs = [learner.inputs for learner in _BUILT_IN if learner.estimator.endswith(f".{name}")]
        choice = Learner(name, choice, inputs=needs[0] if needs else "scaled")
    if not isinstance(choice, Learner):
        raise PavecastError(
            f"There is no learner {choice!r}. Pass a scikit-learn regressor, or one of {', '.join(LEARNERS)}."
        )
    if not choice.installed():
        raise PavecastError(f"{choice.name} is not installed. Add it: pip install {choice.name}")
    return choice
