"""Ratings, shares and remaining life, on curves whose answers can be worked out by hand."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr, ndtri

import pavecast
from modeling.evaluation.models import Stored
from modeling.evaluation.quantiles import PROBABILITIES
from modeling.store import record
from pavecast import PavecastError

SURVEY = "agency.survey", "section_id, survey_date, measure, value"
WORK = "agency.treatment", "section_id, treatment_date, work, work_class"


@pytest.fixture
def curves(insert, db):
    """Survey each (section, measure, reading, rate, spread, date), and give it a straight curve in the outlook.

    The forecast is uniform within `spread` of the line. Load anything else first, or the curves are made anew.
    """

    def store(*lines):
        lines = [(*line, *(0.0, "2020-01-01")[len(line) - 4 :]) for line in lines]
        insert(*SURVEY, *((section, day, measure, start) for section, measure, start, _, _, day in lines))
        pavecast.refresh()
        knots = np.array([0, 10, 50])
        with pavecast.connect(db, write=True) as con:
            for section, measure, start, rate, spread, _ in lines:
                quantiles = start + rate * knots[:, None] + spread * (2 * PROBABILITIES - 1)
                con.execute(
                    "update results.curve set knots = ?, quantiles = ?, horizon_years = 10, reason = null "
                    "where section_id = ? and target = ?",
                    [knots.tolist(), quantiles.ravel().tolist(), section, measure],
                )

    return store


def test_sql_and_python_keep_quantiles_at_the_same_probabilities(rows):
    assert rows("select probabilities from results.probability") == [(PROBABILITIES.tolist(),)]


def test_federal_ratings_round_first_and_go_by_the_surface(insert):
    inches = {"iri": 1 / 63.36, "rutting": 25.4, "faulting": 25.4, "cracking": 1}
    last_good_first_fair_last_fair_first_poor = {
        ("asphalt", "iri"): (94.4, 94.5, 170.4, 170.5),
        ("asphalt", "rutting"): (0.194, 0.195, 0.404, 0.405),
        ("asphalt", "cracking"): (4.4, 4.5, 20.4, 20.5),
        ("jointed", "iri"): (94.4, 94.5, 170.4, 170.5),
        ("jointed", "faulting"): (0.094, 0.095, 0.154, 0.155),
        ("jointed", "cracking"): (4.4, 4.5, 15.4, 15.5),
        ("continuous", "cracking"): (4.4, 4.5, 10.4, 10.5),
    }
    unrated = [("asphalt", "faulting"), ("jointed", "rutting"), ("concrete", "cracking")]
    expected, sections, readings = {}, [], []
    for (surface, measure), values in (
        last_good_first_fair_last_fair_first_poor | dict.fromkeys(unrated, (1,))
    ).items():
        for value, rating in zip(values, ("Good", "Fair", "Fair", "Poor"), strict=False):
            name = f"{surface} {measure} {value}"
            sections.append((name, surface))
            readings.append((name, "2020-07-01", measure, value * inches[measure]))
            expected |= {} if (surface, measure) in unrated else {name: rating}
    insert("agency.section", "section_id, surface", *sections)
    insert(*SURVEY, *readings)
    assert pavecast.ratings().set_index("section_id")["rating"].to_dict() == expected
    reasons = pavecast.ratings(left_out=True).set_index(["section_id", "measure"])["reason"]
    assert reasons["jointed rutting 1", "rutting"] == "rutting is not rated on this surface"
    assert reasons["concrete cracking 1", "cracking"].startswith("concrete not known to be jointed")


def test_overall_needs_every_measure_good_or_two_poor(insert):
    readings = {
        "good": ("asphalt", {"iri": 1, "rutting": 2, "cracking": 0}, "Good"),
        "one fair": ("asphalt", {"iri": 2, "rutting": 2, "cracking": 0}, "Fair"),
        "one poor": ("asphalt", {"iri": 3, "rutting": 2, "cracking": 0}, "Fair"),
        "two poor": ("asphalt", {"iri": 3, "rutting": 12, "cracking": 0}, "Poor"),
        "partial": ("asphalt", {"iri": 3, "rutting": 12}, None),
        "rutted slabs": ("jointed", {"iri": 1, "faulting": 1, "cracking": 0, "rutting": 12}, "Good"),
        "faulted slabs": ("concrete", {"iri": 1, "faulting": 5, "cracking": 16}, "Poor"),
        "no faulting": ("jointed", {"iri": 1, "cracking": 0}, None),
        "sound ribbon": ("continuous", {"iri": 1, "cracking": 0}, "Good"),
        "cracked ribbon": ("continuous", {"iri": 1, "cracking": 11}, "Fair"),
        "failed ribbon": ("continuous", {"iri": 3, "cracking": 11}, "Poor"),
    }
    insert("agency.section", "section_id, surface", *((name, row[0]) for name, row in readings.items()))
    insert(*SURVEY, *((name, "2020-07-01", *one) for name, row in readings.items() for one in row[1].items()))
    far_apart = [("2020-07-01", "iri", 1), ("2020-07-01", "rutting", 1), ("2017-07-01", "cracking", 0)]
    insert(*SURVEY, *(("far apart", *reading) for reading in far_apart))
    expected = {name: row[2] for name, row in readings.items() if row[2]}
    assert pavecast.ratings(measure="overall").set_index("section_id")["rating"].to_dict() == expected
    latest = pavecast.sql("from results.condition where measure = 'overall'")
    assert latest.set_index("section_id")["rating"].to_dict() == expected
    assert pavecast.ratings(measure="overall", left_out=True).set_index("section_id")["reason"].to_dict() == {
        "far apart": "its measures were surveyed too far apart",
        "no faulting": "faulting not surveyed",
        "partial": "cracking not surveyed",
    }


def test_overall_probabilities_go_by_the_number_of_measures(curves, insert):
    insert("agency.section", "section_id, surface", ("two", "continuous"))
    # Each of these is Poor with a probability of one half.
    edges = {
        "three": {"iri": 170.5 / 63.36, "rutting": 10.287, "cracking": 20.5},
        "two": {"iri": 170.5 / 63.36, "cracking": 10.5},
    }
    curves(*((name, measure, edge, 0, 1) for name, own in edges.items() for measure, edge in own.items()))
    found = pavecast.ratings(measure="overall").query("year == 2021").set_index("section_id")
    assert found["probability_poor"].to_dict() == pytest.approx({"three": 0.5, "two": 0.25}, abs=0.001)


def test_shares_weigh_lane_length_and_count_what_they_leave_out(curves, insert):
    insert(
        "agency.section", "section_id, length_m, lanes", ("a", 1000, 3), ("b", 1000, None), ("old", 9000, 1)
    )
    curves(
        ("a", "iri", 2.0, 0.1, 1),
        ("b", "iri", 1.0, 0, 0, "2018-01-01"),
        ("old", "iri", 5.0, 0, 0, "2005-01-01"),
    )
    shares = pavecast.shares(base_year=2021, years=4, good={"iri": 2.0}, poor={"iri": 3.0})
    assert list(shares["year"]) == [2021, 2022, 2023, 2024, 2025]
    # In 2025, a is uniform from 1.5 to 3.5 and has three quarters of the lanes.
    last = shares.iloc[-1][
        ["good", "fair", "poor", "lane_km", "sections", "sections_left_out", "lane_km_left_out"]
    ]
    assert list(last) == pytest.approx([0.25 * 0.75 + 0.25, 0.5 * 0.75, 0.25 * 0.75, 4, 2, 1, 9], abs=1e-3)
    assert pavecast.shares(units="us")["lane_mi_left_out"][0] == pytest.approx(9 / 1.609344)
    assert pavecast.shares(measured=True)[["year", "good", "fair"]].values.tolist() == [[2020, 0.25, 0.75]]


def test_an_earlier_base_year_shows_each_year_as_measured(insert):
    readings = {"2018-05-01": 1.0, "2018-09-01": 2.0, "2020-07-01": 3.0}
    insert(
        *SURVEY, *(("a", day, "iri", value) for day, value in readings.items()), ("b", "2019-07-01", "iri", 1)
    )
    found = pavecast.shares(base_year=2018)[["year", "good", "fair", "poor", "sections_left_out"]]
    assert found.values.tolist() == [[2018, 0, 1, 0, 1], [2019, 0.5, 0.5, 0, 0], [2020, 0.5, 0, 0.5, 0]]


@pytest.mark.parametrize(("years", "site_count"), [(1, 8), (10, 8), (10, 120)])
def test_share_ranges_match_draws_of_errors_that_sites_and_years_share(curves, insert, years, site_count):
    sites, lengths = np.arange(120) * site_count // 120, 100 + 100 * (np.arange(120) % 4)
    readings, north = np.random.default_rng(0).uniform(1.2, 3, 120), np.arange(120) < 30
    sections = [(f"s{n}", f"R{sites[n]}", "N" if north[n] else "S", int(lengths[n])) for n in range(120)]
    insert("agency.section", "section_id, site_id, district, length_m", *sections)
    curves(*((f"s{n}", "iri", reading, 0.02, 1.5) for n, reading in enumerate(readings)))
    [shared] = pavecast.sql("from results.shared_error where measure = 'iri'").itertuples()
    whole, districts = (pavecast.shares(by=by, years=years) for by in (None, "district"))
    ends = ["good_lower", "good_upper", "poor_lower", "poor_upper"]
    assert whole.loc[0, ends].tolist() == whole.loc[0, ["good", "good", "poor", "poor"]].tolist()

    draw = np.random.default_rng(1).normal
    errors = draw(0, (1 - shared.site_share) ** 0.5, (20_000, 120))
    errors += draw(0, shared.site_share**0.5, (20_000, site_count))[:, sites]
    errors += draw(0, (shared.network_share + (years - 1) * shared.drift) ** 0.5, (20_000, 1))
    later = readings + 0.02 * years + 1.5 * (2 * ndtr(errors) - 1)
    # A district of 30 sections has a lumpier share than the formula allows for.
    for found, inside, gap in ((whole.iloc[-1], sites >= 0, 0.01), (districts.iloc[years], north, 0.03)):
        drawn = [
            np.quantile(np.average(rated[:, inside], 1, lengths[inside]), [0.05, 0.95])
            for rated in (later < 94.5 / 63.36, later > 170.5 / 63.36)
        ]
        assert found[ends].tolist() == pytest.approx(np.ravel(drawn), abs=gap)


def test_a_share_range_leaves_what_was_measured_alone(curves):
    curves(("forecast", "iri", 170.5 / 63.36, 0, 1), ("measured", "iri", 4, 0, 0, "2021-01-01"))
    found = pavecast.shares(years=0).iloc[0]
    assert found[["poor_lower", "poor", "poor_upper"]].tolist() == pytest.approx([0.5, 0.75, 1], abs=0.001)


def test_a_variable_sets_how_far_share_ranges_reach(curves):
    curves(*((f"s{n}", "iri", 2.5, 0, 1) for n in range(30)))
    ends = "set variable years = 1; select poor_lower, poor_upper from results.share where year = 2021"
    usual, same, narrow = (
        pavecast.sql(f"set variable range_z = {z}; {ends} and measure = 'iri'").iloc[0].tolist()
        for z in ("null", 1.645, 0.842)
    )
    assert usual == same
    assert usual[0] < narrow[0] < narrow[1] < usual[1]


def learned_from(db, validation, shifts):
    """results.shared_error, after yearly held-out pairs whose scores the whole network shifts by `shifts`."""
    year, site, part = np.indices((len(shifts), 60, 5)).reshape(3, -1)
    draw = np.random.default_rng(0).normal
    scores = np.array(shifts)[year] + draw(0, 0.5, (len(shifts), 60))[year, site]
    scores += draw(0, 0.59**0.5, len(year))
    pairs = pd.DataFrame({"site_id": site, "section_id": 5 * site + part}).astype(str)
    for name, first in (("origin_date", 2000), ("target_date", 2001)):
        pairs[name] = pd.to_datetime((first + year).astype(str), format="%Y")
    pairs = pairs.assign(actual=scores, quantiles=[ndtri(PROBABILITIES)] * len(pairs))
    with record(db, "train", "iri", target="iri") as run:
        run.add("prediction", pairs, target="iri", model="m", validation=validation)
        run.add_model(Stored("iri", "m", "none", b"", "asphalt"))
    pavecast.refresh()
    return pavecast.sql("from results.shared_error").set_index("measure")


def test_shared_errors_are_learned_from_held_out_pairs(db, insert):
    found = learned_from(db, "future", [0.4, -0.4] * 4)
    # Eight years at 0.16 and the default's three at 0.25, widened by 2/10.
    for measure in ("iri", "overall"):
        assert found.loc[measure].tolist()[:3] == pytest.approx([8, 0.25, 0.185 * 1.2], abs=0.03)
    assert found.loc["iri", "drift"] == pytest.approx(0.25 / 8)
    assert found.loc["rutting"].tolist() == pytest.approx([0, 0.3, 0.5, 0.25 / 3])


def test_years_that_a_model_learned_from_can_widen_share_ranges_but_not_narrow_them(db, insert):
    calm, wild = (learned_from(db, "sites", shifts).loc["iri"] for shifts in ([0, 0, 0], [1, -1, 1]))
    # The default, widened by 2/5.
    assert calm["network_share"] == pytest.approx(0.25 * 1.4)
    assert wild["network_share"] > 0.7


def test_shares_are_grouped_picked_and_weighed_by_area(insert):
    sections = [("a", 100, 20, "I-5", "Urban"), ("b", 300, 5, "I-5", "Rural"), ("c", 100, 5, "Elm St", None)]
    insert("agency.section", "section_id, length_m, width_m, route, functional_class", *sections)
    insert(
        "agency.attribute",
        "section_id, attribute, value",
        ("a", "ward", "10"),
        ("b", "ward", "9"),
        ("c", "ward", "9"),
    )
    insert(*SURVEY, *((name, "2020-07-01", "iri", iri) for name, iri in {"a": 3, "b": 1, "c": 3}.items()))

    def poor(*columns, **options):
        return pavecast.shares(**options)[[*columns, "poor"]].fillna("none").values.tolist()

    assert poor() == [[0.4]]
    assert poor(weight="area") == [[0.625]]
    assert poor(where="route like 'I-%'") == [[0.25]]
    assert poor(where="ward < 10 and length_ft > 500", units="us") == [[0]]
    assert poor("ward", by="ward") == [[9, 0.25], [10, 1]]
    assert poor("route", "functional_class", by="route, class") == [
        ["Elm St", "none", 1],
        ["I-5", "Rural", 0],
        ["I-5", "Urban", 1],
    ]
    for options, message in [
        ({"by": "county"}, "no 'county' to group by"),
        ({"by": "district"}, "No section has a district"),
        ({"where": "route = 'A1'"}, "No section meets"),
        ({"where": "rout = 'A1'"}, "Cannot pick the sections"),
        ({"where": "true); select (1"}, "one SQL condition"),
    ]:
        with pytest.raises(PavecastError, match=message):
            pavecast.shares(**options)


def test_work_since_a_survey_leads_to_the_usual_reading(insert):
    def taught(count):
        for n in range(count):
            insert(
                *SURVEY, (f"{count}/{n}", "2015-07-01", "iri", 3), (f"{count}/{n}", "2017-07-01", "iri", 1.2)
            )
        insert(*WORK, *((f"{count}/{n}", "2016-07-01", "Overlay", "overlay") for n in range(count)))

    def in_2021():
        found = pavecast.ratings(base_year=2021).query("year == 2021").set_index("section_id")
        return found["value"][classes].to_dict()

    classes = ["overlay", "skin", "patching"]
    insert(*SURVEY, *((name, "2020-07-01", "iri", 3) for name in classes))
    insert(*WORK, *((name, "2020-09-01", name, name) for name in classes))
    assert set(pavecast.ratings()["value"]) == {3}
    assert in_2021() == {"overlay": 0.83, "skin": 3, "patching": 3}
    taught(10)
    assert in_2021() == {"overlay": 1.2, "skin": 3, "patching": 3}


def test_remaining_life_counts_from_the_base_date_and_names_what_governs(curves):
    curves(
        ("a", "iri", 2.0, 0.1, 0.5),
        ("a", "rutting", 4.287, 1),
        ("failed", "iri", 4.0, 0.1),
        ("lasting", "iri", 1.0, 0),
    )
    life = pavecast.remaining_life(base_date="2022-01-01", poor={"iri": 3.0}).set_index("section_id")
    # Rutting gets there in 6 years; IRI in 10, or in 5.5 at its 95th percentile.
    assert list(life.loc["a", ["years", "years_lower", "years_upper"]]) == pytest.approx(
        [4, 3.5, 4], abs=0.01
    )
    named = life.loc["a", ["governing_measure", "poor_edge", "measures", "measures_lacking"]]
    assert list(named) == ["rutting", 10.287, "iri, rutting", "cracking"]
    assert life["years"]["failed"] == 0
    assert np.isnan(life["years"]["lasting"])
    alone = pavecast.remaining_life(
        base_date="2022-01-01", measure="iri", units="us", poor={"iri": 3 * 63.36}
    )
    assert list(alone.set_index("section_id").loc["a", ["years", "poor_edge"]]) == pytest.approx(
        [8, 3 * 63.36], abs=0.01
    )


def test_remaining_life_uses_old_surveys_and_poor_readings_that_no_model_forecasts(curves, insert):
    insert(*SURVEY, ("cracked", "2009-01-01", "cracking", 53), ("sound", "2019-01-01", "cracking", 2))
    curves(
        *((name, "iri", 1.0, 0) for name in ("cracked", "rutted", "sound")),
        ("rutted", "rutting", 4.287, 0.5, 0, "2010-01-01"),
        ("gone", "iri", 1.0, 0, 0, "2010-01-01"),
    )
    life = pavecast.remaining_life().set_index("section_id")
    assert life["years"].dropna().to_dict() == pytest.approx({"cracked": 0, "rutted": 2}, abs=0.01)
    assert life["measures_lacking"]["sound"] == "cracking, rutting"
    left_out = pavecast.remaining_life(left_out=True)[["section_id", "reason"]]
    assert left_out.values.tolist() == [["gone", "last surveyed too long before the base year"]]


def test_questions_without_an_answer_are_refused(insert):
    insert(*SURVEY, ("a", "2020-01-01", "iri", 2))
    for options, message in [
        ({"poor": {"iri": 1.0}}, "worse than its Poor limit"),
        ({"measure": "rutting"}, "no survey of rutting"),
        ({"measure": "overall"}, "An overall rating needs"),
        ({"measure": "ride"}, "no measure 'ride'"),
        ({"base_year": 2040}, "5 years up to 2040"),
        ({"weight": "area"}, "No section has an area"),
    ]:
        with pytest.raises(PavecastError, match=message):
            pavecast.shares(**options)
    with pytest.raises(PavecastError, match="pavecast train iri"):
        pavecast.remaining_life()


def test_life_ends_where_the_ratings_turn_poor(trained_db):
    found = pavecast.sql(
        """with first_poor as (
            select section_id, measure, min(year) filter (rating = 'Poor') as year from results.rating
            where in_outlook and year >= (select base_year from results.outlook) group by all)
        select year - year(base_date) as rated, life.years as life,
            year - year(origin_date) - (base_date - origin_date) / 365.25 as years_to_anniversary
        from results.measure_life as life join first_poor using (section_id, measure)""",
        trained_db,
    )
    rated = found.dropna(subset="rated")
    assert rated["rated"].between(1, 9).sum() > 30
    # A year is rated on the survey's anniversary, so the first Poor one falls within a year of the life's end.
    assert (rated["years_to_anniversary"] - rated["life"])[rated["life"] > 0].between(-0.02, 1.02).all()
    assert not found.loc[found["rated"].isna(), "life"].between(0.01, 8.9).any()


def test_ratings_read_the_same_curve_as_the_forecast(trained_db):
    gaps = pavecast.sql(
        """select count(*) as n, max(abs(f.value - r.value)) as value, max(abs(f.upper - r.upper)) as upper
        from results.forecast as f join results.rating as r
            on (f.section_id, f.measure, year(f.date)) = (r.section_id, r.measure, r.year)""",
        trained_db,
    ).iloc[0]
    assert gaps["n"] == len(pavecast.sql("from results.forecast", trained_db))
    assert max(gaps["value"], gaps["upper"]) < 1e-3


def test_probabilities_of_poor_are_calibrated_on_unseen_sites(trained_db):
    bins = pavecast.sql("from results.poor_calibration where validation = 'sites'", trained_db)
    assert np.average((bins["predicted"] - bins["observed"]).abs(), weights=bins["pairs"]) < 0.03


def test_a_stray_survey_does_not_set_the_base_year_and_is_not_lost(curves, caplog):
    caplog.set_level("INFO", "pavecast")
    curves(*((f"S{n}", "iri", 2.6, 0.2) for n in range(12)), ("stray", "iri", 1, 0.1, 0.0, "2021-01-01"))
    shares = pavecast.shares(years=1)[["year", "poor", "sections"]]
    assert shares.values.tolist() == [[2020, 0, 12], [2021, pytest.approx(12 / 13), 13]]
    assert "1 of them from surveys after 2020" in caplog.text
    measured = pavecast.ratings(measured=True).query("section_id == 'stray'")
    assert measured[["year", "basis", "value"]].values.tolist() == [[2021, "measured", 1]]
    # It turns Poor 20 years after its survey, which is a year after the base date.
    life = pavecast.remaining_life(poor={"iri": 3.0}).set_index("section_id")["years"]
    assert life["stray"] == pytest.approx(21, abs=0.01)


@pytest.mark.parametrize(
    ("surveyed", "base_year"),
    [
        ({2019: 20, 2020: 2}, 2020),
        ({2005: 20, 2019: 1, 2020: 1}, 2005),
        ({2010: 40} | dict.fromkeys(range(2011, 2021), 3), 2020),
    ],
    ids=["a tenth", "strays long after", "a network that shrank"],
)
def test_the_base_year_is_the_latest_with_a_real_share_surveyed(insert, surveyed, base_year):
    insert(
        *SURVEY, *((f"S{n}", f"{year}-07-01", "iri", 1) for year in surveyed for n in range(surveyed[year]))
    )
    assert pavecast.sql("select base_year from results.outlook")["base_year"].tolist() == [base_year]


def test_the_report_does_not_take_the_year_of_a_stray_survey_for_a_forecast(insert, tmp_path):
    insert(*SURVEY, *((f"S{n}", "2020-07-01", "iri", 1) for n in range(12)), ("S0", "2021-07-01", "iri", 3))
    pavecast.report(out="report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "In 2020, 0.0% of sections is Poor" in page
    assert "If no work is done, that becomes" not in page
