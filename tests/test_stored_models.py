"""Every learner is stored, explained and used again, and a stranger's file runs no code."""

import io
import json
import os
import pickle
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import Lasso
from sklearn.preprocessing import FunctionTransformer

import pavecast
from modeling.workbench import stored
from modeling.workbench.learners import LEARNERS
from modeling.workbench.models import fit
from pavecast import PavecastError

FEATURES = ["age_years", "climate_zone"]
QUICK = {
    name: learner.with_params(n_estimators=15) if "n_estimators" in learner.params else learner
    for name, learner in LEARNERS.items()
    if learner.installed() and name != "mean"
}
NEW = pd.DataFrame({"climate_zone": ["wet", "never seen", None], "age_years": [2.0, 9.0, None]})


@pytest.fixture(scope="module")
def roads():
    random = np.random.default_rng(0)
    age, zone = random.uniform(0, 12, 120), random.choice(["wet", "dry"], 120)
    wear = age * np.where(zone == "wet", 2, 1) + random.uniform(size=120)
    return pd.DataFrame({"site_id": range(120), "age_years": age, "climate_zone": zone, "wear": wear})


@pytest.fixture(scope="module")
def trained(roads, empty_db, tmp_path_factory):
    path = shutil.copy(empty_db, tmp_path_factory.mktemp("models"))
    learners = QUICK | {"lasso": Lasso(0.01), "outsider": HistGradientBoostingRegressor(max_iter=5)}
    pavecast.experiment(roads, "wear", FEATURES, learners=learners, folds=2, shap=True, name="all", db=path)
    return path


@pytest.fixture
def db(trained, copy_of):
    return copy_of(trained)


def predict(model, rows=NEW):
    return list(pavecast.predict("all", rows, model)["predicted"])


def tamper(model, estimator, **params):
    with pavecast.connect(write=True) as con:
        [(content,)] = con.execute("select content from results.model where model = ?", [model]).fetchall()
        recipe = json.loads(zipfile.ZipFile(io.BytesIO(content)).read("recipe.json"))
        recipe["params"] = recipe["params"] and recipe["params"] | params
        changed = io.BytesIO()
        with zipfile.ZipFile(changed, "w") as bundle:
            bundle.writestr("recipe.json", json.dumps(recipe))
            bundle.writestr("estimator", estimator)
        con.execute("update results.model set content = ? where model = ?", [changed.getvalue(), model])


def test_every_learner_loads_in_a_new_process_and_predicts_as_it_did(roads, db):
    NEW.to_parquet("new.parquet")
    script = (
        "import json, sys, pandas, pavecast; rows = pandas.read_parquet('new.parquet');"
        "print(json.dumps({m: list(pavecast.predict('all', rows, m).predicted) for m in sys.argv[1:]}))"
    )
    done = subprocess.run([sys.executable, "-c", script, *QUICK], capture_output=True, text=True, check=True)
    assert not done.stderr
    for name, found in json.loads(done.stdout).items():
        assert found == pytest.approx(list(fit(QUICK[name], roads, "wear", FEATURES).predict(NEW))), name


def test_shap_values_sum_to_the_prediction(roads, rows):
    for name in [*QUICK, "lasso"]:
        [(base,)] = rows(f"select value from results.finding where topic = 'shap' and item = '{name}'")
        query = "select row_id, sum(value) from results.importance where row_id >= 0 and model = '{}'"
        sums = dict(rows(query.format(name) + " group by 1"))
        assert len(sums) >= 50
        assert [base + total for total in sums.values()] == pytest.approx(
            predict(name, roads.loc[list(sums)]), abs=1e-4
        ), name


def test_importance_puts_the_stronger_feature_first(rows):
    leaders = rows(
        "select method, arg_max(feature, value) from results.importance "
        "where row_id is null group by model, method"
    )
    assert set(leaders) == {("shap", "age_years"), ("impurity", "age_years")}


def test_an_estimator_outside_the_allow_list_keeps_its_results_and_says_so(rows):
    assert rows("select count(*) from results.prediction where model = 'outsider'") == [(120,)]
    assert rows("select count(*) from results.model where model = 'outsider'") == [(0,)]
    assert "outsider is not stored" in rows("select note from results.note")[0][0]
    with pytest.raises(PavecastError, match="Name one of the models"):
        predict("outsider")


@pytest.mark.parametrize("model", ["random_forest", "mlp", "xgboost", "lightgbm"])
def test_a_model_that_will_not_load_is_refitted_from_the_run(db, model, caplog):
    expected = predict(model)
    tamper(model, b"a format from the future")
    assert predict(model) == pytest.approx(expected)
    assert "Refitting" in caplog.text


def test_a_forest_too_large_to_keep_is_refitted(roads, db, monkeypatch, caplog):
    monkeypatch.setattr(stored, "MAX_NODES", 10)
    run_id = pavecast.experiment(roads, "wear", FEATURES, learners=QUICK["extra_trees"], folds=2).run_id
    assert list(pavecast.predict(run_id, NEW)["predicted"]) == pytest.approx(predict("extra_trees"))
    assert "too large" in caplog.text


class Trap:
    def __reduce__(self):
        return os.mkdir, ("sprung",)


def test_a_strangers_model_runs_no_code(db, tmp_path):
    expected = predict("svr")
    for content in (
        pickle.dumps(Trap()),
        skops.io.dumps(FunctionTransformer(os.mkdir)),
        skops.io.dumps(FunctionTransformer()),
    ):
        tamper("svr", content)
        tamper("lasso", content)
        assert predict("svr") == pytest.approx(expected)
        with pytest.raises(PavecastError, match="cannot be refitted"):
            predict("lasso")
    tamper("lightgbm", b"", forcedsplits_filename="sprung")
    with pytest.raises(PavecastError, match="cannot be refitted"):
        predict("lightgbm")
    assert not (tmp_path / "sprung").exists()


def test_a_tree_that_points_outside_itself_is_not_followed(roads, db, caplog):
    expected = predict("decision_tree")
    estimator = fit(QUICK["decision_tree"], roads, "wear", FEATURES).estimator
    estimator.tree_.children_left[0] = 10**9
    tamper("decision_tree", skops.io.dumps(estimator))
    assert predict("decision_tree") == expected
    assert "Refitting" in caplog.text


def test_new_rows_need_the_features(db):
    with pytest.raises(PavecastError, match="no column 'age_years'"):
        predict("linear", NEW[["climate_zone"]])
    with pytest.raises(PavecastError, match="do not suit"):
        predict("linear", NEW.assign(age_years="old"))
