import shutil
from datetime import date

import numpy as np
import pandas as pd
import pytest

import pavecast
from modeling.studies.deflection.recipe import BASIN
from pavecast import PavecastError

OFFSETS = [0, 20, 30, 45, 60, 90]
SENSOR = "section_id, test_date, point, drop_id, load_kn, offset_cm, deflection_micron"


def drop(depths, point="1", drop_id="1", load=40, day="2020-06-01", section="A", offsets=OFFSETS):
    return [(section, day, point, drop_id, load, *pair) for pair in zip(offsets, depths, strict=True)]


def test_an_ltpp_drop_is_scaled_and_interpolated(insert, rows):
    place = "STATE_CODE, SHRP_ID, TEST_DATE, TEST_TIME, DEFL_UNIT_ID, POINT_LOC, LANE_NO"
    here = (1, "0101", "2020-06-01", "0900", "U", 0, "F3")
    insert("ltpp.MON_DEFL_LOC_INFO", f"{place}, CONFIGURATION_NO", (*here, "7"))
    insert("ltpp.MON_DEFL_DEV_CONFIG", "CONFIGURATION_NO, PLATE_RADIUS", ("7", 100))
    sensors = [("7", 1, 0), ("7", 2, 1000), ("7", 3, 400), ("7", 4, -300)]
    insert("ltpp.MON_DEFL_DEV_SENSORS", "CONFIGURATION_NO, SENSOR_NO, CENTER_OFFSET", *sensors)
    insert(
        "ltpp.MON_DEFL_DROP_DATA",
        f"{place}, DROP_NO, DROP_LOAD, PEAK_DEFL_1, PEAK_DEFL_2, PEAK_DEFL_3, PEAK_DEFL_4",
        (*here, 1, 80 / (np.pi * 0.01), 1600, 200, 800, 5),
        (*here[:3], "1000", *here[4:], 1, 566, 1600, 200, 800, 5),
    )
    known, unplaced = rows(
        f"select {', '.join(BASIN)}, sci_micron, bdi_micron, bci_micron, area_cm, not_decreasing "
        "from core.deflection_basin where section_id = '01-0101' order by drop_id"
    )
    assert known == pytest.approx((800, 600, 500, 375, 300, 150, 300, 200, 150, 47.34375, False))
    # A drop with no device on record keeps its centre sensor, under the standard plate of 150 mm.
    centre = 1600 * 40 / (566 * np.pi * 0.15**2)
    assert unplaced == pytest.approx((centre, *[None] * 9, False))
    assert rows("select measure, value from core.survey") == [("d0", pytest.approx((800 + centre) / 2))]


def test_a_sensor_without_a_reading_is_bridged(insert, rows):
    place = "STATE_CODE, SHRP_ID, TEST_DATE, TEST_TIME, DEFL_UNIT_ID, POINT_LOC, LANE_NO"
    here = (1, "0101", "2020-06-01", "0900", "U", 0, "F3")
    insert("ltpp.MON_DEFL_LOC_INFO", f"{place}, CONFIGURATION_NO", (*here, "7"))
    insert("ltpp.MON_DEFL_DEV_CONFIG", "CONFIGURATION_NO, PLATE_RADIUS", ("7", 100))
    sensors = [("7", 1, 0), ("7", 2, 300), ("7", 3, 600), ("7", 4, 600), ("7", 10, 900)]
    insert("ltpp.MON_DEFL_DEV_SENSORS", "CONFIGURATION_NO, SENSOR_NO, CENTER_OFFSET", *sensors)
    insert(
        "ltpp.MON_DEFL_DROP_DATA",
        f"{place}, DROP_NO, DROP_LOAD, PEAK_DEFL_1, PEAK_DEFL_2, PEAK_DEFL_3, PEAK_DEFL_4",
        (*here, 1, 40 / (np.pi * 0.01), 400, None, 100, 150),
        (*here, 2, 40 / (np.pi * 0.01), None, 300, 100, 150),
    )
    no_middle, no_centre = rows(f"select {', '.join(BASIN)} from core.deflection_basin order by drop_id")
    assert no_middle == pytest.approx((400, 300, 250, 175, 100, None))
    assert no_centre == pytest.approx((None, None, 300, 200, 100, None))


def test_a_basin_is_never_extrapolated(insert, rows):
    insert("agency.deflection", SENSOR, *drop([400, 100], offsets=[0, 60]))
    assert rows("select d45_micron, d60_micron, d90_micron, area_cm from core.deflection_basin") == [
        (175, 100, None, None)
    ]


