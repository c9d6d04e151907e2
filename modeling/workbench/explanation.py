"""What a model leans on: impurity importance and SHAP values. One-hot columns add up to their feature."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from modeling.workbench.learners import NATIVE
from modeling.workbench.models import Model, inputs_of

TREES = ("decision_tree", "random_forest", "extra_trees", "gradient_boosting")
BACKGROUND_ROWS = 20


class Shap(NamedTuple):
    """Each row's prediction is `base` plus the sum of its `values`."""

    base: float
    values: pd.DataFrame

    def importances(self, rows: pd.DataFrame) -> pd.DataFrame:
        """As rows of results.importance: each feature's mean size, then its value in each explained row."""
        numbers = rows.select_dtypes(["number", "bool"]).astype(float)
        by_row = (
            rows.filter(["section_id"]).assign(
                row_id=rows.index, feature=name, value=values, feature_value=numbers.get(name, np.nan)
            )
            for name, values in self.values.items()
        )
        overall = self.values.abs().mean().rename_axis("feature").reset_index(name="value")
        return pd.concat([overall, *by_row]).astype({"row_id": "Int64"})


def impurity(model: Model) -> pd.Series:
    """Each feature's share of the squared error that a tree model's splits removed. Empty for others."""
    estimator = model.estimator
    if model.learner.name == "lightgbm":
        gains = getattr(estimator, "booster_", estimator).feature_importance("gain")
    elif model.learner.name == "xgboost":
        by_column = estimator.get_booster().get_score(importance_type="total_gain")
        gains = [by_column.get(f"f{column}", 0) for column in range(len(model.encoder.owners))]
    elif model.learner.name != "catboost" and hasattr(estimator, "feature_importances_"):
        gains = estimator.feature_importances_
    else:
        return pd.Series(dtype=float)
    return _by_feature(model, np.array([gains]) / (np.sum(gains) or 1)).iloc[0]


def sample_size(model: Model) -> int:
    """How many rows to explain. A deep forest can take a second a row, and so can a neighbour search."""
    quick = (*NATIVE, "linear", "mlp", "decision_tree", "gradient_boosting", "scurve")
    return 500 if model.learner.name in quick else 50


def shap_values(model: Model, rows: pd.DataFrame, seed: int = 0) -> Shap:
    if model.learner.inputs == "frame":
        return _by_permutation(model, rows, seed)
    name, estimator = model.learner.name, model.estimator
    inputs = inputs_of(model.learner, model.encoder, rows)
    if name == "lightgbm":
        parts = getattr(estimator, "booster_", estimator).predict(inputs, pred_contrib=True)
    elif name == "xgboost":
        from xgboost import DMatrix

        parts = estimator.get_booster().predict(DMatrix(inputs), pred_contribs=True)
    elif name == "catboost":
        from catboost import Pool

        parts = estimator.get_feature_importance(Pool(inputs), type="ShapValues", thread_count=1)
    elif name == "linear":
        middle = inputs.mean(axis=0, keepdims=True)
        parts = np.c_[(inputs - middle) * estimator.coef_, estimator.predict(middle).repeat(len(inputs))]
    elif name in TREES:
        from shap import TreeExplainer

        explained = TreeExplainer(estimator)(inputs, check_additivity=False)
        parts = np.c_[explained.values, explained.base_values]
    else:
        return _by_permutation(model, rows, seed)
    parts = np.asarray(parts, dtype=float) * model.target_spread
    return Shap(parts[0, -1] + model.target_centre, _by_feature(model, parts[:, :-1]).set_axis(rows.index))


def _by_permutation(model: Model, rows: pd.DataFrame, seed: int) -> Shap:
    """For any model: from background rows, switch features to each row's own values in a random order."""
    features, random = model.encoder.features, np.random.default_rng(seed)
    background = random.permutation(len(rows))[:BACKGROUND_ROWS]
    values, base = np.zeros((len(rows), len(features))), 0.0
    for start in background:
        order = random.permutation(len(features))
        # Step k of a row's walk has its own values in the first k features of `order`.
        step, row = (
            np.tile(np.arange(len(features) + 1), len(rows)),
            np.arange(len(rows)).repeat(len(features) + 1),
        )
        walks = {
            features[column]: rows[features[column]].array.take(np.where(step > place, row, start))
            for place, column in enumerate(order)
        }
        predicted = model.predict(pd.DataFrame(walks)).reshape(len(rows), -1)
        values[:, order] += np.diff(predicted) / len(background)
        base += predicted[0, 0] / len(background)
    return Shap(base, pd.DataFrame(values, index=rows.index, columns=features))


def _by_feature(model: Model, columns: np.ndarray) -> pd.DataFrame:
    belongs = np.array(model.encoder.owners)[:, None] == np.array(model.encoder.features)
    return pd.DataFrame(columns @ belongs, columns=model.encoder.features)
