"""Plans, held against brute force, against the outlook's own SQL, and against their rules."""

import logging
import tomllib
from itertools import combinations, product
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner
from plan_networks import BASE_YEAR, PAVE, SEAL, four_roads, network, two_routes, work_of

import pavecast
from pavecast import PavecastError, cli

YEARS = [2021, 2022, 2023]
AFTER = 4
TINY = {
    "treatment": {"Pave": PAVE | {"min_gap_years": 2}, "Seal": SEAL | {"when": "true", "min_gap_years": 1}},
    "plan": {"years": len(YEARS), "years_after": AFTER, "max_treatments": 2},
}
LANE_KM = np.array([2, 0.7, 1.3, 1])


@pytest.fixture(scope="module")
def tiny_db(empty_db, tmp_path_factory):
    return network(empty_db, tmp_path_factory.mktemp("tiny") / "tiny.duckdb", four_roads())


@pytest.fixture(scope="module")
def routes_db(empty_db, tmp_path_factory):
    path = tmp_path_factory.mktemp("routes") / "routes.duckdb"
    return network(empty_db, path, two_routes(), work=[("s03", "2019-08-01")])


@pytest.fixture(scope="module")
def every_programme(tiny_db):
    """For each way to treat the four roads: its benefit, its spending by year, and its Poor share in the last year.

    Each sequence is valued by `ratings` with that work, which is SQL that the planner does not use.
    """
    steps = list(product(YEARS, TINY["treatment"]))
    pairs = [
        (first, second)
        for first, second in combinations(steps, 2)
        if second[0] - first[0] >= (1 if first[1] == second[1] == "Seal" else 2)
    ]
    ids, losses, poors, costs = four_roads()["section_id"], [], [], []
    for sequence in [(), *((step,) for step in steps), *pairs]:
        work = work_of(*((section, *step) for section in ids for step in sequence))
        rated = pavecast.ratings(tiny_db, work=work, treatments=TINY, years=len(YEARS) + AFTER)
        ahead = rated[rated["year"] > BASE_YEAR].eval("loss = 1 - probability_good + 2 * probability_poor")
        losses.append(LANE_KM * ahead.groupby("section_id")["loss"].sum()[ids].to_numpy())
        last = ahead[ahead["year"] == YEARS[-1]].set_index("section_id")["probability_poor"]
        poors.append(LANE_KM * last[ids].to_numpy() / LANE_KM.sum())
        prices = {year: TINY["treatment"][name]["cost"] for year, name in sequence}
        costs.append(np.outer(LANE_KM, [prices.get(year, 0) for year in YEARS]))
    choices = np.array(list(product(range(len(losses)), repeat=4)))
    return [
        np.array(table)[choices, range(4)].sum(axis=1)
        for table in (losses[0] - np.array(losses), costs, poors)
    ]


def scenarios(strategy="best"):
    return pavecast.sql(f"from results.scenario_outcome where strategy = '{strategy}' order by scenario")


def test_a_tiny_plan_equals_brute_force(tiny_db, copy_of, every_programme):
    copy_of(tiny_db)
    benefit, spending, _ = every_programme
    budgets = [130, 0, 40, 210, 1000]
    work = pavecast.plan(TINY, budget=budgets)
    most = [benefit[(spending <= budget + 1e-9).all(axis=1)].max() for budget in budgets]
    assert scenarios()["benefit"].tolist() == pytest.approx(most, abs=2e-3)
    assert scenarios()["gap"].max() < 1e-6
    assert work["benefit"].sum() == pytest.approx(most[0], abs=2e-3)
    assert (scenarios("worst first")["benefit"] <= scenarios()["benefit"] + 1e-6).all()
    assert scenarios("worst first")["benefit"].sum() < 0.99 * sum(most)


