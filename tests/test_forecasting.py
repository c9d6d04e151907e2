"""Training and forecasting, on the simulated network and on small agency networks."""

import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pavecast
from pavecast import PavecastError

SURVEY = "section_id, survey_date, measure, value"


def test_the_model_beats_last_value_on_the_same_unseen_sites(trained_db):
    scores = pavecast.sql(
        """select model, metric, value from results.metric
        where (target, validation, slice) = ('iri', 'sites', 'all')""",
        trained_db,
    ).set_index(["model", "metric"])["value"]
    assert scores["lightgbm", "rows"] == scores["last_value", "rows"]
    assert scores["lightgbm", "mae"] < scores["last_value", "mae"]
    assert 0.85 < scores["lightgbm", "coverage_90"] < 0.96

    stored = pavecast.sql(
        """select avg(abs(value - actual)) as mae, avg((actual between lower and upper)::int) as coverage,
            count(distinct site_id) as sites, count(distinct (site_id, fold)) as site_folds
        from results.prediction join results.prediction_interval using (run_id, target, model, validation, row_id)
        where (target, validation, level) = ('iri', 'sites', 0.9)""",
        trained_db,
    ).iloc[0]
    assert stored["mae"] == pytest.approx(scores["lightgbm", "mae"])
    assert stored["coverage"] == pytest.approx(scores["lightgbm", "coverage_90"])
    assert stored["sites"] == stored["site_folds"]


@pytest.mark.parametrize(("measure", "highest"), [("iri", 20), ("rutting", 150), ("cracking", 100)])
def test_curves_make_engineering_sense(trained_db, copy_of, measure, highest):
    rows = pavecast.forecast(measure, copy_of(trained_db), years=20)
    assert (rows.groupby("section_id").size() == 20).all()
    assert ((rows["lower"] >= 0) & (rows["lower"] <= rows["value"])).all()
    assert ((rows["value"] <= rows["upper"]) & (rows["upper"] <= highest)).all()
    steps = rows.groupby("section_id")[["lower", "value", "upper"]].diff()
    assert steps.min(axis=None) >= 0
    year = rows.groupby("section_id").cumcount() + 1
    trained = ~rows["from_prior"]
    assert rows["extrapolated"][year > 1].equals(((year > 10) | ~trained)[year > 1])
    # Asphalt's cracking stops at about half of the lane.
    assert (steps["value"][trained & (year > 10) & (rows["value"] < highest / 2)] > 0).all()


def test_a_date_gets_one_forecast_however_it_is_asked_for(trained_db, copy_of, tmp_path):
    copy_of(trained_db)
    columns = ["section_id", "date", "value", "lower", "upper"]
    yearly = pavecast.forecast("iri", years=3)[columns]
    some = yearly.iloc[::7].reset_index(drop=True)
    some[["section_id", "date"]].to_csv(tmp_path / "dates.csv", index=False)
    command = [sys.executable, "-m", "pavecast", "forecast", "iri", "--at", "dates.csv", "--out", "at.csv"]
    subprocess.run(command, check=True)
    pd.testing.assert_frame_equal(
        pd.read_csv("at.csv", parse_dates=["date"])[columns], some, check_dtype=False
    )
    assert len(pavecast.sql("from results.forecast where measure = 'iri'")) == len(yearly)
    asked = Path("dates.csv").read_bytes()
    assert subprocess.run([*command[:-1], "dates.csv"], capture_output=True).returncode == 1
    assert Path("dates.csv").read_bytes() == asked


def test_to_year_levels_and_units(trained_db, copy_of):
    copy_of(trained_db)
    rows = pavecast.forecast("iri", to_year=2030)
    assert set(rows.groupby("section_id")["date"].max().dt.year) == {2030}
    wide = pavecast.forecast("iri", to_year=2030, level=0.99, units="us")
    np.testing.assert_allclose(wide["value"], rows["value"] * 63.36)
    assert (wide["upper"] > rows["upper"] * 63.36).all()


