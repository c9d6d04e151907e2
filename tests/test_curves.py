from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

import pavecast
from modeling.curves import SCurve
from modeling.curves.design import FAMILY
from modeling.curves.remedies import balance, compare
from modeling.curves.scurve import COLUMNS
from pavecast import PavecastError
from warehouse.simulator.truth import TRUTH

TRAFFIC = ["low", "medium", "high", "heavy"]
TREATMENTS = ["heavy", "medium", "light", "preventive", "do nothing"]
LEVELS = [["a", "b", "c"], ["thick", "thin"], TRAFFIC, ["east", "west"], TREATMENTS]


def roads(count, seed=0):
    rng = np.random.default_rng(seed)
    labels = {name: rng.choice(levels, count) for name, levels in zip(FAMILY, LEVELS, strict=True)}
    return pd.DataFrame({"age_years": rng.uniform(0, 20, count), **labels})


def share(age, beta1, beta2):
    return 1 - np.exp(-beta1 * age**beta2)


def test_the_simulators_parameters_are_recovered(simulated_db):
    true = TRUTH["longitudinal_cracking"]
    rows = pavecast.sql("from mart.longitudinal_cracking order by all", simulated_db)
    curve = SCurve(start=0, end=true["maximum"]).fit(rows[COLUMNS], rows["longitudinal_cracking"])
    fitted = curve.curves(rows[FAMILY])
    effects = dict(true["log_beta2"])
    beta2 = np.exp(effects.pop("intercept") + sum(rows[name].map(effects[name]) for name in effects))
    assert np.allclose(fitted["beta1"], rows["treatment_class"].map(true["beta1"]), rtol=0.1)
    assert np.mean(np.abs(fitted["beta2"] / beta2 - 1)) < 0.02


@pytest.mark.parametrize(("start", "end"), [(0.9, 6), (4.5, 0)])
def test_a_rising_or_falling_measure_is_fitted_exactly(start, end):
    rows = roads(3000)
    beta1 = rows["treatment_class"].map(dict(zip(TREATMENTS, [0.01, 0.02, 0.025, 0.03, 0.05], strict=True)))
    beta2 = np.exp(0.1 * rows["traffic_level"].map(TRAFFIC.index) - 0.2 * (rows["climate_zone"] == "west"))
    y = start + (end - start) * share(rows["age_years"], beta1, beta2)
    fitted = SCurve(end=end, best=5 if start > end else 0).fit(rows, y).curves(rows[FAMILY])
    assert np.allclose(fitted[["beta1", "beta2"]], np.c_[beta1, beta2], rtol=1e-3)
    assert fitted["start_value"][0] == pytest.approx(start, abs=1e-3)


@pytest.mark.parametrize("sign", [1, -1])
def test_without_bounds_the_trend_tells_which_way_is_worse(sign):
    rows = roads(500)
    y = sign * (2 + 5 * share(rows["age_years"], 0.05, 1.6))
    assert np.allclose(SCurve().fit(rows, y).predict(rows), y, atol=0.05)


@pytest.mark.parametrize(("beta1", "beta2"), list(product([1e-4, 3e-3, 0.1, 0.8], [0.4, 1, 3.5])))
def test_slow_and_steep_curves_fit_at_least_as_well_as_the_truth(beta1, beta2):
    rows = roads(800)
    true = 1 + 9 * share(rows["age_years"], beta1, beta2)
    y = true + np.random.default_rng(0).normal(0, 0.1, 800)
    assert np.mean((SCurve(end=10, best=0).fit(rows, y).predict(rows) - y) ** 2) <= np.mean((true - y) ** 2)


def test_binding_constraints_reach_the_loss_of_slsqp():
    rng = np.random.default_rng(1)
    age, busy, light = rng.uniform(0, 20, 600), rng.integers(2, size=600), rng.integers(2, size=600)
    y = 225 * share(age, 0.01 + 0.01 * light, 1.5 - 0.3 * busy) + rng.normal(0, 10, 600)
    rows = pd.DataFrame(
        {
            "age_years": age,
            "traffic_level": np.where(busy, "heavy", "low"),
            "treatment_class": np.where(light, "light", "heavy"),
        }
    )
    theirs = minimize(
        lambda x: np.mean((225 * share(age, x[light] / 100, np.exp(x[2 + busy])) - y) ** 2) / 1000,
        [1, 1, 0, 0],
        method="SLSQP",
        bounds=[(0, 9), (0, 9), (-2, 2), (-2, 2)],
        constraints={"type": "ineq", "fun": lambda x: [x[0], x[1] - x[0], x[3] - x[2]]},
        tol=1e-12,
    )
    assert theirs.x[2] == pytest.approx(theirs.x[3])
    assert np.mean((SCurve(0, 225).fit(rows, y).predict(rows) - y) ** 2) == pytest.approx(1000 * theirs.fun)


