"""The four rules of the outlook, over seeded random orders of commands on a network of asphalt and concrete."""

import shutil
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest

import pavecast
from pavecast import PavecastError
from warehouse import definitions

ORDERS, STEPS = 6, 5
MAPPING = """
section_id = "id"
[section]
site_id = "route"
district = "district"
surface = "surface"
lanes = "lanes"
length_m = { column = "km", unit = "km" }
[survey]
survey_date = "year"
iri = { column = "iri", unit = "m/km" }
cracking = "cracking"
"""


def surveys(years, routes=range(30), roughening=0.0):
    """Even routes are asphalt, and odd ones continuously reinforced."""
    rows = []
    for route in routes:
        for part in range(3):
            random = np.random.default_rng([route, part])
            iri, rate, cracking = random.uniform(0.8, 2.6), random.uniform(0.02, 0.12), random.uniform(0, 12)
            fixed = {
                "id": f"R{route}/{part}", "route": f"R{route}", "district": "NSW"[route % 3], "lanes": 1 + part,
                "surface": ("asphalt", "continuous")[route % 2], "km": round(random.uniform(0.2, 2), 2),
            }  # fmt: skip
            for year in years:
                noise = np.random.default_rng([route, part, year]).normal(0, 1, 2)
                age = year - 2012
                wear = {
                    "iri": iri + rate * age + roughening + 0.03 * noise[0],
                    "cracking": cracking + abs(age) + abs(noise[1]),
                }
                rows.append(fixed | {"year": year} | {name: round(value, 2) for name, value in wear.items()})
    return pd.DataFrame(rows)


def load(db, rows, name):
    folder = Path(db).parent
    rows.to_csv(folder / f"{name}.csv", index=False)
    (folder / "mapping.toml").write_text(MAPPING)
    pavecast.load(folder / f"{name}.csv", mapping=folder / "mapping.toml", db=db)


def edit(db, statement):
    """As an analyst would, in a client that knows nothing of pavecast."""
    with duckdb.connect(db) as con:
        con.execute(statement)


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    db = tmp_path_factory.mktemp("outlook") / "roads.duckdb"
    load(db, pd.concat([surveys(range(2012, 2017)), surveys([2004], routes=[40])]), "first")
    pavecast.train("iri", db, name="earlier", seed=1)
    pavecast.train("iri", db, name="later")
    pavecast.train("cracking", db)
    pavecast.refresh(db)
    return db


def remove_later(db):
    runs = pavecast.runs(db).query("name == 'later'")
    pavecast.remove_runs(runs["run_id"].tolist() or pavecast.train("iri", db, name="later")["run_id"][0], db)


WORK = """insert into agency.treatment (section_id, treatment_date, work, work_class)
    select section_id, '{}', 'Mill', 'overlay' from agency.section where site_id = '{}'"""
ONE_DATE = pd.DataFrame({"section_id": ["R0/0"], "date": "2030-01-01"})
CHANGES = {
    "load a year": lambda db: load(db, surveys([2017], range(20), roughening=0.5), "next"),
    "load a route": lambda db: load(db, surveys([2015], [41]), "annex"),
    "edit readings": lambda db: edit(db, "update agency.survey set value = value * 1.2 where section_id < 'R2'"),
    "edit lanes": lambda db: edit(db, "update agency.section set lanes = lanes + 1 where district = 'N'"),
    "delete surveys": lambda db: edit(
        db, "delete from agency.survey where section_id like 'R1%' and year(survey_date) = 2016"
    ),
    "add a bare section": lambda db: edit(db, "insert into agency.section (section_id, length_m) values (uuid(), 500)"),
    "pave": lambda db: edit(db, WORK.format("2018-03-01", "R4")),
    "plan work": lambda db: edit(db, WORK.format("2090-01-01", "R6")),
    "train concrete": lambda db: pavecast.train("iri", db, surface="concrete", seed=2),
    "choose a run": lambda db: pavecast.choose_run("earlier", db),
    "remove a run": remove_later,
}  # fmt: skip
QUESTIONS = {
    "forecast far": lambda db: pavecast.forecast("iri", db, to_year=2019, level=0.7),
    "forecast briefly": lambda db: pavecast.forecast("cracking", db, years=1),
    "forecast with an old run": lambda db: pavecast.forecast("iri", db, run="earlier"),
    "forecast one date": lambda db: pavecast.forecast("iri", db, at=ONE_DATE),
    "explain": lambda db: pavecast.explain("iri", "R3/1", db, years=2, run="earlier"),
    "other limits": lambda db: pavecast.shares(db, base_year=2014, poor={"iri": 2.0}, where="district = 'S'"),
    "export": lambda db: pavecast.export("results.share", Path(db).with_suffix(".csv"), db),
}  # fmt: skip
COMMANDS = list(CHANGES | QUESTIONS)


