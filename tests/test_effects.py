"""What work does, learned from small networks whose true effects are known."""

import pickle

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.special import ndtri

import pavecast
from modeling.effects.catalogue import CLASSES
from modeling.effects.effect import MEDIAN, Kind
from modeling.effects.stored import effects_of
from modeling.evaluation.quantiles import PROBABILITIES
from pavecast import PavecastError
from pavecast.commands.effects import effects as command

YEARLY_WEAR = 0.06
# The IRI just after each kind of work that does anything.
LAID = {"Thin overlay": 1.3, "Mill and overlay": 0.8}
CLASS_OF = {"Thin overlay": "overlay", "Mill and overlay": "overlay", "Fog seal": "skin"}


def network(db, sections, years, kinds, noise, on_record=True):
    """Store roads that get one of the `kinds` of work when they read rough, half a year before the next survey."""
    random, ids = np.random.default_rng(0), np.arange(sections)
    iri, surveys, work = random.uniform(0.9, 2.2, sections), [], []
    for year in range(2000, 2000 + years):
        reading = iri * random.lognormal(0, noise, sections)
        surveys.append(pd.DataFrame({"section_id": ids, "survey_date": f"{year}-10-01", "value": reading}))
        picked = (reading > 2.1) & (random.random(sections) < 0.35) & (year < 1999 + years)
        iri += YEARLY_WEAR
        for section in ids[picked]:
            name = str(random.choice(kinds))
            iri[section] = LAID.get(name, iri[section])
            work.append((section, f"{year + 1}-04-01", name, CLASS_OF[name]))
    tables = {
        "section": pd.DataFrame({"section_id": ids, "site_id": ids // 3}),
        "survey": pd.concat(surveys).assign(measure="iri"),
    }
    if on_record:
        tables["treatment"] = pd.DataFrame(
            work, columns=["section_id", "treatment_date", "work", "work_class"]
        )
    with pavecast.connect(db, write=True) as con:
        for name, rows in tables.items():
            con.register("given", rows)
            con.execute(f"insert into agency.{name} by name from given")
    return pd.Series([name for _, _, name, _ in work]).value_counts()


@pytest.fixture(scope="module")
def treated(empty_db, tmp_path_factory):
    """A trained warehouse, and how often each kind of work was done."""
    db = tmp_path_factory.mktemp("treated") / "treated.duckdb"
    db.write_bytes(empty_db.read_bytes())
    done = network(db, 240, 10, list(CLASS_OF), noise=0.06)
    pavecast.train("iri", db)
    return db, done


def known(db, measure="iri"):
    with pavecast.connect(db) as con:
        return effects_of(con, measure)


def road(measure, reading, yearly, years=50):
    """wear[PROBABILITIES, year, 1] of a road that worsens steadily, in a band that opens."""
    ahead = np.arange(years)
    values = reading + yearly * ahead * np.exp(0.3 * ndtri(PROBABILITIES))[:, None]
    return measure.wear(measure.bounded(values))[:, :, None].astype(np.float32)


def median_after(catalogue, kind, reading, yearly, surface="asphalt"):
    wear = catalogue.of(kind, surface).apply(road(catalogue.measure, reading, yearly))
    return catalogue.measure.value(wear[MEDIAN, :, 0])


def test_recorded_work_gets_its_true_effect_and_years_gained(treated):
    db, done = treated
    table = pavecast.effects(db).set_index("work")
    for name, laid in LAID.items():
        row = table.loc[name]
        assert (row["records"], row["source"]) == (done[name], "records of this work")
        assert row["after"] == pytest.approx(laid, rel=0.08)
        curve = median_after(known(db), Kind(name, "overlay"), row["before"], YEARLY_WEAR)
        assert curve[8] == pytest.approx(laid + 8 * YEARLY_WEAR, rel=0.1)
        # The true gains lie beyond the twelve years that are fitted, where an effect errs on the short side.
        assert 0.6 < row["years_gained"] * YEARLY_WEAR / (row["before"] - laid) < 1.1
        assert row["change_lower"] < row["change"] < row["change_upper"] < 0
        assert row["years_gained_lower"] <= row["years_gained"] <= row["years_gained_upper"]


def test_useless_work_gets_no_credit_for_the_noise_that_it_was_picked_on(treated):
    db, _ = treated
    query = "select avg(target_value - origin_value) from mart.work_pair where work = 'Fog seal' and years_after < 1"
    assert pavecast.sql(query, db).iloc[0, 0] < YEARLY_WEAR - 0.03
    without = road(known(db).measure, 2.3, YEARLY_WEAR)
    assert np.array_equal(known(db).of(Kind("Fog seal", "skin"), "asphalt").apply(without), without)


def test_a_treatment_leans_on_its_name_then_its_class_then_ltpp(treated):
    db, done = treated

    def origin(name, work_class, surface="asphalt"):
        effect = pickle.loads(pickle.dumps(known(db).of(Kind(name, work_class), surface)))
        return effect.source, effect.count

    assert origin(" thin OVERLAY ", "overlay") == ("records of this work", done["Thin overlay"])
    source, count = origin("Inlay", "overlay")
    assert source == "records of its class" and count >= done[list(LAID)].sum()
    assert origin("Thin overlay", "overlay", "concrete") == ("LTPP default", 0)
    with pytest.raises(PavecastError, match="no class of work 'paint'"):
        origin("Inlay", "paint")


def test_the_command_gives_us_units_and_a_run_with_effects_still_forecasts(treated, copy_of):
    db = copy_of(treated[0])
    printed = CliRunner().invoke(command, ["iri", "--units", "us", "--format", "csv"]).stdout
    us = pd.DataFrame([line.split(",") for line in printed.splitlines() if "Thin overlay" in line])
    assert float(us.iloc[0, 5]) == pytest.approx(LAID["Thin overlay"] * 63.36, rel=0.08)
    assert len(pavecast.forecast("iri", db, run="iri", years=1)) == 240


def test_inferred_work_is_not_judged_by_the_survey_that_found_it(db):
    # Nothing is really done to these roads, so whatever is inferred is noise.
    network(db, 300, 8, ["Fog seal"], noise=0.15, on_record=False)
    with pavecast.connect(db, write=True) as con:
        con.execute("insert into agency.setting (name, value) values ('iri_resurfacing_step', '0.6')")
    pavecast.train("iri")
    query = "select median(target_value - origin_value) from mart.work_pair where years_after < 1"
    at_face_value = pavecast.sql(query).iloc[0, 0]
    change = pavecast.effects().set_index("work").loc["Resurfacing, inferred", "change"]
    assert at_face_value < -0.6 and change > at_face_value / 3


def test_work_between_two_surveys_is_one_piece_followed_until_the_next_repair(insert, rows):
    insert("agency.section", "section_id", ("a",))
    insert(
        "agency.survey",
        "section_id, survey_date, measure, value",
        *[("a", f"{2000 + n}-10-01", "iri", value) for n, value in enumerate([2.0, 2.1, 0.9, 1.0, 1.1])],
    )
    insert(
        "agency.treatment",
        "section_id, treatment_date, work, work_class, thickness_mm",
        ("a", "2002-03-01", "Patch", "patching", None),
        ("a", "2002-04-01", "Binder", "overlay", 60),
        ("a", "2002-04-08", "Wearing course", "overlay", 40),
        ("a", "2004-05-01", "Chip seal", "skin", None),
    )
    query = "select work, thickness_mm, origin_value, target_value from mart.work_pair order by target_date"
    assert rows(query) == [
        ("Wearing course", 100, 2.1, 0.9),
        ("Wearing course", 100, 2.1, 1.0),
        ("Chip seal", None, 1.0, 1.1),
    ]


@pytest.mark.parametrize(
    ("name", "readings", "yearly"),
    [("iri", (0.5, 2, 9), 0.05), ("rutting", (1, 8, 40), 0.3), ("cracking", (0, 15, 54), 1.5),
     ("faulting", (0, 3, 12), 0.1), ("d0", (100, 900), 5)],
)  # fmt: skip
def test_every_default_gives_curves_that_make_sense(empty_db, name, readings, yearly):
    catalogue = known(empty_db, name)
    without = np.concatenate([road(catalogue.measure, reading, yearly) for reading in readings], axis=2)
    for surface in ("asphalt", "concrete"):
        for work_class in CLASSES:
            effect = catalogue.of(Kind("Any", work_class), surface)
            wear = effect.apply(without)
            assert (wear.shape, wear.dtype) == (without.shape, np.float32)
            assert (np.diff(wear, axis=0) >= 0).all() and (np.diff(wear, axis=1) >= 0).all()
            assert np.array_equal(effect.apply(without[:, :7]), wear[:, :7])
            if (name, surface, work_class) != ("cracking", "concrete", "overlay"):
                assert (wear[MEDIAN] <= without[MEDIAN] + 1e-5).all()


def test_defaults_do_what_an_engineer_expects(empty_db):
    iri, cracking, faulting = (known(empty_db, name) for name in ("iri", "cracking", "faulting"))
    overlay, seal = Kind("Overlay", "overlay"), Kind("Chip seal", "skin")
    smooth, worn, hopeless = (median_after(iri, overlay, reading, 0.05) for reading in (0.7, 2, 8))
    assert 0.7 - smooth[0] < 0.2 and 0.6 < worn[0] < 1.1
    assert hopeless[10] - hopeless[0] > 3 * (worn[10] - worn[0])
    thin, thick = (median_after(iri, Kind("Overlay", "overlay", mm), 2, 0.05) for mm in (25, 125))
    assert thick[0] < worn[0] < thin[0]
    rebuilt = [median_after(iri, Kind("New", "rebuild"), reading, 0.05)[:15] for reading in (3, 8)]
    assert rebuilt[0] == pytest.approx(rebuilt[1], rel=1e-4)

    assert median_after(iri, seal, 2, 0.05)[0] == pytest.approx(2, abs=0.1)
    sealed = median_after(cracking, seal, 10, 1.5)
    assert sealed[0] < 3 and sealed[8] > 10
    assert median_after(faulting, overlay, 4, 0.1, "concrete") == pytest.approx(0, abs=1e-6)
    assert median_after(cracking, overlay, 30, 1, "concrete")[0] < 1


def test_sealing_again_and_again_does_not_stop_cracking(empty_db):
    cracking = known(empty_db, "cracking")
    seal, wear = cracking.of(Kind("Chip seal", "skin"), "asphalt"), road(cracking.measure, 5, 2)
    for year in range(0, 30, 6):
        wear[:, year:] = seal.apply(wear[:, year:])
    assert cracking.measure.value(wear[MEDIAN, 35, 0]) > 15


def test_a_users_own_reset_or_life_extension_overrides_what_was_learned(treated):
    catalogue = known(treated[0])
    reset = Kind("Thin overlay", "overlay", reset=1.0, life_years=3)
    curve = median_after(catalogue, reset, 2.3, YEARLY_WEAR)
    assert catalogue.of(reset, "asphalt").source == "own reset"
    assert curve[0] == pytest.approx(1.0) and 0.15 < curve[5] - curve[0] < 0.4

    longer = Kind("Fog seal", "skin", life_years=2.5)
    assert catalogue.of(longer, "asphalt").source == "own life extension"
    held = 2.3 + YEARLY_WEAR * np.maximum(np.arange(50) - 2.5, 0)
    assert median_after(catalogue, longer, 2.3, YEARLY_WEAR) == pytest.approx(held, rel=1e-3)


def test_a_measure_of_ones_own_with_no_records_follows_ltpps_pattern(db, insert):
    insert("agency.measure", "measure, minimum, maximum, falls_with_wear", ("pci", 0, 100, True))
    insert("agency.section", "section_id", *[(str(n),) for n in range(60)])
    insert(
        "agency.survey",
        "section_id, survey_date, measure, value",
        *[(str(n), "2020-06-01", "pci", 98 - n) for n in range(60)],
    )
    with pytest.raises(PavecastError, match="train"):
        pavecast.effects()
    untrained = known(db, "pci")
    pavecast.train("pci", curve={0: 100, 20: 50})
    for catalogue in (untrained, known(db, "pci")):
        assert "LTPP's pattern" in catalogue.of(Kind("Overlay", "overlay"), "asphalt").source
        curve = median_after(catalogue, Kind("Overlay", "overlay"), 50, -2.5)
        assert 88 < curve[0] <= 100 and 50 < curve[10] < curve[0] - 10
    assert pavecast.effects().set_index("work_class").loc["overlay", "records"] == 0
