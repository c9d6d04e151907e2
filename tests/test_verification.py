"""Stored forecasts against later surveys, on forecasts whose errors can be worked out by hand."""

import lzma
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import pavecast
from modeling.store import record
from pavecast import PavecastError
from pavecast.cli import pavecast as commands

SURVEY = "agency.survey", "section_id, survey_date, measure, value"
WORK = "agency.treatment", "section_id, treatment_date, work, work_class"
ORIGIN = pd.Timestamp("2020-07-01")


@pytest.fixture
def forecast(db, insert):
    """Store a forecast of sections that read 1.0 at ORIGIN: a rise of `rate` a year, give or take 0.1 a year."""
    surveyed = set()

    def store(sections, rate=0.2, years=(1, 2, 3), parent=None):
        if new := set(sections) - surveyed:
            insert(*SURVEY, *((name, ORIGIN, "iri", 1.0) for name in new))
            surveyed.update(new)
        rows = pd.DataFrame([(name, n) for name in sections for n in years], columns=["section_id", "n"])
        ahead = rows.pop("n")
        rows = rows.assign(row_id=rows.index, origin_date=ORIGIN, origin_value=1.0, value=1 + rate * ahead)
        rows["target_date"] = [ORIGIN + pd.DateOffset(years=n) for n in ahead]
        ends = rows[["row_id"]].assign(lower=rows["value"] - 0.1 * ahead, upper=rows["value"] + 0.1 * ahead)
        scope = {"target": "iri", "model": "line", "validation": "forecast"}
        with record(db, "forecast", "iri", target="iri", at_dates=False, parent_run_id=parent) as run:
            run.add("prediction", rows, **scope)
            run.add("prediction_interval", ends, method="conformal", level=0.9, **scope)
        return run.run_id

    return store


def test_a_survey_meets_the_forecast_for_its_own_day(forecast, insert):
    days = {"exact": "2022-07-01", "between": "2021-09-12", "early": "2021-05-01", "late": "2023-10-01",
            "too early": "2020-09-01", "too late": "2024-07-01", "older": "2019-07-01"}  # fmt: skip
    forecast(days)
    insert(*SURVEY, *((name, day, "iri", 1.3) for name, day in days.items()))
    found = pavecast.verify(rows=True).set_index("section_id")
    assert found["value"].dropna().to_dict() == pytest.approx(
        {"exact": 1.4, "between": 1.24, "early": 1.2, "late": 1.6}
    )
    assert found.loc["between", ["lower", "upper"]].tolist() == pytest.approx([1.12, 1.36])
    assert found["reason"].dropna().to_dict() == {
        "too early": "no forecast near that date",
        "too late": "no forecast near that date",
        "older": "not surveyed since",
    }


def test_dates_years_apart_are_not_joined(forecast, insert):
    forecast(["a"], years=(1, 5))
    insert(*SURVEY, ("a", "2023-07-01", "iri", 1.3), ("a", "2025-06-01", "iri", 1.5))
    assert pavecast.verify(rows=True)["value"].fillna(0).tolist() == [0, 2]


def test_each_run_is_scored_alone_beside_last_value_without_repaired_roads(forecast, insert):
    names = ["kept", "sealed", "paved", "unseen"]
    runs = [forecast(names), forecast(names[:1], rate=0.1)]
    readings = {"kept": (1.15, 1.7), "sealed": (1.25, 1.4), "paved": (1.2, 0.9)}
    for place, day in enumerate(["2021-07-01", "2022-07-01"]):
        insert(*SURVEY, *((name, day, "iri", values[place]) for name, values in readings.items()))
    insert(*WORK, ("paved", "2022-03-01", "Mill", "overlay"), ("sealed", "2021-03-01", "Seal", "sealing"))
    found = pavecast.verify("IRI")
    assert sorted(found["run_id"]) == sorted(runs)
    first = found.set_index("run_id").loc[runs[0]]
    expected = {"surveys": 5, "mae": 0.08, "last_value_mae": 0.34, "bias": -0.06, "last_value_bias": -0.34,
                "coverage": 0.8, "width": 0.28, "repaired": 1, "not_surveyed": 1}  # fmt: skip
    assert first[list(expected)].to_dict() == pytest.approx(expected)
    by_year = pavecast.verify(run=runs[1], by_year=True, units="us")
    assert by_year["years_ahead"].tolist() == [1, 2]
    assert by_year["mae"].tolist() == pytest.approx([0.05 * 63.36, 0.5 * 63.36])
    printed = CliRunner().invoke(commands, ["verify", "--format", "csv"])
    assert len(printed.stdout.splitlines()) == 3


def test_surveys_that_the_model_learned_from_are_no_test_even_once_it_is_removed(forecast, insert, db):
    with record(db, "train", "iri", target="iri") as training:
        pair = {"section_id": ["a"], "target_date": pd.Timestamp("2021-07-01"), "actual": 1.2}
        training.add("prediction", pd.DataFrame(pair), target="iri", validation="sites")
    forecast(["a"], parent=training.run_id)
    insert(*SURVEY, ("a", "2021-07-01", "iri", 1.2), ("a", "2022-07-01", "iri", 1.5))
    before = pavecast.verify()
    assert before[["surveys", "seen_in_training"]].values.tolist() == [[1, 1]]
    pavecast.remove_runs(training.run_id)
    pd.testing.assert_frame_equal(pavecast.verify(run=training.run_id), before)
    with pytest.raises(PavecastError, match="was removed"):
        pavecast.audit("iri")


def test_forecasts_of_a_released_version_count_and_outlive_their_training():
    released = Path(__file__).parent / "formats" / "0002.duckdb.xz"
    Path("pavecast.duckdb").write_bytes(lzma.decompress(released.read_bytes()))
    pavecast.sql(
        """insert into agency.survey (section_id, survey_date, measure, value)
        select section_id, date '2020-07-01', measure, value + 0.1 from agency.survey
        where measure = 'iri' and year(survey_date) = 2019""",
        write=True,
    )
    scores, newest = pavecast.verify(), pavecast.sql("from results.forecast order by all")
    assert scores["surveys"].tolist() == [30, 30]
    assert scores["last_value_mae"].tolist() == pytest.approx([0.1, 0.1])
    pavecast.remove_runs(pavecast.runs().query("kind == 'train'")["run_id"].tolist())
    pd.testing.assert_frame_equal(pavecast.verify(), scores)
    pd.testing.assert_frame_equal(pavecast.sql("from results.forecast order by all"), newest)
    pavecast.remove_runs(scores["run_id"][0])
    assert pavecast.verify()["run_id"].tolist() == [scores["run_id"][1]]


def test_with_nothing_to_score_it_says_what_to_do(forecast, caplog):
    with pytest.raises(PavecastError, match="Run `pavecast forecast iri` before"):
        pavecast.verify("iri")
    forecast(["a"])
    assert pavecast.verify()[["surveys", "not_surveyed"]].values.tolist() == [[0, 1]]
    assert "Load the next survey" in caplog.text
    for options, message in [
        ({"measure": "irl"}, "no measure 'irl'"),
        ({"run": "r0"}, "the id 'r0'"),
        ({"rows": True, "by_year": True}, "only one"),
    ]:
        with pytest.raises(PavecastError, match=message):
            pavecast.verify(**options)