@dataclass
class Moment:
    """What was to be seen after one command."""

    command: str
    in_a_client: pd.DataFrame | None
    answers: dict[str, pd.DataFrame]
    sections: pd.DataFrame
    readings: pd.DataFrame


def ask(db):
    views = {
        "share": "results.share order by measure, year",
        "left_out": "results.share_left_out order by all",
        "rating": "results.rating order by section_id, measure, year",
        "life": "results.remaining_life order by section_id",
        "no_life": "results.life_left_out order by section_id",
        "drivers": "results.driver semi join results.outlook_run using (run_id) order by all",
    }
    answers = {"by_district": pavecast.shares(db, by="district")}
    with pavecast.connect(db) as con:
        answers |= {name: con.sql(f"from {view}").df() for name, view in views.items()}
    return answers | {"drivers": answers["drivers"].drop(columns="run_id")}


def look(db, command):
    with duckdb.connect(db, read_only=True) as con:
        sections, readings = (con.sql(f"from agency.{name}").df() for name in ("section", "survey"))
        try:
            in_a_client = con.sql("from results.share order by measure, year").df()
        except duckdb.InvalidInputException as error:
            assert "pavecast refresh" in str(error)
            in_a_client = None
    sections["lane_km"] = sections["length_m"] * sections["lanes"].fillna(1) / 1000
    return Moment(command, in_a_client, ask(db), sections.set_index("section_id"), readings)


@pytest.fixture(scope="module")
def start(network):
    return look(network, "start")


@pytest.fixture(scope="module", params=range(ORDERS))
def order(request, network, start, tmp_path_factory):
    """A warehouse, and its moments. Between them the orders use every command."""
    random = np.random.default_rng(0)
    deck = [*random.permutation(COMMANDS), *random.permutation(COMMANDS)]
    db = Path(shutil.copy(network, tmp_path_factory.mktemp("order")))
    moments = [start]
    for command in deck[request.param * STEPS :][:STEPS]:
        (CHANGES | QUESTIONS)[command](db)
        moments.append(look(db, command))
    return db, moments


def assert_same(found, expected):
    for name in expected:
        pd.testing.assert_frame_equal(found[name], expected[name], obj=name)


def test_every_section_is_counted_or_left_out_with_a_reason(order):
    for moment in order[1]:
        found, sections = moment.answers, moment.sections
        shares, districts = found["share"], found["by_district"]
        np.testing.assert_allclose(shares["lane_km"] + shares["lane_km_left_out"], sections["lane_km"].sum())
        assert set(shares["sections"] + shares["sections_left_out"]) == {len(sections)}
        np.testing.assert_allclose(shares[["good", "fair", "poor"]].sum(axis=1), 1)

        whole = sections.groupby(sections["district"].fillna("none"))["lane_km"].sum()
        expected = whole[districts["district"].fillna("none")]
        np.testing.assert_allclose(districts["lane_km"] + districts["lane_km_left_out"], expected)
        assert len(districts) == len(whole) * len(shares)

        assert found["left_out"]["reason"].notna().all()
        listed = found["left_out"].groupby(["measure", "year"])["lane_km"].sum()
        np.testing.assert_allclose(listed, shares["lane_km_left_out"])
        assert sorted([*found["life"]["section_id"], *found["no_life"]["section_id"]]) == sorted(
            sections.index
        )