def test_every_section_is_forecast_or_listed_with_its_reason(trained_db, copy_of):
    copy_of(trained_db)
    section = pavecast.sql("select min(section_id) from results.forecast where measure = 'iri'").iloc[0, 0]
    pavecast.sql(
        f"""insert into ltpp.construction_events_exp (state_code, shrp_id, construction_no, imp_date, imp_type)
        values ({int(section[:2])}, '{section[3:]}', 40, '2026-06-01', 98)""",
        write=True,
    )
    rows = pavecast.forecast("iri", years=1)
    skipped = pavecast.sql(f"from results.skipped where run_id = '{rows['run_id'][0]}'").set_index(
        "section_id"
    )["reason"]
    assert skipped[section] == "work of unknown kind since the survey"
    everything = pavecast.sql("select section_id from core.section")["section_id"]
    assert sorted([*rows["section_id"], *skipped.index]) == sorted(everything)


def test_dates_that_cannot_be_forecast_are_named(trained_db, copy_of):
    copy_of(trained_db)
    section = pavecast.sql("select min(section_id) from results.forecast where measure = 'iri'").iloc[0, 0]
    with pytest.raises(PavecastError, match="1 not in the warehouse") as refusal:
        pavecast.forecast(
            "iri",
            at=pd.DataFrame({"section_id": ["nowhere'", section], "date": ["2030-01-01", "1980-01-01"]}),
        )
    assert "not after the latest survey" in str(refusal.value)


def test_one_bare_survey_loaded_after_training_gets_a_wider_interval(trained_db, copy_of):
    copy_of(trained_db)
    known = pavecast.forecast("iri", years=1)
    pavecast.sql(
        f"""insert into agency.survey ({SURVEY})
        select 'bare ' || section_id, origin_date, 'iri', origin_value from results.forecast where measure = 'iri'""",
        write=True,
    )
    bare = pavecast.forecast("iri", years=1).query("section_id.str.startswith('bare')")
    assert len(bare) == len(known)
    assert (bare["upper"] - bare["lower"]).mean() > (known["upper"] - known["lower"]).mean()


def test_contributions_add_up_to_the_forecast(trained_db, copy_of):
    copy_of(trained_db)
    row = pavecast.sql(
        "from results.forecast where measure = 'iri' order by section_id, date limit 1 offset 3"
    ).iloc[0]
    drivers = pavecast.explain("iri", row["section_id"], years=4).set_index("feature")
    assert drivers["contribution"].sum() == pytest.approx(row["value"] - row["origin_value"], abs=1e-3)
    assert abs(drivers["contribution"]["other"]) < drivers["contribution"].abs().sum() / 2
    assert not drivers["label"].str.contains("_").any()


def network(insert, routes, surface=None):
    """PCI that falls by 3 a year, read with noise."""
    random = np.random.default_rng(0)
    insert(
        "agency.measure",
        "measure, minimum, maximum, falls_with_wear, good, poor",
        ("pci", 0, 100, True, 70, 40),
    )
    sections = [
        (f"{route}/{part}", f"route {route}", surface) for route in range(routes) for part in range(3)
    ]
    insert("agency.section", "section_id, site_id, surface", *sections)
    starts = random.uniform(50, 95, len(sections))
    readings = [
        (section, f"{2010 + year}-07-01", "pci", start - 3 * year + random.normal())
        for (section, *_), start in zip(sections, starts, strict=True)
        for year in range(5)
    ]
    insert("agency.survey", SURVEY, *readings)


