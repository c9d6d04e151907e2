"""The prior that a small network starts from: refit it on LTPP, or test it on another network.

python benchmarks/priors.py refit LTPP_WAREHOUSE
python benchmarks/priors.py test WAREHOUSE

`refit` rewrites modeling/forecasting/priors.json. `test` scores the prior of IRI on a network's pairs, and on the same
pairs completed for repairs: as shipped, and adapted to eight sites' first two surveys, for 20 draws of those sites.
"""

import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import QuantileRegressor

import pavecast
from modeling.evaluation.quantiles import quantile
from modeling.forecasting import marts, priors
from modeling.forecasting.completion import completed
from modeling.forecasting.measures import SURFACES, find_measure
from modeling.forecasting.surfaces import LEAST_BORROWING, from_prior

FITTED_PAIRS = 8000


def whole_records(db, name, surface):
    """The measure, and its pairs with those that complete them."""
    with pavecast.connect(db) as con:
        measure = find_measure(con, name)
    pairs = marts.training_pairs(db, name, [surface], seed=0)
    rows = completed(pairs, measure, np.random.default_rng(0))
    return measure, pairs.iloc[rows["pair"]].assign(**{column: rows[column].to_numpy() for column in rows})


def fit(measure, pairs):
    pairs = pairs.sample(min(FITTED_PAIRS, len(pairs)), random_state=0)
    wear = measure.wear(pairs["origin_value"])
    wear_range = np.quantile(wear, [0.02, 0.98])
    terms = priors.terms(np.clip(wear, *wear_range), pairs["horizon_years"].to_numpy())
    change = measure.wear(pairs["target_value"]) - wear
    lines = (QuantileRegressor(quantile=p, alpha=0, fit_intercept=False) for p in priors.QUANTILES)
    coefficients = [line.fit(terms, change).coef_.round(6).tolist() for line in lines]
    return {"wear_range": wear_range.round(4).tolist(), "coefficients": coefficients}


def refit(db):
    measures = {"asphalt": ("iri", "rutting", "cracking"), "concrete": ("iri", "faulting", "cracking")}
    lines = [
        f' "{name} on {surface}": {json.dumps(fit(*whole_records(db, name, surface)))}'
        for surface in SURFACES
        for name in measures[surface]
    ]
    Path(str(priors.COEFFICIENTS)).write_text("{\n" + ",\n".join(lines) + "\n}\n")


def score(forecaster, pairs):
    values, actual = forecaster.predict(pairs), pairs["target_value"].to_numpy()
    lower, median, upper = (quantile(values, p) for p in priors.QUANTILES)
    scores = {
        "mae": np.abs(actual - median),
        "last_value_mae": np.abs(actual - pairs["origin_value"].to_numpy()),
        "above_median": actual > median,
        "coverage_90": (lower <= actual) & (actual <= upper),
        "width_90": upper - lower,
    }
    years = pd.cut(pairs["horizon_years"].to_numpy(), [0, 1.5, 5.5, 11], labels=["1", "2-5", "6-10"])
    return pd.DataFrame(scores).groupby(years, observed=True).mean()


def test(db):
    measure, pairs = whole_records(db, "iri", "asphalt")
    prior, real, random = (
        priors.ltpp_prior(measure, "asphalt"),
        pairs[~pairs["drawn"]],
        np.random.default_rng(0),
    )
    first = real[real["is_next_survey"] & (real["origin_date"].dt.year == real["origin_date"].min().year)]
    draws = (first[first["site_id"].isin(random.choice(first["site_id"].unique(), 8))] for _ in range(20))
    later = real[real["origin_date"].dt.year > real["origin_date"].min().year]
    shipped = replace(prior, borrowing=LEAST_BORROWING)
    tables = {
        "one survey": score(shipped, real),
        "one survey, completed pairs": score(shipped, pairs),
        "two surveys of eight sites": sum(score(from_prior(prior, own), later) for own in draws) / 20,
    }
    print(pd.concat(tables, names=["prior", "years"]).round(3).to_string())


if __name__ == "__main__":
    {"refit": refit, "test": test}[sys.argv[1]](sys.argv[2])