def test_money_carries_over_only_if_asked(tiny_db, copy_of, every_programme):
    copy_of(tiny_db)
    benefit, spending, _ = every_programme
    work = pavecast.plan(TINY | {"plan": TINY["plan"] | {"carry_over": True}}, budget=60)
    assert work["cost"].max() > 60
    fits = (spending.cumsum(axis=1) <= 60 * np.arange(1, 4) + 1e-9).all(axis=1)
    assert work["benefit"].sum() == pytest.approx(benefit[fits].max(), abs=2e-3)


def test_a_target_gets_the_least_level_budget_that_meets_it(tiny_db, copy_of, every_programme):
    copy_of(tiny_db)
    _, spending, poor = every_programme
    pavecast.plan(TINY, target="poor<=15%")
    [found] = scenarios().itertuples()
    assert found.budget == np.ceil(spending[poor <= 0.15].max(axis=1).min() - 1e-9)
    assert found.poor <= 0.15


def test_a_target_held_with_confidence_costs_more(routes_db, copy_of):
    copy_of(routes_db)
    treatments = {
        "treatment": {"Pave": PAVE},
        "plan": {"years": 3, "min_project_length": {"value": 0, "unit": "m"}},
    }
    pavecast.plan(treatments, target="poor<=15% from 2022", name="expected")
    expected = pavecast.sql("from results.plan_year where year >= 2022")
    pavecast.plan(treatments, target="poor<=15% from 2022", confidence=0.95, name="sure")
    sure = pavecast.sql("from results.plan_year where year >= 2022")
    assert expected["poor"].max() <= 0.15 < expected["poor_upper"].max()
    # The upper end of a 90% range holds with 95% confidence.
    assert 0.1 < sure["poor_upper"].max() <= 0.1501
    compared = pavecast.compare_runs(["expected", "sure"]).tables["results.scenario_outcome"]
    assert compared.query("scenario == 1")["budget"].diff().iloc[-1] > 0


def test_an_impossible_target_is_refused_with_the_nearest_possible(tiny_db, copy_of):
    copy_of(tiny_db)
    treatments = TINY | {"forbidden": [{"where": "section_id = '=d'"}]}
    with pytest.raises(
        PavecastError, match=r"at any budget, that gives Poor at most 5% in 2023.*possible is 19\.\d%"
    ) as error:
        pavecast.plan(treatments, target="poor<=5%")
    assert pavecast.sql("from results.scenario").empty
    nearest = str(error.value).split()[-1].rstrip(".")
    assert len(pavecast.plan(treatments, target=f"poor<={nearest}"))


def test_commitments_are_paid_first_or_refused_with_what_they_need(tiny_db, copy_of):
    copy_of(tiny_db)
    committed = work_of(("7", 2022, "pave"))
    with pytest.raises(PavecastError, match=r"costs 200 in 2022, and the budget has 150.* is 200 a year"):
        pavecast.plan(TINY, budget=150, committed=committed)
    work = pavecast.plan(TINY, budget=200, committed=committed)
    assert work.query("year == 2022")[["section_id", "treatment", "committed"]].values.tolist() == [
        ["007", "Pave", True]
    ]


def test_traffic_moves_the_work_to_the_busy_road(tiny_db, copy_of):
    copy_of(tiny_db)
    one_year = {"treatment": {"Pave": PAVE | {"per": "section"}}, "plan": {"years": 1}}
    assert pavecast.plan(one_year, budget=100)["section_id"].tolist() != ["=d"]
    assert pavecast.plan(one_year, budget=100, weight="traffic")["section_id"].tolist() == ["=d"]


