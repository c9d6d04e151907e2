"""Values that LTPP's tables invite one to get wrong, on a few rows worked by hand."""

from datetime import date

import pytest

import pavecast
from warehouse.checks import offenders

SECTION = "state_code, shrp_id"
PERIOD = f"{SECTION}, construction_no"
KEY = (1, "1001")
SOIL, BASE = (7, "SS", None), (5, "GB", 200)


@pytest.fixture
def road(insert):
    """Adds rows to one section, which was built in 1980. Its periods start in 1988, 1995 and 2005."""

    class Road:
        def put(self, table, columns, *rows):
            insert(f"ltpp.{table}", f"{SECTION}, {columns}", *((*KEY, *row) for row in rows))

        def layers(self, period, *stack):
            columns = "construction_no, layer_no, description, layer_type, repr_thickness"
            self.put("tst_l05b", columns, *((period, n, *layer) for n, layer in enumerate(stack, 1)))

        def work(self, *rows):
            self.put("construction_events_exp", "construction_no, imp_date, imp_type, imp_thickness", *rows)

        def cracks(self, *rows):
            columns = "construction_no, survey_date, wp_length_cracked, survey_width"
            self.put("mon_dis_ac_rev", columns, *((*row, 4) for row in rows))

    made = Road()
    starts = enumerate(["1988-01-01", "1995-05-01", "2005-07-02"], 1)
    made.put(
        "experiment_section", "construction_no, cn_assign_date, assign_date", *((n, d, d) for n, d in starts)
    )
    made.put("project_hist_age_exp", "construction_date", ("1980-01-01",))
    return made


def found(check, *columns):
    return pavecast.sql(f"select {', '.join(columns)} from ({offenders(check)})").to_numpy().tolist()


@pytest.mark.parametrize("original_mm", [40, 0])
def test_an_overlay_includes_its_lower_lift_even_on_a_milled_surface(road, rows, original_mm):
    road.layers(2, SOIL, BASE, (4, "AC", 90), (3, "AC", original_mm), (4, "AC", 75), (1, "AC", 50))
    road.cracks((2, "1999-01-01", 0))
    assert rows("select overlay_thickness_mm from core.period where construction_no = 2") == [(125,)]
    assert rows("select overlay_thickness_mm, binder_thickness_mm from mart.cracking_survey") == [(125, 90)]


def test_lifts_are_one_overlay_and_an_unknown_thickness_is_not_the_last_known(road, rows):
    road.work((2, "1995-05-01", 51, 70), (2, "1995-05-09", 19, 50), (3, "2005-07-02", 19, None))
    query = "select overlays, last_overlay_mm from mart.work_history order by treatment_date"
    assert rows(query) == [(1, 70), (1, 120), (2, None)]


def test_a_layer_of_unknown_thickness_or_type_is_not_one_of_none(road, rows):
    road.layers(1, SOIL, BASE, (3, "AC", None))
    road.layers(2, SOIL, BASE, (3, None, 100))
    road.cracks((1, "1990-01-01", 0))
    query = "select asphalt_thickness_mm, base_thickness_mm from core.period where construction_no < 3"
    assert rows(f"{query} order by construction_no") == [(None, 200), (None, None)]
    assert rows("select surface_thickness_mm, base_thickness_mm from mart.cracking_survey") == [(None, 200)]


def test_a_slab_is_no_asphalt_surface_and_no_flexible_pavement(road, rows):
    road.layers(1, SOIL, BASE, (3, "PC", 220))
    road.layers(2, SOIL, BASE, (3, "PC", 220), (4, "AC", 60), (1, "AC", 40))
    road.layers(3, SOIL, BASE, (3, "PC", 0), (4, "AC", 60), (1, "AC", 40))
    road.cracks((2, "1999-01-01", 0))
    query = "select surface_thickness_mm, overlay_thickness_mm, is_flexible from mart.cracking_survey"
    assert rows(query) == [(0, 100, False)]
    assert rows("select list(is_flexible order by construction_no) from core.period") == [
        ([False, False, True],)
    ]


def test_cracking_is_a_share_of_the_recorded_length(road, rows):
    road.cracks((1, "1990-01-01", 304.8))
    road.put("section_general_exp", "section_length", (304.8,))
    assert rows("select value from core.survey") == [(25,)]
    assert rows("select wheel_path_cracking from mart.cracking_survey") == [(25,)]


