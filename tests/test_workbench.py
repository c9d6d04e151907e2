"""Experiments from start to finish, and the runs that they leave."""

import json
import warnings
from datetime import date

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.tree import DecisionTreeRegressor

import pavecast
from modeling.evaluation.models import Stored
from modeling.store import record
from modeling.workbench.bench import Bench
from modeling.workbench.candidates import Candidate
from modeling.workbench.dataset import usable
from modeling.workbench.learners import LEARNERS
from pavecast import PavecastError
from pavecast.cli import pavecast as command


@pytest.fixture
def roads(db):
    """Each site has a level of its own, which `marker` gives away to whoever has seen that site."""
    random = np.random.default_rng(0)
    site = np.arange(40).repeat(8)
    rows = pd.DataFrame({"site_id": [f"s{n}" for n in site], "section_id": [f"{n:03}" for n in range(320)]})
    rows = rows.assign(age=random.uniform(0, 10, 320), marker=random.normal(size=40)[site])
    rows["level"] = random.normal(size=40)[site]
    rows["wear"] = 2 * rows["age"] + random.normal(size=320)
    with pavecast.connect(db, write=True) as con:
        con.register("frame", rows)
        con.execute('create table "my roads" as from frame')
    return rows


def run(*arguments):
    result = CliRunner().invoke(command, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_rows_flatters_and_so_always_comes_with_sites(roads):
    found = pavecast.experiment(roads, "level", ["marker"], learners="knn", validation="rows")
    r2 = found.tables["results.score"].set_index(["model", "validation"])["r2"]
    assert r2["knn", "rows"] > 0.95
    assert r2["knn", "sites"] < 0.1
    assert r2["mean", "sites"] < 0


def test_stored_scores_follow_from_stored_predictions_and_splits(roads, rows):
    frame = roads.assign(origin_value=roads["wear"] - 3)
    pavecast.experiment(frame, "wear", ["age"], learners=["linear", "decision_tree"], intervals="jackknife+")
    errors = dict(rows("select model, avg(abs(value - actual)) from results.prediction group by all"))
    assert dict(rows("select model, mae from results.score")) == pytest.approx(errors)
    assert errors["last_value"] == pytest.approx(3)
    assert rows(
        "select model, count(*) from results.prediction semi join (from results.split where role = 'test') "
        "using (run_id, validation, fold, row_id) group by all order by all"
    ) == [(model, 320) for model in sorted(errors)]
    [(covered,)] = rows(
        "select avg((actual between lower and upper)::int) from results.prediction "
        "join results.prediction_interval using (model, row_id) where model = 'linear'"
    )
    assert rows("select coverage from results.interval_score where model = 'linear'") == [
        (pytest.approx(covered),)
    ]
    assert covered == pytest.approx(0.9, abs=0.03)
    assert "leave-one-out" in rows("select note from results.note")[0][0]


class Spy(RegressorMixin, BaseEstimator):
    """Predicts how far its training inputs are from being centred and scaled."""

    def fit(self, x, y):
        self.miss_ = np.abs(x.mean(axis=0)).max() + np.abs(x.std(axis=0) - 1).max()
        return self

    def predict(self, x):
        return np.full(len(x), self.miss_)


def test_imputing_and_scaling_are_learned_within_each_fold(roads, rows):
    pavecast.experiment(
        roads.assign(age=roads["age"].mask(roads["age"] > 8)), "wear", ["age"], learners=Spy()
    )
    assert rows("select max(value) from results.prediction where model = 'Spy'")[0][0] < 1e-9


def weigh_the_young(train, test, seed):
    return train.assign(sample_weight=1.0 * (train["age"] < 1)), test


def test_a_fold_can_reweigh_its_training_rows(roads, db):
    with record(db, "experiment", "weights") as recorder:
        bench = Bench(recorder, roads, "wear", ["age"])
        tested = bench.compare([Candidate("young", LEARNERS["mean"], prepare=weigh_the_young)])
    for _, part in tested.groupby("fold"):
        assert part["value"].iloc[0] == pytest.approx(
            roads.drop(part["row_id"]).query("age < 1")["wear"].mean()
        )


def test_a_researcher_adds_a_feature_and_compares_runs_from_the_command_line(roads, db):
    with pavecast.connect(db, write=True) as con:
        con.execute('create view mine as select *, 2 * age as "twice; age" from "my roads" order by wear')
    run("experiment", "my roads", "wear", "marker", "--learner", "linear", "--name", "before")
    run("experiment", "mine", "wear", "marker", "twice; age", "--learner", "linear", "--name", "after")
    run("experiment", "mine", "wear", "age", "--learner", "linear", "--where", "age < 5", "--name", "young")

    compared = json.loads(run("runs", "compare", "before", "after", "young", "--format", "json"))
    linear = {row["name"]: row for row in compared if row["model"] == "linear"}
    assert linear["before"]["r2"] < 0.05 < 0.9 < linear["after"]["r2"]
    change = 100 * (linear["after"]["rmse"] / linear["before"]["rmse"] - 1)
    assert [row["rmse_change_pct"] for row in linear.values()] == [None, pytest.approx(change), None]
    assert linear["after"]["change_lower"] < change < linear["after"]["change_upper"] < 0
    assert [row["same_rows"] for row in linear.values()] == [True, True, False]
    assert "features" in list(
        pavecast.compare_runs(["before", "after"]).tables["settings that differ"]["setting"]
    )
    assert "age < 5" in run("runs", "show", "young")
    assert [row["name"] for row in json.loads(run("runs", "--format", "json"))] == [
        "young",
        "after",
        "before",
    ]


def test_runs_are_chosen_and_removed_by_id(roads, db, rows, monkeypatch):
    ids = []
    for _ in range(2):
        with record(db, "train", "iri", target="iri") as recorder:
            ids.append(recorder.run_id)
            scope = {"target": "iri", "model": "m", "validation": "sites", "slice": "all"}
            recorder.add("metric", pd.DataFrame({"metric": ["brier"], "value": len(ids) / 4}), **scope)
            recorder.add_model(Stored("iri", "m", "none", b"", "asphalt"))
    assert list(pavecast.show_run("iri").tables["results.metric"]["value"]) == [0.5]
    assert set(pavecast.compare_runs(ids).tables["results.metric"]["value"]) == {0.25, 0.5}
    trial = pavecast.experiment(roads, "wear", ["age"], learners="linear").run_id
    monkeypatch.setenv("PAVECAST_DB", "absent.duckdb")
    assert list(pavecast.runs(db).query("in_use")["run_id"]) == ids[1:]
    run("runs", "--db", str(db), "choose", ids[0])
    assert "chosen_at" in list(pavecast.show_run(ids[0], db).tables["settings"]["setting"])
    assert list(pavecast.runs(db).query("in_use")["run_id"]) == ids[:1]
    with pytest.raises(PavecastError, match="Choose a forecaster"):
        pavecast.choose_run(trial, db)
    with pytest.raises(PavecastError, match="no run with the id 'iri'"):
        pavecast.remove_runs([trial, "iri"], db)
    assert len(pavecast.runs(db)) == 3
    run("runs", "remove", trial, "--db", str(db))
    assert rows("select count(*) from results.prediction") == [(0,)]
    assert set(pavecast.runs(db)["run_id"]) == set(ids)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": ["aeg"]}, "no column 'aeg'. Choose from age"),
        ({"features": ["age", "wear"]}, "must be other columns"),
        ({"target": "site_id"}, "not a number"),
        ({"rows": "nowhere"}, "Cannot read"),
        ({"where": "age < 0"}, "Only 0 rows"),
        ({"learners": "forest"}, "no learner 'forest'"),
        ({"learners": ["linear", "linear"]}, "run twice"),
        ({"learners": LEARNERS["svr"].with_params(C=-1)}, "svr could not be fitted"),
        ({"validation": "site"}, "no validation 'site'"),
        ({"validation": "future"}, "needs a date"),
        ({"search": "genetic"}, "no search 'genetic'"),
        ({"intervals": "minmax", "levels": 90}, "between 0 and 1"),
        ({"rows": pd.DataFrame({"wear": range(30), "age": 1})}, "no section_id or site_id"),
        ({"rows": pd.DataFrame({"wear": range(30), "age": 1, "section_id": "x"})}, "30 rows have no site"),
    ],
)
def test_a_bad_request_is_explained_and_leaves_no_run(roads, tmp_path, options, message):
    with pytest.raises(PavecastError, match=message):
        pavecast.experiment(**{"rows": "my roads", "target": "wear", "features": ["age"]} | options)
    assert pavecast.runs().empty
    assert not list(tmp_path.glob("*.pending"))


