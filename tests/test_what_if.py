"""Forecasts, ratings, shares and remaining life if some work is done."""

from pathlib import Path

import pytest
from click.testing import CliRunner
from plan_networks import PAVE, SEAL, four_roads, network, work_of

import pavecast
from pavecast import PavecastError, cli

TREATMENTS = {"treatment": {"Pave": PAVE, "Seal": SEAL, "Paint": {"work_class": "off lane"}}}


@pytest.fixture(scope="module")
def shared_db(empty_db, tmp_path_factory):
    return network(empty_db, tmp_path_factory.mktemp("what_if") / "tiny.duckdb", four_roads())


@pytest.fixture(autouse=True)
def _own_copy(shared_db, copy_of):
    copy_of(shared_db)


def values(**options):
    return pavecast.ratings(**options).pivot(index="year", columns="section_id", values="value")


def test_work_changes_its_own_section_from_its_own_year():
    without = values()
    done = values(work=work_of(("c", 2023, "Pave"), ("b", 2022, "Seal")), treatments=TREATMENTS)
    assert done[["007", "=d"]].equals(without[["007", "=d"]])
    assert done["c"].loc[:2022].equals(without["c"].loc[:2022])
    assert done.loc[2023, "c"] == pytest.approx(0.9, abs=1e-3)
    assert done["c"].loc[2023:].is_monotonic_increasing and done.loc[2030, "c"] > 1
    assert done["b"].loc[2025:].tolist() == pytest.approx(without["b"].loc[2022:2027].tolist(), abs=1e-3)
    assert values().equals(without)


def test_a_life_extension_adds_its_years_and_work_that_does_nothing_adds_none():
    work = work_of(("b", 2021, "Seal"), ("007", 2021, "Paint"), ("=d", 2024, "Pave"), ("c", 2026, "Paint"))
    without, done = (
        pavecast.remaining_life(**options).set_index("section_id")["years"]
        for options in ({}, {"work": work, "treatments": TREATMENTS})
    )
    assert (done - without)[["b", "007", "c"]].tolist() == pytest.approx([3, 0, 0], abs=0.1)
    rated = pavecast.ratings(work=work, treatments=TREATMENTS, years=50).query(
        "section_id == '=d' and rating != 'Poor'"
    )
    assert without["=d"] == 0 and int(done["=d"]) == rated["year"].max() - 2020


def test_a_forecast_with_work_agrees_with_ratings_and_is_no_forecast_on_record():
    plain = pavecast.forecast("iri")
    options = {"work": work_of(("c", 2023, "Pave"), ("c", 2028, "Seal")), "treatments": TREATMENTS}
    done = pavecast.forecast("iri", **options)
    rated = pavecast.ratings(**options).query("year > 2020")
    ends = ["lower", "value", "upper"]
    assert done[ends].to_numpy() == pytest.approx(rated[ends].to_numpy(), abs=2e-4)
    assert done["with_work"].all() and done["after_work"].sum() == 8
    narrow = pavecast.forecast("iri", level=0.7, **options)
    assert ((done["lower"] < narrow["lower"]) & (narrow["upper"] < done["upper"])).all()
    assert set(pavecast.sql("from results.forecast")["run_id"]) == set(plain["run_id"])
    assert set(pavecast.sql("from results.verified_forecast")["run_id"]) == set(plain["run_id"])


def test_a_file_as_people_save_it_gives_the_same_shares():
    Path("work.csv").write_text(
        "Programme\n\nSection ID;Treatment;YEAR;Note\nC; overlay ;2022;x\n\n7;OVERLAY;2024;\n"
    )
    clean = pavecast.shares(
        work=work_of(("c", 2022, "overlay"), ("007", 2024, "overlay")), by="lanes", units="us"
    )
    result = CliRunner().invoke(
        cli.pavecast, ["shares", "--work", "work.csv", "--by", "lanes", "--units", "us", "--out", "s.parquet"]
    )
    assert result.exit_code == 0, result.output
    assert pavecast.sql("from 's.parquet'", files=True)["poor"].tolist() == pytest.approx(
        clean["poor"].tolist()
    )
    assert clean["poor"].sum() < pavecast.shares(by="lanes")["poor"].sum()


def test_work_before_the_latest_survey_changes_nothing_and_says_so(caplog):
    assert values(work=work_of(("c", 2020, "overlay"))).equals(values())
    assert "1 pieces of work change nothing" in caplog.text


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("z", 2022, "overlay")], "section z, which is not in the warehouse"),
        ([("c", 2022, "overlya")], "cannot have 'overlya'. Did you mean overlay"),
        ([("c", 2022, "overlay"), ("c", 2022, "skin")], "two treatments in 2022"),
        ([("c", 3, "overlay")], "Give calendar years"),
        ([("c", "soon", "overlay")], "soon"),
    ],
)
def test_mistakes_in_the_work_are_named(rows, message):
    with pytest.raises(PavecastError, match=message):
        pavecast.shares(work=work_of(*rows))