def test_what_was_measured_is_reported_as_measured(order):
    for moment in order[1]:
        iri = moment.readings.query("measure == 'iri'")
        base_year = iri["survey_date"].dt.year.max()
        read = iri[iri["survey_date"].dt.year == base_year].set_index("section_id")["value"].sort_index()
        rated = (
            moment.answers["rating"]
            .query(f"measure == 'iri' and year == {base_year}")
            .set_index("section_id")
        )
        measured = rated[rated["basis"] == "measured"]
        assert measured["value"].to_dict() == read.to_dict()
        is_poor = np.floor(read * 63.36 + 0.5) > 170
        assert measured["probability_poor"].to_dict() == is_poor.astype(float).to_dict()

        lane_km = moment.sections["lane_km"]
        share = moment.answers["share"].query("measure == 'iri'").iloc[0]
        counted = rated[rated["in_outlook"]]
        assert share["year"] == base_year
        assert share["lane_km_measured"] == pytest.approx(lane_km[read.index].sum())
        assert share["poor"] == pytest.approx(
            np.average(counted["probability_poor"], weights=lane_km[counted.index])
        )


def test_no_answer_is_older_than_the_records_or_the_models(order, tmp_path):
    db, moments = order
    for moment in moments:
        if moment.in_a_client is not None:
            pd.testing.assert_frame_equal(moment.in_a_client, moment.answers["share"])
    anew = shutil.copy(db, tmp_path)
    edit(anew, "delete from results.run where kind = 'outlook'")
    assert_same(ask(anew), moments[-1].answers)

    # An unusual level makes `forecast` work from the chosen models themselves.
    direct = pavecast.forecast("iri", anew, years=3, level=0.85)
    both = direct.assign(year=direct["date"].dt.year).merge(
        moments[-1].answers["rating"], on=["section_id", "measure", "year"]
    )
    assert len(both) == len(direct)
    np.testing.assert_allclose(both["value_x"], both["value_y"], atol=2e-4)


def test_a_question_changes_no_other_answer(order):
    moments = order[1]
    for before, after in pairwise(moments):
        if after.command in QUESTIONS:
            assert after.in_a_client is not None
            assert_same(after.answers, before.answers)


def test_training_one_surface_leaves_the_other_its_model(network, copy_of):
    def values(surface_type):
        return pavecast.ratings(measure="iri").query(f"surface_type == '{surface_type}'")["value"].tolist()

    copy_of(network)
    asphalt, concrete = values("asphalt"), values("continuous")
    pavecast.train("iri", surface="concrete", seed=5)
    assert values("asphalt") == asphalt
    assert values("continuous") != concrete
    assert pavecast.runs().query("target == 'iri'")["in_use"].tolist() == [True, True, False]


def test_a_paved_road_starts_again_and_planned_work_changes_nothing(network, copy_of):
    db = copy_of(network)
    before = pavecast.ratings(measure="iri", where="site_id in ('R4', 'R6')")
    for command in ("pave", "plan work"):
        CHANGES[command](db)
    after = pavecast.ratings(measure="iri", where="site_id in ('R4', 'R6')")
    paved = after["section_id"].str.startswith("R4") & (after["year"] >= 2018)
    pd.testing.assert_frame_equal(after[~paved], before[~paved])
    assert after.loc[paved, "after_work"].all()
    first = after[paved & (after["year"] == 2018)]
    assert first["value"].tolist() == pytest.approx([0.83] * 3, abs=0.1)
    # The start is a guess, so its interval is wider than that of a road that was surveyed.
    width = (after["upper"] / after["lower"])[after["year"] == 2019]
    assert width[paved].min() > width[~paved].max()
    forecast = pavecast.forecast("iri", years=1).query("after_work")
    assert set(zip(forecast["origin_value"], forecast["date"].astype(str), strict=True)) == {
        (0.83, "2019-03-01")
    }


def test_the_first_forecast_year_follows_on_from_the_measured_one(start):
    rise = (
        start.answers["rating"]
        .query("measure == 'iri' and in_outlook")
        .groupby("year")["value"]
        .mean()
        .diff()
    )
    assert rise[2017] == pytest.approx(rise[2018], rel=0.3)