def test_fhwas_figures_show_a_length_that_was_not_loaded(road, rows):
    road.cracks((1, "1990-01-01", 6.1), (1, "1991-01-01", 304.8))
    road.put("mon_dis_ac_crack_index", "survey_date, hpms16_cracking_percent_ac", ("1991-01-01", 25))
    assert rows("select round(value, 1) from core.survey order by survey_date") == [(0.5,), (25,)]
    assert rows("select distinct survey_length_m from core.distress") == [(305,)]
    assert found("section_length_suspect", "length_m", "round(implied_length_m)") == [[152.4, 305]]


@pytest.mark.parametrize(
    ("year", "loads", "trucks", "expected"),
    [
        (1995, (1000, 2000), (12_000, 24_500), 3000),  # split as the trucks are
        (1995, (2900, 3100), (12_000, 24_500), 3000),  # each a whole year
        (1995, (2900, 3100), (None, None), 3000),  # the dates tell without the trucks
        (1995, (3000, 1500), (36_500, 18_250), 3000),  # the assignments overlap
        (2005, (1500, 1500), (18_250, 18_250), 3000),  # halves at midyear
        (2005, (2950, 3050), (18_250, 18_250), 3000),  # wholes at midyear
    ],
)
def test_a_year_with_two_assignments_counts_once(road, rows, year, loads, trucks, expected):
    first = 1 if year == 1995 else 2
    road.put(
        "trf_trend",
        "construction_no, year, annual_esal_trend, annual_truck_volume_trend, aadtt_all_trucks_trend",
        (first, year, loads[0], trucks[0], 100),
        (first + 1, year, loads[1], trucks[1], 100),
        *([(first, year - 1, 2800, 36_500, 100)] if year == 2005 else []),
    )
    assert rows(f"select esal from core.traffic_year where year = {year}") == [(expected,)]


def test_each_of_two_overlays_in_one_period_dates_the_surveys_after_it(road, rows):
    road.work((2, "1995-05-01", 19, 100), (2, "2003-05-01", 19, 50))
    road.cracks((2, "1998-05-01", 0), (2, "2002-05-01", 90), (2, "2004-05-01", 0))
    assert rows("select list(year(surface_date) order by construction_no) from core.period") == [
        ([1980, 1995, 2003],)
    ]
    for mart in ("mart.cracking_survey", "mart.origin"):
        assert rows(f"select round(surface_age_years) from {mart} order by 1") == [(1,), (3,), (7,)]
    assert rows("""
        select year(surface_date), round(cracked_by_years), last_overlay_mm, is_current
        from mart.crack_onset where is_overlay order by 1""") == [
        (1995, 7, 100, False),
        (2003, None, 50, True),
    ]
    assert len(found("surface_date_suspect", "survey_date")) == 2


def test_an_overlay_from_before_entry_has_no_age_and_a_later_one_takes_its_periods(road, rows):
    old = [SOIL, BASE, (3, "AC", 100), (1, "AC", 40)]
    road.layers(1, *old)
    road.layers(2, *old, (1, "AC", 50))
    road.cracks((1, "1990-01-01", 0), (2, "1997-05-01", 0))
    laid = date(1995, 5, 1)
    assert rows("select surface_date from core.period order by construction_no") == [
        (None,),
        (laid,),
        (laid,),
    ]
    assert rows("select treatment_date, thickness_mm, inferred from core.treatment") == [(laid, 50, True)]
    for mart in ("mart.cracking_survey", "mart.origin"):
        assert rows(f"select round(surface_age_years) from {mart} order by 1") == [(2,), (None,)]


def test_nothing_counts_from_before_the_road_was_built(road, rows):
    pavecast.sql("update ltpp.project_hist_age_exp set construction_date = '1990-07-02'", write=True)
    road.put("clm_vws_precip_annual", "year, total_ann_precip", *((year, 365) for year in range(1988, 1992)))
    loads = {1988: 0, 1989: 0, 1990: 1830, 1991: 3650}
    road.put("trf_trend", "construction_no, year, annual_esal_trend", *((1, *load) for load in loads.items()))
    road.cracks((1, "1989-01-01", 50), (1, "1991-01-01", 0))
    query = "select round(age_years * 365.25), precipitation_mm, esal from mart.cracking_survey"
    assert rows(query) == [(183, 183, 1830)]
    assert rows("select esal from mart.exposure where year = 1991") == [(1830,)]


