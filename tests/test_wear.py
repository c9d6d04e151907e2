"""Forecasts with no work, on small networks whose true wear is known."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import pavecast
from modeling.forecasting.baselines import Baselines
from modeling.forecasting.measures import Measure
from pavecast import PavecastError, cli


def record(db, readings, years, measure="iri", work=()):
    """Store readings[section, year], three sections to a site. `work` has (section, year) overlays after a survey."""
    sections, dates = np.arange(len(readings)), pd.to_datetime([f"{year}-06-01" for year in years])
    tables = {
        "section": pd.DataFrame({"section_id": sections, "site_id": sections // 3}),
        "survey": pd.DataFrame(readings, columns=dates)
        .rename_axis(index="section_id", columns="survey_date")
        .stack()
        .reset_index(name="value")
        .assign(measure=measure),
        "treatment": pd.DataFrame(
            [(section, f"{year}-09-01", "Overlay", "overlay") for section, year in work],
            columns=["section_id", "treatment_date", "work", "work_class"],
        ),
    }
    with pavecast.connect(db, write=True) as con:
        for name, rows in tables.items():
            con.register("given", rows)
            con.execute(f"insert into agency.{name} by name from given")


def by_year(forecast, column="value"):
    """[section, years ahead - 1], in the order of `record`."""
    ordered = forecast.sort_values(["section_id", "date"], key=lambda c: c.astype("int64"))
    return ordered[column].to_numpy().reshape(forecast["section_id"].nunique(), -1)


def steady(years, sections=60, noise=0.01):
    """IRI that rises by 0.05 m/km a year."""
    random = np.random.default_rng(0)
    true = random.uniform(0.8, 1.6, (sections, 1)) + 0.05 * (np.array(years) - years[0])
    return true + random.normal(0, noise, true.shape)


def test_roads_that_break_up_are_not_hidden_by_their_repair(db):
    random, sections, years = np.random.default_rng(0), 300, range(2000, 2013)
    iri, broken = random.uniform(0.8, 1.1, sections), np.zeros(sections, dtype=bool)

    def wear():
        broken[random.random(sections) < 0.12] = True
        iri[:] += np.where(broken, 0.15, 0.02)
        return iri + random.normal(0, 0.02, sections)

    readings, work = [], []
    for year in years:
        readings.append(wear())
        repaired = (readings[-1] > 1.6) & (random.random(sections) < 0.7) & (year < years[-1])
        iri[repaired], broken[repaired] = random.uniform(0.8, 1.1, repaired.sum()), False
        work += [(section, year) for section in np.flatnonzero(repaired)]
    record(db, np.transpose(readings), years, work=work)
    truth = [wear() for _ in range(10)][-1]

    pavecast.train("iri")
    forecast = pavecast.forecast("iri")
    lower, median, upper = (by_year(forecast, column)[:, -1] for column in ("lower", "value", "upper"))
    survivors = pavecast.sql(
        "select avg(target_value - origin_value) from mart.survey_pair where horizon_years > 9"
    )
    assert survivors.iloc[0, 0] < 0.6 * np.mean(truth - readings[-1])
    assert np.mean(median - readings[-1]) == pytest.approx(np.mean(truth - readings[-1]), rel=0.15)
    assert np.mean((lower <= truth) & (truth <= upper)) > 0.85


def test_surveys_four_years_apart_spread_their_loss_and_mark_the_years_between(db):
    years = [2004, 2008, 2012, 2016]
    readings = steady(years)
    record(db, readings, years)
    pavecast.train("iri")
    forecast = pavecast.forecast("iri", years=8)
    rise = (by_year(forecast) - readings[:, -1:]).mean(axis=0)
    np.testing.assert_allclose(rise, 0.05 * np.arange(1, 9), rtol=0.2)
    assert (by_year(forecast, "extrapolated") == (np.arange(1, 9) < 4)).all()
    marked = pavecast.ratings(measure="iri", years=8).query("extrapolated")
    assert set(marked["year"]) == {2017, 2018, 2019}


def test_a_change_of_equipment_in_the_last_year_is_not_repeated(db):
    years = list(range(2010, 2017))
    readings = steady(years)
    readings[:, -1] *= 1.2
    record(db, readings, years)
    scores = pavecast.train("iri")
    assert set(scores["model"]) == {"lightgbm", "last_value", "median_of_three", "family_curve"}
    assert (by_year(pavecast.forecast("iri", years=1)) / readings[:, -1:]).mean() < 1.08


@pytest.mark.parametrize("seed", [0, 1])
def test_three_noisy_surveys_with_changes_of_equipment_still_give_wear(db, seed):
    random, years = np.random.default_rng(seed), [2021, 2022, 2023]
    true = random.lognormal(0, 0.3, (300, 1)) * 1.03 ** np.arange(3)
    record(db, true * [1.04, 0.93, 1.04] * random.lognormal(0, 0.15, true.shape), years)
    pavecast.train("iri")
    forecast = by_year(pavecast.forecast("iri"))
    assert 0.012 < np.log(forecast[:, -1] / forecast[:, 0]).mean() / 9 < 0.055


def test_where_readings_are_mostly_noise_the_next_survey_is_forecast_no_worse_than_by_a_baseline(db, rows):
    years = list(range(2005, 2017))
    record(db, steady(years, noise=0.12), years)
    pavecast.train("iri")
    errors = dict(
        rows("""select model, value from results.metric
            where (validation, slice, metric) = ('sites', 'survey=next', 'mae')""")
    )
    assert errors.pop("lightgbm") < min(errors.values())


def test_the_baselines_are_what_their_names_say(db):
    record(db, [[1.0, 1.4, 1.2, 1.25, 1.5]], range(2010, 2015))
    origins = pavecast.sql("from mart.origin order by origin_date")
    measure = Measure("iri", 0, 20, False, "log", None, None)
    medians = Baselines(measure, [0, 0]).median_of_three(origins, np.ones(5))
    np.testing.assert_allclose(medians, [1.0, 1.4**0.5, 1.2, 1.25, 1.25], rtol=1e-4)
    doubling = Baselines(measure, [0, np.log(2) / 10]).family_curve(origins, np.full(5, 10))
    np.testing.assert_allclose(doubling, 2 * origins["origin_value"])


@pytest.mark.parametrize(("highest", "is_capped"), [(54, True), (90, False)])
def test_cracking_stops_where_the_wheel_paths_are_full_unless_the_agency_counts_more(db, highest, is_capped):
    years = list(range(2010, 2016))
    start = np.random.default_rng(0).uniform(0, highest - 10, (60, 1))
    record(db, np.minimum(start + 4 * np.arange(len(years)), highest), years, "cracking")
    pavecast.train("cracking")
    assert (pavecast.forecast("cracking", years=30)["upper"].max() < 54.1) == is_capped


def test_one_survey_gets_a_marked_forecast_from_the_prior(db):
    record(db, [[1.0], [1.5], [2.5]], [2020])
    assert pavecast.train("iri")["model"].tolist() == ["prior"]
    forecast = pavecast.forecast("iri")
    assert forecast["from_prior"].all()
    assert forecast["extrapolated"].all()
    assert (np.diff(by_year(forecast)) > 0).all()
    # LTPP's asphalt roughens by about a third in ten years.
    assert 1.2 < by_year(forecast)[0, -1] < 1.5
    shares = pavecast.shares(measure="iri").set_index("year")["poor"]
    assert shares[2020] == 0 < shares[2030]
    assert pavecast.remaining_life()["years"].min() < 5
    with pytest.raises(PavecastError, match="from a prior"):
        pavecast.explain("iri", "0")
    pavecast.report("report.html")


def test_two_surveys_move_the_prior_towards_the_networks_own_pace(db, empty_db, copy_of):
    def tenth_year(*growth):
        copy_of(empty_db)
        record(db, np.tile(1.5 * np.array(growth), (45, 1)), [2016, 2020][-len(growth) :])
        pavecast.train("iri")
        forecast = pavecast.forecast("iri")
        assert forecast["from_prior"].all()
        return by_year(forecast)[0, -1]

    assert tenth_year(1, 1) < tenth_year(1) < tenth_year(0.7, 1)


def test_a_users_family_curve_is_followed_from_each_reading(db, insert):
    insert("agency.measure", "measure, minimum, maximum, falls_with_wear", ("pci", 0, 100, True))
    record(db, [[100], [90], [60]], [2020], "pci")
    with pytest.raises(PavecastError, match="--curve"):
        pavecast.train("pci")
    curve = ["--curve", "0=100", "--curve", "10=80", "--curve", "20=40"]
    assert CliRunner().invoke(cli.pavecast, ["train", "pci", *curve]).exit_code == 0
    forecast = pavecast.forecast("pci")
    np.testing.assert_allclose(by_year(forecast)[:, [4, 9]], [[90, 80], [80, 60], [40, 20]], atol=0.05)
    assert (forecast["from_prior"] & (forecast["lower"] < forecast["value"] - 1)).all()


def test_a_curve_is_in_the_units_asked_for_and_a_wrong_one_is_refused(db):
    record(db, [[1.0]], [2020])
    in_inches = {0: 63.36, 10: 126.72}
    for curve, cause in [(in_inches, "range"), ({0: 2, 10: 1}, "must rise"), ({0: 1}, "two or more")]:
        with pytest.raises(PavecastError, match=cause):
            pavecast.train("iri", curve=curve)
    pavecast.train("iri", curve=in_inches, units="us")
    assert pavecast.forecast("iri")["value"].iloc[-1] == pytest.approx(2, abs=0.01)