EVENING = pd.Timestamp("2020-07-01 23:30", tz="America/Chicago")


@pytest.mark.parametrize(
    "given",
    [
        [2020, 2020],
        [2020.0, None],
        ["2020", "2020-07-01"],
        ["2020-07-01T23:30-05:00", "2020-07-01T00:30+09:00"],
        [EVENING, None],
        [EVENING, pd.Timestamp("2020-07-01 00:30", tz="Asia/Tokyo")],
        [date(2020, 7, 1), None],
        [date(2020, 7, 1), EVENING],
    ],
)
def test_a_bare_year_is_1_july_and_a_zoned_moment_is_its_own_day(given):
    rows = pd.DataFrame(
        {"site_id": "a", "x": 1, "y": 1, "survey_date": given * 10, "origin_date": given * 10}
    )
    expected = ["NaT" if one is None else "2020-07-01 00:00:00" for one in given] * 10
    for name in ("origin_date", "target_date"):
        assert list(map(str, usable(rows, "y", ["x"])[name])) == expected


def test_a_date_that_could_be_two_days_is_refused():
    rows = pd.DataFrame({"site_id": "a", "x": 1, "y": 1, "survey_date": ["10/05/1993"] * 20})
    with pytest.raises(PavecastError, match=r"must be dates.*10/05/1993"):
        usable(rows, "y", ["x"])


class LosesTheFilters(DecisionTreeRegressor):
    def fit(self, X, y):
        warnings.resetwarnings()
        warnings.warn("stopped short", ConvergenceWarning, stacklevel=1)
        warnings.warn("worth reading", UserWarning, stacklevel=1)
        return super().fit(X, y)


def test_fits_stay_quiet_when_threads_lose_the_warning_filters(db):
    rows = pd.DataFrame({"site_id": np.arange(40) // 4, "x": np.arange(40), "y": np.arange(40)})
    with warnings.catch_warnings(record=True) as shown:
        pavecast.experiment(rows, "y", ["x"], learners=[LosesTheFilters()], folds=2)
    assert {str(warning.message) for warning in shown} == {"worth reading"}