def test_only_tests_on_the_finished_pavement_away_from_joints_give_d0(road, rows):
    columns = "test_date, test_time, defl_unit_id, point_loc, lane_no, drop_no, drop_load, peak_defl_1"
    peaks = {"J1": 100, "J4": 300, "S1": 2000, "G3": 1500, "P1": 900, "L3": 700}
    road.put(
        "mon_defl_drop_data",
        columns,
        *(("1990-01-01", "0900", "a", 0, k, 1, 566, v) for k, v in peaks.items()),
    )
    assert rows("select count(*) from core.deflection_drop") == [(2,)]
    assert rows("select measure, round(value) from core.survey") == [("d0", 100)]


def test_a_forensic_study_repairs_nothing(road, rows):
    road.work((2, "1995-05-01", 99, None), (3, "2005-07-02", 98, None))
    assert rows("select construction_no, work_class from mart.repair") == [(3, "unknown")]


def test_sections_have_a_zone_their_first_experiment_and_a_control_marker(insert, rows):
    insert(
        "ltpp.experiment_section",
        f"{PERIOD}, gps_sps, experiment_no",
        (1, "0501", 1, "S", "5"), (1, "0501", 2, "G", "6S"), (1, "0502", 1, "S", "5"), (1, "A340", 1, "S", "3"),
        (1, "2340", 1, "G", "1"),
    )  # fmt: skip
    insert(
        "ltpp.clm_vws_temp_annual",
        f"{SECTION}, year, freeze_index_yr",
        (1, "0500", 1990, 84),
        (1, "A340", 1990, 82),
    )
    insert(
        "ltpp.clm_vws_precip_annual",
        f"{SECTION}, year, total_ann_precip",
        (1, "0500", 1990, 500),
        (1, "A340", 1990, 510),
    )
    assert rows("select shrp_id, climate_zone, experiment, is_control from core.section order by 1") == [
        ("0501", "dry, freeze", "SPS-5", True),
        ("0502", "dry, freeze", "SPS-5", False),
        ("2340", None, "GPS-1", False),
        ("A340", "wet, no freeze", "SPS-3", True),
    ]


def test_features_on_a_log_or_root_scale_say_so(rows):
    query = """select column_name from duckdb_columns()
        where table_name = 'asphalt_pair' and regexp_matches(comment, 'log|root')"""
    assert {name for (name,) in rows(query)} >= {"last_step", "first_wear", "trend", "scatter", "iri_trend"}


def test_checks_find_what_the_independent_columns_contradict(road):
    road.layers(1, SOIL, BASE, (3, "AC", 100))
    road.layers(2, SOIL, BASE, (3, "AC", 100), (1, "AC", 50))
    road.work((2, "1995-05-01", 19, 100))
    road.put("trf_esal_inputs_summary", "construction_no, sn_value", (1, 3), (2, 30))
    road.put("mon_dis_ac_rev", "survey_date, gator_crack_a_l", ("1990-01-01", 500), ("1991-01-01", 1500))
    columns = "construction_no, year, annual_esal_trend, aadtt_all_trucks_trend"
    road.put("trf_trend", columns, (1, 1989, 0, 100), (1, 1990, 36_500, 100), (1, 1991, 900_000, 100))
    road.put("clm_vws_precip_annual", "year, total_ann_precip", (1990, 600), (1991, 24))
    months = ((year, month, 50) for year in (1990, 1991) for month in range(1, 13))
    road.put("clm_vws_precip_month", "year, month, total_mon_precip", *months)
    assert found("overlay_disagrees", "overlay_thickness_mm", "laid_mm") == [[50, 100]]
    assert found("structure_disagrees", "structural_number") == [[30]]
    assert found("distress_out_of_range", "largest_m2") == [[1500]]
    assert found("traffic_disagrees", "year") == [[1989], [1991]]
    assert found("climate_disagrees", "year") == [[1991]]


def test_a_road_never_resurfaced_has_a_skin_as_old_as_itself(road, rows):
    road.layers(1, SOIL, BASE, (3, "AC", 100))
    road.cracks((1, "1990-01-01", 0), (1, "1994-01-01", 0))
    assert rows("select round(skin_age_years) from mart.origin order by origin_date") == [(10,), (14,)]