def test_a_drop_lists_its_readings_outwards_in_either_units(insert):
    insert("agency.deflection", SENSOR, *drop([127, 254], offsets=[30.48, 0]))
    [found] = pavecast.sql("from core.deflection_drop", units="us").to_dict("records")
    assert [*found["offsets_in"], *found["deflections_mil"]] == pytest.approx([0, 12, 10, 5])


def test_points_count_equally_and_odd_drops_are_left_out(insert, rows):
    basin = np.array([100, 80, 60, 40, 20, 10.0])
    insert(
        "agency.deflection",
        SENSOR,
        *drop(basin),
        *drop(6 * basin, drop_id="2", load=80),
        *drop(6 * basin, point="2"),
        *drop([900, 800, 810, 500, 400, 300], point="2", drop_id="2"),
        *drop([900, 800, 800, 500, 400, 300], point="3"),
        *drop(basin, point="4", load=0),
    )
    assert rows("select count(*) from core.deflection_basin where not_decreasing") == [(2,)]
    assert rows("select points, drops_left_out, d0_micron, d90_micron from core.deflection_survey") == [
        (2, 3, 400, 40)
    ]


@pytest.mark.parametrize(
    ("depths", "classes"),
    [
        ([800, 700, 550, 300, 150, 50], (False, False, False, "thin")),
        ([802, 700, 551, 300, 150, 49], (True, True, True, "thin")),
        ([1000, 400, 300, 200, 100, 50], (True, False, False, "weak")),
        ([100, 90, 80, 70, 60, 50], (False, False, False, "thick")),
        ([100, 99, 98, 97, 96, 95], (False, False, False, "rigid")),
    ],
)
def test_the_papers_classes(insert, rows, depths, classes):
    insert("agency.deflection", SENSOR, *drop(depths))
    assert rows("select weak_surface, weak_base, weak_subgrade, area_class from core.deflection_survey") == [
        classes
    ]


def test_real_basins_agree_with_numpy(real_data, db):
    real = pd.read_csv(real_data / "fwd" / "riohtrack_basins.csv")
    offsets = [0, 23, 53, 69, 85, 116, 153]
    microns = 1000 * real[[f"D{offset}_mm" for offset in offsets]].to_numpy()
    sensors = pd.DataFrame(
        [
            row
            for n, load in enumerate(real["actual_load_kN"])
            for row in drop(microns[n], drop_id=f"{n:03}", load=load, offsets=offsets)
        ]
    )
    with pavecast.connect(db, write=True) as con:
        con.register("sensors", sensors).execute(f"insert into agency.deflection ({SENSOR}) from sensors")
    ours = pavecast.sql("from core.deflection_basin order by drop_id")
    expected = (
        np.array([np.interp(OFFSETS, offsets, row) for row in microns])
        * 40
        / real[["actual_load_kN"]].to_numpy()
    )
    assert len(ours) == 563
    assert np.allclose(ours[BASIN], expected)
    assert np.allclose(ours["area_cm"], np.trapezoid(expected, OFFSETS) / expected[:, 0])
    assert (ours["not_decreasing"] == (np.diff(microns) >= 0).any(axis=1)).all()


def test_histories_stop_at_work_and_at_gaps(insert, rows):
    years = [2010, 2011, 2012, 2013, 2014, 2016]
    insert("agency.section", "section_id, construction_date", ("A", "2002-07-01"))
    insert(
        "agency.survey",
        "section_id, survey_date, measure, value",
        *[("A", date(year, 7, 1), "iri", year - 2009) for year in years],
    )
    insert(
        "agency.treatment",
        "section_id, treatment_date, work, work_class",
        ("A", "2013-02-01", "p", "patching"),
    )
    insert(
        "agency.traffic",
        "section_id, year, esal",
        *[("A", year, 2e5) for year in range(2005, 2010)],
        ("A", 2004, 9e9),
        ("A", 2010, 9e6),
    )
    for year in years[:3]:
        insert("agency.deflection", SENSOR, *drop([year - 1900, 50, 40, 30, 20, 10], day=date(year, 5, 1)))
    assert rows(
        "select year(origin_date), last_iri, next_iri, d0_micron, next_d0_micron, round(surface_age_years), "
        "round(five_year_esal), traffic_class from mart.two_year_history order by 1"
    ) == [
        (2010, 1, 2, 110, 111, 8, 1e6, 1),
        (2011, 2, 3, 111, 112, 9, 9.8e6, 3),
        (2013, 4, 5, None, None, 11, 9.8e6, 3),
    ]
    assert rows(
        "select prior_iri, last_iri, next_iri, prior_d0_micron, prior_sci_micron from mart.three_year_history"
    ) == [(1, 2, 3, 110, 70)]


