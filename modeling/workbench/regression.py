"""Ordinary least squares with p-values, for asking what makes intervals wide."""

import numpy as np
import pandas as pd
from scipy import stats

COLUMNS = ["coefficient", "standard_error", "t", "p_value", "p_value_by_site"]


def regress(inputs: pd.DataFrame, outcome: pd.Series, folds: pd.Series, sites: pd.Series) -> pd.DataFrame:
    """A row for each numeric input that adds something to those before it. Gaps take the input's median.

    Each fold has its own intercept. `p_value` takes rows as independent; `p_value_by_site` only sites.
    """
    inputs = inputs.select_dtypes(["number", "bool"]).astype(float)
    inputs = inputs.fillna(inputs.median()).loc[:, inputs.nunique() > 1]
    spread = inputs.std()
    design = pd.concat([pd.get_dummies(folds, dtype=float), inputs / spread], axis=1)
    independent: list[int] = []
    for column in range(design.shape[1]):
        if np.linalg.matrix_rank(design.iloc[:, [*independent, column]]) > len(independent):
            independent.append(column)
    design = design.iloc[:, independent]
    x, y = design.to_numpy(), outcome.to_numpy()
    freedom, site_count = len(y) - x.shape[1], sites.nunique()
    if freedom < 1:
        return pd.DataFrame(columns=COLUMNS, dtype=float)

    inverse = np.linalg.inv(x.T @ x)
    coefficients = inverse @ x.T @ y
    residuals = y - x @ coefficients
    errors = np.sqrt(np.diag(inverse) * (residuals @ residuals) / freedom)
    pulls = pd.DataFrame(x * residuals[:, None] @ inverse).groupby(sites.to_numpy()).sum()
    site_errors = np.sqrt(
        (pulls**2).sum() * site_count / (site_count - 1) * (len(y) - 1) / freedom
    ).to_numpy()
    found = pd.DataFrame(
        {"coefficient": coefficients, "standard_error": errors, "by_site": site_errors}, design.columns
    )
    found["t"] = found["coefficient"] / found["standard_error"]
    found["p_value"] = 2 * stats.t.sf(found["t"].abs(), freedom)
    # An input seen at one or two sites has a clustered error near zero, so the larger error is used.
    cautious = found["coefficient"] / found[["standard_error", "by_site"]].max(axis=1)
    found["p_value_by_site"] = 2 * stats.t.sf(cautious.abs(), site_count - 1)
    found = found.loc[[name for name in inputs if name in found.index], COLUMNS]
    found[["coefficient", "standard_error"]] = found[["coefficient", "standard_error"]].div(
        spread[found.index], axis=0
    )
    return found