@pytest.mark.parametrize(("seed", "count", "pooling"), list(product(range(3), [3, 60, 900], [0, 10])))
def test_the_orderings_hold_whatever_the_data(seed, count, pooling):
    rows, rng = roads(count, seed), np.random.default_rng(seed)
    y = (
        rng.exponential(30, count)
        * (4 - rows["traffic_level"].map(TRAFFIC.index))
        * (rng.random(count) < 0.7)
    )
    curve = SCurve(0, 225, pooling=pooling).fit(rows, y)
    grid = pd.DataFrame(product([1, 2, 10, 40], *LEVELS), columns=COLUMNS)
    predicted = curve.predict(grid).reshape(4, *map(len, LEVELS))
    assert ((predicted >= 0) & (predicted <= 225)).all()
    for axis in (0, 3, 5):
        assert np.diff(predicted, axis=axis).min() >= -1e-9


def test_a_rare_group_borrows_from_the_most_similar():
    rows = roads(4000)
    rare = rows["functional_class"] == "c"
    rows = rows[~rare | (rows.index < 20)]
    thin = rows["pavement_type"] == "thin"
    y = 225 * share(rows["age_years"], 0.01, np.where(thin, 1.6, 1.1)) * np.where(rare[rows.index], 0.5, 1)
    families = pd.DataFrame({"functional_class": "c", "pavement_type": ["thin", "thick"]})
    assert np.allclose(SCurve(0, 225).fit(rows, y).curves(families)["beta2"], [1.6, 1.1], atol=0.03)


def test_pooling_helps_when_families_are_small_and_alike():
    rows, unseen = roads(150), roads(2000, 1)
    y = 225 * share(rows["age_years"], 0.02, 1.2) + np.random.default_rng(0).normal(0, 30, 150)

    def error(**settings):
        predicted = SCurve(0, 225, **settings).fit(rows, y).predict(unseen)
        return np.std(predicted - 225 * share(unseen["age_years"], 0.02, 1.2))

    assert error(pooling=1e4) < error(min_rows=1) / 2


def test_a_weight_counts_as_copies_of_its_row():
    rows, rng = roads(200), np.random.default_rng(0)
    y, copies = 225 * share(rows["age_years"], 0.02, 1.2) + rng.normal(0, 20, 200), rng.integers(1, 4, 200)
    weighted = SCurve(0, 225, min_rows=1).fit(rows, y, copies)
    copied = SCurve(0, 225, min_rows=1).fit(rows.loc[rows.index.repeat(copies)], y.repeat(copies))
    assert np.allclose(weighted.predict(rows), copied.predict(rows), atol=0.1)


@pytest.mark.parametrize("value", [0.0, 7.0])
def test_a_constant_measure_stays_constant(value):
    rows = roads(50)
    assert np.allclose(SCurve().fit(rows, np.full(50, value)).predict(rows), value, atol=1e-6)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ({"age": [1]}, "named age_years"),
        ({"age_years": [-1]}, "negative"),
        ({"age_years": [np.nan]}, "No row"),
        ({"age_years": [1], "esal": [5]}, "cannot use"),
        ({"age_years": [1], "traffic_level": ["busy"]}, "cannot be 'busy'"),
        ({"age_years": 1, "functional_class": range(31)}, "over 30 values"),
    ],
)
def test_unusable_rows_are_refused(rows, message):
    rows = pd.DataFrame(rows)
    with pytest.raises(PavecastError, match=message):
        SCurve().fit(rows, np.ones(len(rows)))


@pytest.mark.parametrize(
    ("method", "totals"),
    [
        ("reweighting", [1, 1, 1]),
        ("oversampling", [24, 24, 24]),
        ("undersampling", [2, 4, 4]),
        ("hybrid_sampling", [10, 10, 10]),
    ],
)
def test_each_remedy_balances_the_training_rows_alone(method, totals):
    rows = pd.DataFrame({"family": list("a" * 2 + "b" * 4 + "c" * 24)})
    train, test = balance(rows, rows, 0, method)
    assert train.groupby("family")["sample_weight"].sum().tolist() == pytest.approx(totals)
    assert test is rows


def test_remedies_are_scored_on_the_smallest_quarter():
    families = np.repeat(list("abcdefgh"), [1, 2, 5, 5, 5, 5, 5, 4])
    rows = pd.DataFrame({"family": families, "site_id": np.arange(32) % 4, "actual": 0.0})
    plain = rows.assign(model="scurve", value=[8, 4, 4] + [0] * 29)
    remedy = rows.assign(model="remedy", value=[4, 2, 2] + [0] * 28 + [72**0.5])
    scores = compare(pd.concat([plain, remedy]), 0).loc["remedy"]
    assert scores.to_dict() == pytest.approx(
        {"rmse": 3**0.5, "small_rmse": 3, "change_pct": 0, "small_change_pct": -50}
        | {"small_change_lower_pct": -50, "small_change_upper_pct": -50}
    )
