"""The cracking and roughness studies from start to finish, on small budgets."""

from dataclasses import replace

import pytest

import pavecast
from modeling.studies.cracking import recipe as cracking
from modeling.studies.roughness import recipe as roughness
from modeling.workbench.candidates import Candidate
from modeling.workbench.learners import LEARNERS
from modeling.workbench.tuning import Search
from pavecast import PavecastError


@pytest.fixture
def db(simulated_db, copy_of):
    return copy_of(simulated_db)


def small(entry):
    space = {name: span for name, span in entry.learner.space.items() if name != "n_estimators"}
    learner = (
        replace(entry.learner, space=space).with_params(n_estimators=12, learning_rate=0.1)
        if entry.name == "xgboost"
        else entry.learner.with_params(n_estimators=5)
    )
    return replace(
        entry, learner=learner, searches=[replace(one, trials=2, folds=2) for one in entry.searches]
    )


def test_cracking_fills_the_papers_tables(db, rows):
    models = [small(entry) for entry in cracking.ensembles() if entry.name != "random_forest"]
    found = pavecast.study("cracking", states="all", models=[*models, cracking.LINEAR], folds=2, units="us")
    assert found.simulated
    tables = pavecast.show_run("cracking").tables

    scores = tables["results.cracking_performance"].set_index(["target", "learner", "search", "slice"])
    best = scores.loc["wheel_path_cracking", "xgboost", "bayesian", "test"]
    [(mae,)] = rows(
        "select avg(abs(value - actual)) from results.prediction "
        "where target = 'wheel_path_cracking' and model = 'xgboost/bayesian' and validation = 'sites'"
    )
    assert (best["mae_sites"], best["r2_paper"]) == pytest.approx((mae, 0.791))
    printed = found.tables["results.cracking_performance"].set_index(["target", "model"])
    us = printed.loc["wheel_path_cracking", "xgboost/bayesian"]
    assert (us["mae_sites"], us["mae_paper"], us["unit"]) == pytest.approx((mae * 0.3048, 1.071, "ft/100ft2"))
    assert printed["mae_paper"]["crack_initiation_age", "xgboost/bayesian"] == pytest.approx(0.747)
    assert printed["r2_rows"]["wheel_path_cracking", "linear"] > 0
    query = (
        "select mse_paper, mse_rows / rmse_rows ** 2 from results.cracking_performance where r2_paper = 0.791"
    )
    assert pavecast.sql(query, units="us").iloc[0].tolist() == pytest.approx([3.862, 1])
    overfit = tables["results.cracking_overfit"].set_index(["target", "model"])
    assert overfit["gap_paper"]["wheel_path_cracking", "xgboost/bayesian"] == pytest.approx(0.983 - 0.791)
    assert (
        rows(
            "select count(*), bool_and(feature_value = actual) from results.scatter_point "
            "join results.prediction using (run_id, target, row_id) "
            "where feature = target and model = 'mean' and validation = 'sites' group by target"
        )
        == [(400, True)] * 2
    )
    assert best["r2_rows"] > 0.2
    assert scores[["r2_sites", "r2_rows"]].notna().all(axis=None)

    sizes = {
        "performance": 2 * 8 * 2,
        "search": 2 * 6,
        "importance": 2 * 2 * 5,
        "feature": 2 * 25,
        "material_gain": 12,
    }
    assert {name: len(tables[f"results.cracking_{name}"]) for name in sizes} == sizes
    periods = rows(
        "select count(distinct (section_id, construction_no)) from mart.cracking_survey "
        "where construction_no <= 3 and is_flexible"
    )
    assert [(tables["results.cracking_initiation"]["periods"].sum(),)] == periods
    assert tables["results.note"]["note"].str.contains("retrospective.*crack-onset").any()


def test_roughness_fills_the_papers_tables(db, rows):
    models = [
        Candidate("linear", LEARNERS["linear"], [Search("tpe", 3, 2)]),
        Candidate("knn", LEARNERS["knn"], [Search("tpe", 2, 2)]),
    ]
    pavecast.study("roughness", models=models, folds=2)
    tables = pavecast.show_run("roughness").tables
    assert rows(
        "select distinct count(*) from results.prediction group by model, validation, section_id"
    ) == [(1,)]

    scores = tables["results.roughness_performance"].set_index(["model", "metric"])
    [(change,)] = rows("select avg(abs(actual - origin_value)) from results.prediction")
    assert scores["sites"]["last_value", "mae"] == pytest.approx(change)
    assert scores["sites"]["best", "mae"] == scores["sites"]["linear", "mae"] < scores["sites"]["knn", "mae"]
    assert tables["results.roughness_shap"]["feature"][0] == "initial_iri"

    intervals = tables["results.roughness_interval"].set_index("interval_model")
    assert len(intervals) == 12 + 1
    assert (
        intervals["width_sites"]["naive/80"]
        < intervals["width_sites"]["jackknife/80"]
        < intervals["width_sites"]["minmax/80"]
    )
    assert intervals["folds_chosen_sites"].sum() == 2
    assert intervals["grade_sites"].drop("chosen").between(1 / 3, 1).all()
    assert tables["results.roughness_width"]["p_value"].between(0, 1).all()
    assert rows(
        "select avg(covered::integer) from results.tested_interval "
        "where method = 'minmax' and level = 0.8 and validation = 'sites'"
    ) == [(pytest.approx(intervals["coverage_sites"]["minmax/80"]),)]
    settings = tables["results.roughness_setting"].set_index(["model", "setting"])
    assert settings["paper"]["knn", "n_neighbors"] == "4"
    assert 2 <= int(settings["ours"]["knn", "n_neighbors"]) <= 30
    check_roughness_tables_in_us_units(tables, roughness.pairs())


