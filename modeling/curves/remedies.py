"""Ways to keep common families from drowning out rare ones, and how they compare."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from optuna.distributions import CategoricalDistribution as Choice
from sklearn.ensemble import AdaBoostRegressor

from modeling.evaluation.scores import DRAWS, RANGE
from modeling.workbench.candidates import Candidate
from modeling.workbench.learners import Learner
from modeling.workbench.models import WEIGHT
from modeling.workbench.tuning import Search

PLAIN = "scurve"
POOLED = "partial_pooling"
BOOSTED = "adaboost"
BALANCES = ("reweighting", "oversampling", "undersampling", "hybrid_sampling")


def candidates(curve: Learner, *, full: bool) -> list[Candidate]:
    """The paper's curve, then each remedy applied to it."""
    boosted = AdaBoostRegressor(curve.build(0), n_estimators=50 if full else 15, learning_rate=0.1)
    strengths = [10**power for power in np.arange(0, 5.1, 0.25 if full else 1).tolist()]
    pooled = replace(curve, space={"pooling": Choice(strengths)})
    return [
        Candidate(PLAIN, curve),
        *(Candidate(method, curve, prepare=partial(balance, method=method)) for method in BALANCES),
        Candidate(BOOSTED, Learner("boosted_scurve", boosted, inputs="frame")),
        Candidate(POOLED, pooled, [Search("grid", len(strengths))]),
    ]


def balance(
    train: pd.DataFrame, test: pd.DataFrame, seed: int, method: str
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Weigh the training rows by `family`. A row drawn twice gets weight 2, which fits the same as a copy.

    Oversampling fills each family up to the largest, undersampling cuts each down to the median, and hybrid
    sampling brings each to the mean.
    """
    families = train.groupby("family").indices.values()
    sizes = np.array([len(rows) for rows in families])
    wanted = {
        "oversampling": sizes.max(),
        "undersampling": np.minimum(sizes, np.median(sizes)),
        "hybrid_sampling": sizes.mean(),
    }
    rng, weight = np.random.default_rng(seed), np.ones(len(train))
    for rows, size in zip(families, np.broadcast_to(wanted.get(method, 1), len(sizes)), strict=True):
        spare = len(rows) - round(size)
        if method == "reweighting":
            weight[rows] = 1 / len(rows)
        elif spare > 0:
            weight[rng.choice(rows, spare, replace=False)] = 0
        else:
            weight[rows] += rng.multinomial(-spare, np.full(len(rows), 1 / len(rows)))
    return train.assign(**{WEIGHT: weight})[weight > 0], test


def compare(tested: pd.DataFrame, seed: int, audited: pd.Series | None = None) -> pd.DataFrame:
    """By model: RMSE overall and averaged over the smallest quarter of families, against the plain curve's.

    `tested` has each model's predictions of the same rows. Families are sized and scored on those marked
    `audited`, by default all. The change's range comes from redrawing sites.
    """
    squared = tested.assign(squared=(tested["value"] - tested["actual"]) ** 2)
    counted = squared if audited is None else squared[audited]
    sizes = counted.loc[counted["model"] == PLAIN].groupby("family").size().sort_values(kind="stable")
    small = counted[counted["family"].isin(sizes.index[: max(len(sizes) // 4, 1)])]
    cells = small.pivot_table("squared", ["site_id", "family"], "model", "sum")
    counts = small[small["model"] == PLAIN].groupby(["site_id", "family"]).size().to_numpy()
    sites, families = (pd.factorize(cells.index.get_level_values(level))[0] for level in (0, 1))

    def mean_rmse(times_drawn: np.ndarray) -> pd.Series:
        weight = times_drawn[sites]
        rows = np.bincount(families, weight * counts)
        sums = np.array([np.bincount(families, weight * column) for column in cells.to_numpy().T])
        return pd.Series(np.sqrt(sums[:, rows > 0] / rows[rows > 0]).mean(axis=1), cells.columns)

    def change(errors: pd.Series) -> pd.Series:
        return 100 * (errors / errors[PLAIN] - 1)

    count, rng = sites.max() + 1, np.random.default_rng(seed)
    draws = rng.multinomial(count, np.full(count, 1 / count), DRAWS)
    lower, upper = pd.DataFrame([change(mean_rmse(draw)) for draw in draws]).quantile(list(RANGE)).iloc
    overall, rare = squared.groupby("model")["squared"].mean() ** 0.5, mean_rmse(np.ones(count))
    return pd.DataFrame(
        {
            "rmse": overall,
            "small_rmse": rare,
            "change_pct": change(overall),
            "small_change_pct": change(rare),
            "small_change_lower_pct": lower,
            "small_change_upper_pct": upper,
        }
    )
