"""The roughness study's ten learners, over ranges that hold every setting of the paper's Table 2."""

from dataclasses import replace

from optuna.distributions import CategoricalDistribution as Choice
from optuna.distributions import FloatDistribution as Real
from optuna.distributions import IntDistribution as Whole

from modeling.workbench.candidates import Candidate
from modeling.workbench.learners import LEARNERS, Params, Space
from modeling.workbench.tuning import BOOSTERS, Search

TEN = ("linear", "knn", "mlp", "decision_tree", "random_forest", "adaboost", "gradient_boosting", "lightgbm",
       "xgboost", "catboost")  # fmt: skip
# Ranges that replace or join the workbench's. What Table 2 does not list is at its library's default there.
_BOOSTER: Space = {"learning_rate": Real(0.01, 0.12, log=True), "n_estimators": Whole(60, 500)}
WIDER: dict[str, Space] = dict.fromkeys(BOOSTERS, _BOOSTER) | {
    "gradient_boosting": {**_BOOSTER, "subsample": Real(0.4, 1)},
    "mlp": {
        "hidden_layer_sizes": Whole(8, 400, log=True),
        "learning_rate_init": Real(1e-3, 3e-2, log=True),
        "solver": Choice(["adam", "sgd"]),
        "learning_rate": Choice(["constant", "adaptive"]),
    },
    "random_forest": {
        "max_features": Real(0.1, 1),
        "min_samples_split": Whole(2, 10),
        "n_estimators": Whole(50, 200),
    },
}
# Where a search starts in the ranges that the workbench lacks.
_START: dict[str, Params] = {
    "mlp": {"solver": "adam", "learning_rate": "constant"},
    "random_forest": {"min_samples_split": 2},
}


def learners(full: bool = False) -> list[Candidate]:
    """The paper's ten, under Optuna's TPE. It gives five folds but no count of trials."""
    search = Search("tpe", 100, 5) if full else Search("tpe", 7, 3)
    found = []
    for name in TEN:
        learner = LEARNERS[name].with_params(**_START.get(name, {}))
        if learner.installed():
            wider = replace(learner, space={**learner.space, **WIDER.get(name, {})})
            found.append(Candidate(name, wider, [search]))
    return found