def test_surveys_four_years_apart_spread_their_loss_over_those_years(db):
    load(db, surveys([2012, 2016, 2020], routes=range(0, 40, 2)), "sparse")
    pavecast.train("iri")
    rise = pavecast.ratings(measure="iri").groupby("year")["value"].mean().diff()
    assert rise.loc[2021:2023].tolist() == pytest.approx([0.07] * 3, abs=0.035)


def test_a_rare_surface_borrows_with_wider_intervals_or_starts_from_the_prior(db):
    load(db, surveys(range(2012, 2017), routes=[*range(0, 30, 2), 1]), "mostly asphalt")
    for measure in ("iri", "cracking"):
        pavecast.train(measure)
    rows = pavecast.ratings(measure="iri").query("year == 2017")
    width = (rows["upper"] - rows["lower"]).groupby(rows["surface_type"]).mean()
    assert width["continuous"] > 1.3 * width["asphalt"]
    # Cracking means something else on concrete, so asphalt cannot teach it.
    marked = pavecast.forecast("cracking", years=1).merge(rows[["section_id", "surface_type"]])
    assert marked["from_prior"].equals(marked["surface_type"] == "continuous")
    assert marked["from_prior"].sum() == 3


def test_commands_answer_while_a_client_holds_the_file(network, copy_of):
    db = copy_of(network)
    edit(db, "update agency.survey set value = 5 where measure = 'iri'")
    with pavecast.connect(db):
        assert pavecast.shares(measure="iri")["poor"][0] == 1
    with duckdb.connect(db) as con, pytest.raises(duckdb.Error, match="older than the records"):
        con.sql("from results.share").fetchall()


@pytest.mark.parametrize(
    "view", ["share", "rating", "condition", "remaining_life", "left_out", "explanation", "curve_year"]
)
def test_a_client_is_refused_after_an_edit(network, copy_of, view):
    db = copy_of(network)
    edit(db, "update agency.survey set value = value + 0.01 where section_id = 'R0/0'")
    with duckdb.connect(db) as con, pytest.raises(duckdb.Error, match="pavecast refresh"):
        con.sql(f"select count(*) from results.{view}").fetchall()


def test_sql_export_and_report_bring_the_outlook_up_to_date(network, copy_of):
    db = copy_of(network)
    pavecast.sql(
        "create view mine as select poor from results.share where (measure, year) = ('iri', 2016)", write=True
    )
    for poor, answer in [
        (1, lambda: pavecast.sql("from mine")["poor"][0]),
        (0, lambda: pd.read_csv(pavecast.export("mine", "mine.csv"))["poor"][0]),
        (
            1,
            lambda: {trace.name: trace.y[0] / 100 for trace in pavecast.figure("network/shares/iri").data}[
                "Poor"
            ],
        ),
    ]:
        edit(db, f"update agency.survey set value = {1 + 3 * poor} where measure = 'iri'")
        assert answer() == poor
    assert len(pavecast.sql("from results.run where kind = 'outlook'")) == len(
        pavecast.sql("from results.freshness")
    )


def test_a_stored_forecast_says_when_the_records_have_changed(network, copy_of):
    db = copy_of(network)
    pavecast.forecast("iri", years=1)
    assert not pavecast.sql("from results.forecast")["stale"].any()
    CHANGES["edit readings"](db)
    assert pavecast.sql("from results.forecast")["stale"].all()


def test_the_hash_covers_every_table_of_records(rows):
    tables = rows("""select lower(schema_name || '.' || table_name) from duckdb_tables()
        where schema_name in ('ltpp', 'agency')""")
    [definition] = [view for view in definitions.views() if view.name == "core.record_hash"]
    assert {name for (name,) in tables} <= set(definition.reads)


def test_a_question_in_the_wrong_unit_is_refused(network):
    for options in (
        {"poor": {"iri": 200}},
        {"poor": {"iri": 2.7}, "units": "us"},
        {"good": {"rutting": 0.2}},
    ):
        with pytest.raises(PavecastError, match="check --units"):
            pavecast.shares(network, **options)
