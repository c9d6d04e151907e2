"""The report in a real browser, and its figures from Python."""

import re
import shutil
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from plotly.graph_objects import Figure
from plotly.io.json import from_json_plotly

import pavecast
from modeling.evaluation.models import Stored
from modeling.report import listing, places
from modeling.store import record
from modeling.workbench.candidates import Candidate
from modeling.workbench.learners import LEARNERS
from modeling.workbench.tuning import Search
from pavecast import PavecastError

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic",
         "--no-first-run"]  # fmt: skip
HOSTILE = "</script><script>document.title='run'</script><b>&amp;"
SURVEY = "agency.survey", "section_id, survey_date, measure, value"
DRAWN = "charts => charts.map(chart => [chart.dataset.name, chart.querySelectorAll('.main-svg').length > 0])"


@pytest.fixture(scope="module")
def opened():
    """opened(path) is the page. Leaving it fails on any console error or request for another address."""
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")

    @contextmanager
    def open_page(path, width=1200):
        page, faults = browser.new_page(viewport={"width": width, "height": 900}, offline=True), []
        page.on("console", lambda line: line.type in ("error", "warning") and faults.append(line.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: request.url != path.as_uri() and faults.append(request.url))
        page.goto(path.as_uri())
        yield page
        page.close()
        assert faults == []

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        yield open_page


@pytest.fixture(scope="module")
def studied_db(trained_db, tmp_path_factory):
    db = shutil.copy(trained_db, tmp_path_factory.mktemp("studied"))
    booster = replace(LEARNERS["lightgbm"], params={"n_estimators": 10})
    booster = replace(booster, space={name: booster.space[name] for name in ["learning_rate"]})
    quick = {"models": [Candidate("lightgbm", booster, [Search("random", 2, 2)])], "folds": 2}
    pavecast.study("cracking", db, states="all", **quick)
    pavecast.study("roughness", db, levels=[0.8], **quick)
    pavecast.study("deflection", db, max_rows=60)
    pavecast.study("imbalance", db, max_rows=600)
    return db


@pytest.fixture(scope="module")
def written(studied_db):
    return pavecast.report(Path(studied_db).with_suffix(".html"), studied_db, units="us")


@pytest.fixture
def agency(insert):
    """A network with no coordinates, rated by its own measure, which falls with wear."""
    insert(
        "agency.measure",
        "measure, minimum, maximum, falls_with_wear, good, poor",
        ("pci", 0, 100, True, 70, 40),
    )
    readings = {"north": 90, "south": 70, "east": 40, HOSTILE: 39}
    insert("agency.section", "section_id, site_id", *((name, name) for name in readings))
    insert("agency.treatment", "section_id, treatment_date, work", (HOSTILE, "2019-01-01", HOSTILE))
    for year, wear in ((2018, 0), (2020, 5)):
        insert(*SURVEY, *((name, f"{year}-07-01", "pci", pci + 5 - wear) for name, pci in readings.items()))


def listed(page, column=1):
    return page.locator(f"#roster td:nth-child({column})").all_inner_texts()


def test_every_part_prints_with_every_chart_in_us_units(opened, written):
    with opened(written) as page:
        page.pdf()
        parts = page.locator("section").evaluate_all("parts => parts.map(part => part.id)")
        assert parts == [
            "network",
            "section",
            "trust",
            "cracking",
            "roughness",
            "deflection",
            "imbalance",
            "data",
        ]
        assert page.locator("h2 .simulated").count() == len(parts)
        drawn = dict(page.locator(".chart").evaluate_all(DRAWN))
        assert all(drawn.values())
        assert {name.split("/")[-1] for name in drawn} >= {
            "map", "overall", "drivers", "layers", "error", "coverage", "correlation", "information", "predicted",
            "densities", "errors", "impurity", "shap-summary", "tuning", "width", "grade", "grid-sites",
            "grid-published", "size", "curves-treatment", "surveys",
        }  # fmt: skip
        axes = page.locator(".xtitle, .ytitle").all_text_contents()
        assert {axis for axis in axes if "(" not in axis} == {"Year", "Scenario", "R² on held-out rows"}
        assert "IRI (in/mi)" in axes
        assert not re.findall(r"\b(?:mm|km|micron|m/100|nan)\b", page.locator("main").inner_text())


def test_picking_a_section_changes_the_chart(opened, written, studied_db):
    with opened(written) as page:
        chart = page.locator("[data-name='section/iri']")
        for name in (listed(page)[3], listed(page)[0]):
            page.get_by_role("button", name=name).click()
            expect(page.locator("#section h3")).to_have_text(name)
            expect(chart.locator(".main-svg").first).to_be_attached()
            query = f"from core.survey where section_id = '{name}' and measure = 'iri' order by survey_date"
            shown = chart.evaluate("chart => chart.data.find(trace => trace.name === 'Surveys').y")
            assert shown == pytest.approx(list(pavecast.sql(query, studied_db).value * 63.36), abs=0.001)


def test_the_list_leads_with_the_shortest_lives_and_sorts_and_searches(opened, written, studied_db):
    lives = pavecast.sql("from results.remaining_life", studied_db).set_index("section_id").years
    last = pavecast.sql("select max(section_id) as id from core.survey", studied_db).id[0]
    with opened(written) as page:
        assert lives[listed(page)].tolist() == lives.nsmallest(len(listed(page))).tolist()
        for _ in range(2):
            page.get_by_role("button", name="IRI (in/mi)").click()
        roughest = [float(value) for value in listed(page, 8)]
        assert roughest == sorted(roughest, reverse=True)
        page.get_by_role("button", name="Next").click()
        assert float(listed(page, 8)[0]) <= roughest[-1]
        page.get_by_role("searchbox").fill(last)
        assert listed(page) == [last]


def test_a_narrow_window_needs_no_sideways_scrolling(opened, written):
    with opened(written, width=360) as page:
        chart = page.locator("[data-name='network/map'] .main-svg").first
        assert 300 < chart.bounding_box()["width"] <= 360
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_an_agency_without_forecasts_or_coordinates_keeps_its_text_as_text(opened, agency):
    with opened(pavecast.report()) as page:
        assert page.locator("h2").all_inner_texts() == ["The network", "One section", "The data"]
        assert page.locator("#network dd").all_inner_texts() == ["25%", "50%", "25%"]
        assert listed(page) == [HOSTILE, "east", "south", "north"]
        expect(page.locator("[data-name='network/sites'] .ytick", has_text="script")).to_have_text(HOSTILE)
        for name in ("north", HOSTILE):
            page.get_by_role("button", name=name).click()
            expect(page.locator("#section h3")).to_have_text(name)
        assert page.locator(".timeline td").last.inner_text() == HOSTILE
        assert page.title() == "Pavement condition report"


def test_a_large_network_is_summarised(trained_db, monkeypatch):
    monkeypatch.setattr(places, "MAX_POINTS", 100)
    monkeypatch.setattr(listing, "LISTED", 100)
    assert pavecast.figure("network/map", trained_db).data[-1].type == "heatmap"
    assert "The first 100 of 240." in pavecast.report(db=trained_db).read_text("utf-8")


def test_a_figure_alone_shows_what_the_warehouse_holds(trained_db):
    shares = pavecast.sql("from results.share where measure = 'iri' order by year", trained_db)
    figure = pavecast.figure("network/shares/iri", trained_db)
    assert "simulated" in figure.layout.title.text
    assert {trace.name: trace.y for trace in figure.data}["Poor"] == pytest.approx(list(100 * shares.poor))
    band = next(trace for trace in figure.data if trace.name == "Poor, 90% range")
    assert band.y == pytest.approx([*100 * shares.poor_lower, *100 * shares.poor_upper[::-1]])

    forecast = pavecast.sql(
        "from results.forecast where measure = 'rutting' order by all limit 10", trained_db
    )
    figure = pavecast.figure("section/rutting", trained_db, section_id=forecast.section_id[0], units="us")
    band = next(trace for trace in figure.data if trace.name == "90% interval")
    assert band.y[1:11] == pytest.approx(list(forecast.upper / 25.4), abs=0.001)
    assert [zone.y0 for zone in figure.layout.shapes] == pytest.approx([0.195, 0.405])


def test_every_chart_is_a_valid_plotly_figure(written):

    charts = re.findall(r'<script type="application/json">(\{"data".*?)</script>', written.read_text("utf-8"))
    assert len(charts) > 50
    assert all(Figure(from_json_plotly(chart)).data for chart in charts)


def test_the_latest_survey_is_rated_by_the_federal_rule(insert, rows):
    # 170 in/mi and 0.40 in are still Fair, and readings are rounded to 0.01 in and to a whole percent first.
    readings = {"good": (1.49, 4.9, 4.4), "edge": (2.68, 10.28, 20.4), "one poor": (2.69, 1, 1),
                "two poor": (1, 10.3, 20.6), "repaired": (3, 20, 50), "no cracking": (3, 20)}  # fmt: skip
    for name, values in readings.items():
        measures = zip(("iri", "rutting", "cracking"), values, strict=False)
        insert(*SURVEY, *((name, "2020-07-01", *reading) for reading in measures))
    insert(
        "agency.treatment",
        "section_id, treatment_date, work, work_class",
        ("repaired", "2021-01-01", "Mill", "overlay"),
    )
    pavecast.refresh()
    found = dict(rows("select section_id, rating from results.condition where measure = 'overall'"))
    assert found == {"good": "Good", "edge": "Fair", "one poor": "Fair", "two poor": "Poor"}


def test_trust_goes_by_the_worse_test_and_the_best_baseline_or_says_that_there_was_none(db, insert):
    insert(*SURVEY, ("A", "2020-07-01", "iri", 1))
    with record(db, "train", "iri", target="iri") as run:
        run.add_model(Stored("iri", "ours", "none", b"", "concrete"))
    # The model serves no section, so a stand-in for its outlook will do.
    insert(
        "results.run",
        "run_id, kind, target, record_hash, model_hash",
        *pavecast.sql(
            "select measure, 'outlook', measure, record_hash, model_hash from results.freshness"
        ).values,
    )
    assert "Not tested on these roads: IRI." in pavecast.report().read_text("utf-8")

    names = ["ours", "last_value", "median_of_three", "family_curve"]
    insert(
        "results.candidate",
        "run_id, target, model, baseline",
        *((run.run_id, "iri", n, n != "ours") for n in names),
    )
    scores = []
    for validation, errors, coverage in (
        ("sites", (0.1, 0.4, 0.3, 0.5), 0.91),
        ("future", (0.18, 0.3, 0.2, 0.4), 0.82),
    ):
        found = [(name, "mae", error) for name, error in zip(names, errors, strict=True)]
        found += [("ours", "rows", 100), ("ours", "coverage_90", coverage), ("ours", "width_90", 0.7)]
        slices = ("all", "horizon=0-1", "surface=concrete")
        scores += [(run.run_id, "iri", validation, group, *score) for group in slices for score in found]
    insert("results.metric", "run_id, target, validation, slice, model, metric, value", *scores)
    text = pavecast.report().read_text("utf-8")
    assert "Forecasts err 10% less than the best simple rule" in text
    assert "intervals held 82% of" in text
    assert text.index("On unseen sites in later years") < text.index("On unseen sites, the mean error")
    query = "select mae, last_value_mae, best_baseline, best_baseline_mae from results.surface_score"
    assert pavecast.sql(query).values.tolist() == [
        [0.1, 0.4, "median_of_three", 0.3],
        [0.18, 0.3, "median_of_three", 0.2],
    ]


def test_refusals_say_what_to_do(db, insert):
    with pytest.raises(PavecastError, match="holds no surveys"):
        pavecast.report()
    insert(*SURVEY, ("A", "2020-07-01", "iri", 1))
    for attempt, message in [
        (lambda: pavecast.report(db), "is a warehouse"),
        (lambda: pavecast.report("surveys.csv"), r"End the name surveys\.csv in \.html"),
        (lambda: pavecast.figure("map"), "start with one of network"),
        (lambda: pavecast.figure("section/pci"), "Choose from section/iri"),
        (lambda: pavecast.figure("section/iri", section_id="B"), "no surveyed section 'B'"),
    ]:
        with pytest.raises(PavecastError, match=message):
            attempt()
    assert list(Path().iterdir()) == [Path(db.name)]