@pytest.fixture(scope="module")
def studied(simulated_db, tmp_path_factory):
    db = shutil.copy(simulated_db, tmp_path_factory.mktemp("deflection") / "studied.duckdb")
    return db, pavecast.study("deflection", db, max_rows=100)


def test_the_whole_grid_stands_beside_last_value(studied):
    db, outcome = studied
    grid = pavecast.sql("from results.deflection_grid", db)
    assert grid[~grid["scaled"]].groupby(["target", "given_d0"]).size().tolist() == [5 * 2 * 3] * 3
    assert grid.notna().all(axis=None)
    assert not grid["inputs"].str.contains("next_").any()
    last = pavecast.sql(
        "select avg((origin_value - actual) ** 2) from results.prediction "
        "where target = 'd0' and model = 'svr s1 2y'",
        db,
    )
    assert np.allclose(outcome.tables["results.deflection_d0"]["last_value_mse"], last.iloc[0, 0])
    assert len(pavecast.sql("from results.deflection_segment where mlp is not null", db)) == 20
    assert pavecast.sql("from results.deflection_setting", db)["model"].nunique() == 12


def test_published_errors_and_the_ten_segments_follow_the_units(studied):
    db, outcome = studied
    d0, iri = (
        pavecast.sql(f"from results.deflection_{name}", db, units="us").set_index(["learner", "scenario"])
        for name in ("d0", "iri where given_d0")
    )
    assert d0["published_mse_3y"]["mlp", 5] == pytest.approx(20 / 25.4**2)
    assert d0["published_mse_2y"]["mlp", 1] == np.inf
    assert iri["published_mse_2y"]["svr", 5] == pytest.approx(0.06 * 63.36**2)
    assert np.allclose(d0["mse_2y"] * 25.4**2, outcome.tables["results.deflection_d0"]["mse_2y"])
    query = "select mse from results.deflection_grid where target = 'd0' and model = 'svr s5 2y'"
    assert pavecast.sql(query, db, units="us").iloc[0, 0] == pytest.approx(d0["mse_2y"]["svr", 5])
    field = pavecast.sql(
        "select count(*), bool_and(abs(f.actual - h.next_d0_mil) < 1e-6) "
        "from results.deflection_field as f join mart.two_year_history as h using (section_id, origin_date) "
        "where target = 'd0' group by history_years",
        db,
        units="us",
    )
    assert field.to_numpy().tolist() == [[10, True]] * 2


def test_scaling_lifts_svr_and_the_network(studied):
    scaling = studied[1].tables["results.deflection_scaling"]
    assert len(scaling) == 2 * 2 * 3 * 2
    assert (scaling["scaled_r2"] > scaling["unscaled_r2"]).all()


def test_predicted_d0_knows_nothing_of_its_own_site(insert):
    """Next year's IRI is next year's D0, which is pure chance: only a leak could make predicted D0 useful."""
    rng = np.random.default_rng(0)
    readings, drops = [], []
    for number in range(90):
        first, second = rng.uniform(200, 600, 2)
        iri = [("2020-07-01", "iri", 1.0), ("2021-07-01", "iri", 1 + second / 200)]
        readings += [(f"S{number}", *reading) for reading in iri]
        drops += drop([first, 50], offsets=[0, 90], section=f"S{number}")
        drops += drop([second, 50], offsets=[0, 90], section=f"S{number}", day="2021-06-01")
    insert("agency.deflection", SENSOR, *drops)
    insert("agency.survey", "section_id, survey_date, measure, value", *readings)
    pavecast.study("deflection")
    scores = pavecast.sql(
        "select slice, max(value) as r2 from results.metric "
        "where metric = 'r2' and model like 'svr%scaled +d0' group by slice order by slice"
    )
    assert (scores["r2"] < 0.35).all() and len(scores) == 2


def test_ltpp_without_basins_runs_the_iri_half(real_db, copy_of):
    copy_of(real_db)
    tables = pavecast.study("deflection", max_rows=500).tables
    assert "results.deflection_d0" not in tables
    assert set(tables["results.deflection_iri"]["scenario"]) == {1, 4, 5}
    scaling = tables["results.deflection_scaling"]
    assert scaling["unscaled_r2"].max() < 0.1 and scaling["scaled_r2"].min() > 0.7


def test_too_few_histories_are_refused(db):
    with pytest.raises(PavecastError, match="consecutive years"):
        pavecast.study("deflection")