def check_roughness_tables_in_us_units(metric, pairs):
    def in_us(name, key):
        return pavecast.sql(f"from results.roughness_{name}", units="us").set_index(key)

    inputs, fahrenheit = in_us("input", "feature"), pairs["temperature_c"] * 1.8 + 32
    found = inputs.loc["temperature_f", ["maximum", "mean", "std", "paper_mean", "paper_std", "unit"]]
    assert found.tolist() == pytest.approx([*fahrenheit.agg(["max", "mean", "std"]), 57.56, 11.016, "degF"])
    assert inputs["paper_mean"]["iri"] == pytest.approx(1.26 * 63.36)
    printed = pavecast.sql("from results.published_roughness_input", units="us").set_index("feature")
    assert printed.loc["temperature_f", ["mean", "unit"]].tolist() == pytest.approx([57.56, "degF"])
    printed = pavecast.sql("from results.published_roughness_score where model = 'linear'", units="us")
    assert printed["mae"].item() == pytest.approx(0.141 * 63.36)

    scores = in_us("performance", ["model", "metric"]).loc["linear"]
    assert scores["paper"][["r2", "mae", "mse"]].tolist() == pytest.approx(
        [0.885, 0.141 * 63.36, 0.03 * 63.36**2]
    )
    change = (pairs["iri"] - pairs["initial_iri"]) * 63.36
    assert in_us("performance", ["model", "metric"])["sites"]["last_value", "mse"] == pytest.approx(
        (change**2).mean()
    )

    ours = metric["results.roughness_width"].set_index(["feature", "validation"])["coefficient"]
    width = in_us("width", ["feature", "validation"])["coefficient"]
    assert width["initial_iri", "sites"] == pytest.approx(ours["initial_iri", "sites"])
    assert width["precipitation_in", "sites"] == pytest.approx(
        ours["precipitation_mm", "sites"] * 63.36 * 25.4
    )
    assert width["temperature_f", "sites"] == pytest.approx(ours["temperature_c", "sites"] * 63.36 / 1.8)


@pytest.mark.parametrize("name", ["cracking", "roughness"])
def test_a_study_of_an_empty_warehouse_says_what_is_missing(empty_db, copy_of, name):
    with pytest.raises(PavecastError, match="Only 0 rows"):
        pavecast.study(name, copy_of(empty_db))


def test_a_misspelt_state_is_refused(db):
    with pytest.raises(PavecastError, match="no state 'Texsa'"):
        pavecast.study("cracking", states=["Texsa"])


def test_real_rows_span_the_ranges_that_the_papers_give(real_db):
    surveys = cracking.surveys(real_db)
    assert surveys["age_years"].max() == pytest.approx(32, abs=0.5)
    assert surveys["subbase_thickness_mm"].max() / 25.4 == pytest.approx(37.8, abs=0.05)
    assert 15 < surveys["wheel_path_cracking"].max() * 0.3048 < 20
    pairs = roughness.pairs(real_db)
    assert pairs["section_id"].is_unique
    assert pairs["duration_days"].between(106, 2651).all()
    assert pairs["initial_iri"].mean() == pytest.approx(1.13, abs=0.15)


def test_the_rows_do_not_depend_on_the_number_of_threads(real_db):
    with pavecast.connect(real_db) as con:
        query = "set threads = {}; from mart.cracking_survey order by all"
        one, many = (con.execute(query.format(threads)).fetchall() for threads in (1, 4))
    assert one == many


def test_a_large_table_is_sampled_by_whole_sections(db, rows):
    pavecast.study(
        "cracking", states="all", models=[Candidate("linear", LEARNERS["linear"])], folds=2, max_rows=600
    )
    used = dict(
        rows(
            "select section_id, count(*) from results.prediction "
            "where target = 'wheel_path_cracking' and model = 'linear' and validation = 'sites' group by 1"
        )
    )
    whole = cracking.surveys(states=["all"]).dropna(subset="wheel_path_cracking").groupby("section_id").size()
    assert used == whole[list(used)].to_dict()
    assert 600 <= sum(used.values()) < min(600 + whole.max(), whole.sum())