def test_a_measure_that_falls_with_wear_on_concrete(insert):
    network(insert, routes=20, surface="concrete")
    with pytest.raises(PavecastError, match="on asphalt: 0 pairs"):
        pavecast.train("pci", surface="asphalt")
    pavecast.train("pci")
    rows = pavecast.forecast("pci", years=40)
    year = rows.groupby("section_id").cumcount() + 1
    assert (rows["value"] - rows["origin_value"])[year == 3].mean() == pytest.approx(-9, abs=1)
    assert rows["extrapolated"].equals(year > 4)
    assert rows.groupby("section_id")["value"].diff().max() <= 0
    assert rows["lower"].min() == 0
    assert ((rows["lower"] <= rows["value"]) & (rows["value"] <= rows["upper"])).all()
    life = pavecast.remaining_life().merge(rows[year == 1], on="section_id")
    assert np.median(life["years"] - (life["origin_value"] - 40) / 3) == pytest.approx(0, abs=2)


def test_the_same_seed_gives_the_same_result(insert, db, tmp_path):
    network(insert, routes=20)
    twin = shutil.copy(db, tmp_path / "twin.duckdb")
    found = []
    for file, seed in [(db, 3), (twin, 3), (twin, 4)]:
        pavecast.train("pci", file, seed=seed)
        found.append(pavecast.forecast("pci", file).drop(columns="run_id"))
    pd.testing.assert_frame_equal(found[0], found[1], check_exact=True)
    assert not found[1].equals(found[2])


def test_too_little_data_is_refused_and_leaves_no_run(insert, rows):
    network(insert, routes=6)
    with pytest.raises(PavecastError, match=r"Too little data to calibrate.*6 sites"):
        pavecast.train("pci")
    with pytest.raises(PavecastError, match="pavecast train pci"):
        pavecast.forecast("pci")
    assert rows("from results.run") == []


def test_a_large_network_is_sampled_among_the_sections_that_have_the_measure(insert, monkeypatch):
    network(insert, routes=20)
    others = [(f"other {n}", f"other route {n}") for n in range(600)]
    insert("agency.section", "section_id, site_id", *others)
    monkeypatch.setattr("modeling.forecasting.marts.MAX_SECTIONS", 60)
    assert pavecast.train("pci")["sites"][0] == 20


def test_crack_onset_gives_a_rising_probability_by_age(simulated_db, copy_of):
    copy_of(simulated_db)
    scores = pavecast.train("crack-onset").set_index("model")
    assert scores["concordance"]["no_covariates"] == 0.5
    rows = pavecast.forecast("crack-onset", years=30)
    by_age = rows.pivot(index="age_years", columns="section_id", values="probability")
    assert list(by_age.index) == list(range(1, 31))
    assert (by_age.diff().iloc[1:] > 0).all(axis=None)
    assert by_age.loc[1].mean() < 0.5 < by_age.loc[30].mean() < 1


def test_crack_onset_is_the_same_in_batches(simulated_db, copy_of, monkeypatch):
    def outcome():
        scores = pavecast.train("crack-onset").drop(columns="run_id")
        return scores, pavecast.forecast("crack-onset", years=3).drop(columns="run_id")

    copy_of(simulated_db)
    whole = outcome()
    monkeypatch.setattr("modeling.forecasting.marts.BATCH_SECTIONS", 70)
    for expected, found in zip(whole, outcome(), strict=True):
        pd.testing.assert_frame_equal(found, expected)
    query = "select count(*) from results.skipped group by run_id"
    left_out = len(pavecast.sql("from core.section")) - whole[1]["section_id"].nunique()
    assert pavecast.sql(query).iloc[:, 0].tolist() == [left_out] * 2


def test_the_demo_leaves_real_data_alone(insert, db):
    network(insert, routes=1)
    before = db.read_bytes()
    with pytest.raises(PavecastError, match="leaves it alone"):
        pavecast.demo(db)
    assert db.read_bytes() == before


def test_a_pickle_in_place_of_the_model_is_not_run(trained_db, copy_of, tmp_path):
    class Payload:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    with pavecast.connect(copy_of(trained_db), write=True) as con:
        con.execute("update results.model set content = ?", [pickle.dumps(Payload())])
    with pytest.raises(PavecastError, match="damaged"):
        pavecast.forecast("iri")
    assert not (tmp_path / "ran").exists()