def test_discounting_weights_each_years_gain(tiny_db, copy_of):
    copy_of(tiny_db)
    treatments = {"treatment": {"Pave": PAVE}, "plan": {"years": 1, "years_after": 3, "discount": 0.25}}
    work = pavecast.plan(treatments, budget=100)
    without, done = (pavecast.ratings(years=4, work=given) for given in (None, work))
    saved = without.eval("2 * probability_poor - probability_good") - done.eval(
        "2 * probability_poor - probability_good"
    )
    assert work["lane_km"].tolist() == [1]
    assert work["benefit"].sum() == pytest.approx((saved / 1.25 ** (done["year"] - 2021)).sum(), abs=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_no_budget_or_rule_is_broken(routes_db, copy_of, seed):
    copy_of(routes_db)
    random, years = np.random.default_rng(seed), list(range(2022, 2028))
    gaps = {"Pave": int(random.integers(3, 6)), "Seal": int(random.integers(2, 4)), "Grind": 3}
    budget = dict(zip(years, random.uniform(250, 600, 6).tolist(), strict=True))
    least, inflation, carry_over = int(random.choice([400, 600, 1000])), 0.04 * seed, seed % 2 == 1
    north, skins, trigger = random.uniform(130, 250), random.uniform(20, 60), random.uniform(90, 110)
    treatments = {
        "units": "us",
        "treatment": {
            "Pave": PAVE | {"reset": {"iri": 55}, "when": f"iri > {trigger}", "min_gap_years": gaps["Pave"]},
            "Seal": SEAL | {"min_gap_years": gaps["Seal"]},
            "Grind": {"work_class": "skin", "cost": 0.004, "per": "m2", "reset": {"iri": 70}, "min_gap_years": 3},
        },
        "plan": {
            "start_year": 2022, "years": 6, "inflation": inflation, "carry_over": carry_over, "max_treatments": 2,
            "min_project_length": {"value": least / 1000, "unit": "km"},
        },
        "limit": [{"where": "district = 'north'", "budget": north}, {"treatments": "skin", "budget": skins}],
        "committed": {"where": "route = 'A' and begin_ft > 16000", "year": 2025, "treatment": "Pave"},
        "forbidden": {"where": "route = 'B' and year = 2023", "treatments": ["Pave"]},
    }  # fmt: skip
    budget[2025] += 300
    pavecast.plan(treatments, budget=budget)

    everything = pavecast.sql("from results.scenario_work").merge(
        two_routes()[["section_id", "district", "surface"]]
    )
    assert set(everything["treatment"]) >= {"Pave", "Seal"} and set(everything["scenario"]) == {1, 2}
    for _, work in everything.groupby("scenario"):
        price = work["treatment"].map({"Pave": 100 * 0.4, "Seal": 15 * 0.4, "Grind": 0.004 * 1400})
        assert work["cost"].tolist() == pytest.approx(price * (1 + inflation) ** (work["year"] - 2022))
        for rows, money in [
            (work, pd.Series(budget)),
            (work.query("district == 'north'"), north),
            (work.query("treatment != 'Pave'"), skins),
        ]:
            left = money - rows.groupby("year")["cost"].sum().reindex(years, fill_value=0)
            assert (left.cumsum() if carry_over else left).min() > -1e-9

        done = work.query("committed")[["section_id", "year", "treatment"]].sort_values("section_id")
        assert done.values.tolist() == [[f"s{number}", 2025, "Pave"] for number in range(25, 30)]
        chosen = work.query("not committed")
        paved, sealed = chosen.query("treatment == 'Pave'"), chosen.query("treatment == 'Seal'")
        assert (paved["value_without"] * 63.36 > trigger - 0.01).all()
        assert paved.query("route == 'B' and year == 2023").empty
        assert "Poor" not in set(sealed["rating_without"]) and "s20" not in set(work["section_id"])
        assert set(chosen.query("treatment == 'Grind'")["surface"]) <= {"jointed"}
        assert chosen.groupby("section_id").size().max() <= 2
        assert (
            chosen.query("section_id == 's03'").eval("year - 2019")
            >= chosen["treatment"].map(gaps)[chosen["section_id"] == "s03"]
        ).all()

        ordered = work.sort_values(["section_id", "year"]).assign(gap=work["treatment"].map(gaps))
        earlier = ordered.groupby("section_id")[["year", "gap"]].shift()
        assert not (ordered["year"] - earlier["year"] < np.maximum(ordered["gap"], earlier["gap"])).any()
        overlaid = (
            ordered.assign(paved=ordered["treatment"] == "Pave").groupby("section_id")["paved"].cummax()
        )
        assert "Grind" not in set(ordered["treatment"][overlaid])
        assert (overlaid | (ordered["surface"] == "asphalt"))[ordered["treatment"] == "Seal"].all()

        projects = work.groupby("project").agg(
            begin=("begin_m", "min"), end=("end_m", "max"), pieces=("year", "size")
        )
        assert (projects["end"] - projects["begin"] == 200 * projects["pieces"]).all()
        # Between the piece with no survey and the committed work lie only 800 m.
        assert (200 * projects["pieces"]).min() >= least


def test_the_workbook_is_a_work_file_that_gives_the_plans_own_shares(routes_db, copy_of):
    copy_of(routes_db)
    Path("treatments.toml").write_text(
        CliRunner().invoke(cli.pavecast, ["treatments", "--units", "us"]).stdout
    )
    command = "plan treatments.toml --budget 4e5,1e5 --years 5 --out plan.xlsx --units us"
    result = CliRunner().invoke(cli.pavecast, command.split(), catch_exceptions=False)
    assert "worst first" in result.stdout

    work, years = pavecast.sql("from results.plan"), pavecast.sql("from results.plan_year order by year")
    shares = pavecast.shares(work="plan.xlsx", years=5)
    columns = ["year", "good", "fair", "poor", "poor_lower", "poor_upper"]
    assert years[columns].to_numpy() == pytest.approx(shares[columns].to_numpy(), abs=1e-6)
    assert years["poor_with_no_work"].tolist() == pytest.approx(pavecast.shares(years=5)["poor"].tolist())
    assert years["poor"].iloc[-1] < years["poor_with_no_work"].iloc[-1] - 0.05
    assert years["cost"].sum() == pytest.approx(work["cost"].sum())
    rated = work.merge(pavecast.ratings(work=work), on=["section_id", "year"])
    assert rated["value_with"].tolist() == pytest.approx(rated["value"].tolist(), abs=2e-4)
    assert rated["poor_with"].tolist() == pytest.approx(rated["probability_poor"].tolist(), abs=2e-4)
    assert rated["rating_with"].tolist() == rated["rating"].tolist()

    book = openpyxl.load_workbook("plan.xlsx")
    summary = {row[0]: row[1] for row in book["Summary"].values}
    assert summary["Spent, 2021 to 2025"] == pytest.approx(work["cost"].sum())
    assert summary["Poor in 2025"] == pytest.approx(years["poor"].iloc[-1])
    assert summary["Benefit, lane-mi-years"] == pytest.approx(work["benefit"].sum() / 1.609344)
    assert book["Summary"]["B8"].number_format == "0.0%"
    projects = pd.read_excel("plan.xlsx", "Projects")
    assert projects["cost"].sum() == pytest.approx(work["cost"].sum())
    assert (projects["end_mi"] - projects["begin_mi"]).min() > 0.99
    assert len(book["Summary"]._charts) == 4


def test_a_plan_says_why_and_when_it_is_stale(tiny_db, copy_of, caplog):
    path = copy_of(tiny_db)
    treatments = {
        "treatment": {"Pave": PAVE, "Seal": SEAL, "Never": PAVE | {"when": "iri > 120"}},
        "plan": {"years": 1},
    }
    with caplog.at_level(logging.INFO, "pavecast"):
        work = pavecast.plan(treatments, budget=100, out="plan.xlsx")
    assert "Never is allowed nowhere" in caplog.text and "Effect of Pave: own reset" in caplog.text
    assert work[["section_id", "treatment", "effect_source"]].values.tolist() == [["=d", "Pave", "own reset"]]
    assert openpyxl.load_workbook("plan.xlsx")["Work"]["A2"].data_type == "s"

    treated, untreated = (pavecast.explain("plan", section).set_index("treatment") for section in ("=d", "c"))
    assert treated["chosen"].tolist() == [True, False, False] and not untreated["chosen"].any()
    assert treated.loc["Pave", "benefit"] == pytest.approx(work["benefit"].sum(), rel=1e-4)
    assert "not failed" in treated.loc["Seal", "reason"]
    assert untreated.loc["Pave", ["sequence", "cost"]].tolist() == ["2021 Pave", 130]

    assert not work["stale"].any()
    pavecast.sql("update agency.survey set value = 1", path, write=True)
    assert pavecast.sql("from results.plan")["stale"].all()


def test_the_draft_uses_the_names_on_record(insert):
    insert("agency.section", "section_id, length_m, lanes, surface", ("a", 100, 2, "asphalt"))
    named = [("a", f"{year}-05-01", 'Mill & "fill"', "overlay", 76) for year in (2001, 2011)]
    insert("agency.treatment", "section_id, treatment_date, work, work_class, thickness_mm", *named)
    drafted = tomllib.loads(pavecast.treatments(units="us"))["treatment"]
    assert list(drafted) == ["Crack seal", "Chip seal", "Thin overlay", 'Mill & "fill"', "Reconstruction"]
    assert drafted['Mill & "fill"']["thickness"] == {"value": 3, "unit": "in"}
    metric = tomllib.loads(pavecast.treatments())["treatment"]["Chip seal"]
    assert (metric["cost"], metric["per"]) == (31_900, "lane-km")


def test_the_federal_rule_is_planned_for_as_ratings_give_it(trained_db, copy_of):
    copy_of(trained_db)
    treatments = tomllib.loads(pavecast.treatments())
    treatments["plan"] |= {"years": 2, "years_after": 3}
    work = pavecast.plan(treatments, budget=2e5)
    assert scenarios()["measure"].tolist() == ["overall"]

    def loss(shares):
        return shares.eval("lane_km * (1 - good + 2 * poor)")[1:].sum()

    without, done = (pavecast.shares(measure="overall", years=5, work=given) for given in (None, work))
    assert work["benefit"].sum() == pytest.approx(loss(without) - loss(done), rel=1e-3)
    assert work["benefit"].sum() > 1


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"cots": 1}, {}, r'\[treatment."Pave"\] cannot have .cots.. Did you mean cost'),
        ({"cost": -1}, {}, "cost cannot be -1"),
        ({"per": "mile"}, {}, "per cannot have 'mile'"),
        ({"cost": None}, {}, "Pave needs a cost"),
        ({"reset": {"iri": 60}}, {}, "60 m/km, is no reading that a road could have"),
        ({"when": "rutting > 5"}, {}, "Cannot use the `when` of Pave.*rutting"),
        ({"when": "iri > avg(iri) over ()"}, {}, "Cannot use the `when` of Pave"),
        ({"when": "iri"}, {}, "must be true or false"),
        ({}, {"budget": None}, "Give a yearly budget"),
        ({}, {"budget": float("nan")}, "must be a sum of money"),
        ({}, {"budget": {2021: 5}}, "has no sum for 2022"),
        ({}, {"target": "poor<=5%"}, "not both"),
        ({}, {"budget": None, "target": "poor<=5"}, "Cannot read the target"),
        ({}, {"start_year": 2020}, "starts in 2021 or later"),
        ({}, {"measure": "rutting"}, "cannot aim at rutting"),
        ({}, {"committed": work_of(("b", 2040, "Pave"))}, "committed for 2040"),
    ],
)
def test_mistakes_are_named(tiny_db, change, options, message):
    with pytest.raises(PavecastError, match=message):
        pavecast.plan({"treatment": {"Pave": PAVE | change}}, tiny_db, **{"budget": 100} | options)
