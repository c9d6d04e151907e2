"""Each core view on a few rows, with answers worked out by hand."""

from datetime import date

import pytest

PERIOD = "state_code, shrp_id, construction_no"
EXPERIMENT = f"{PERIOD}, cn_assign_date, cn_change_reason, gps_sps, experiment_no, assign_date"
LAYER = f"{PERIOD}, layer_no, description, layer_type, repr_thickness, matl_code"
RUN = f"{PERIOD}, visit_no, run_number, visit_date, mri"


@pytest.fixture
def road(insert):
    """Built in 1980, sealed in 1992, overlaid in 1995 under a new assignment, chip-sealed in 2000."""
    insert(
        "ltpp.experiment_section",
        EXPERIMENT,
        (1, "1001", 1, "1988-01-01", None, "G", "1", "1988-01-01"),
        (1, "1001", 2, "1992-01-01", "01", "G", "1", "1988-01-01"),
        (1, "1001", 3, "1995-01-01", "51,10", "G", "6S", "1995-01-01"),
        (1, "1001", 4, "2000-01-01", "31", "G", "6S", "1995-01-01"),
    )
    insert("ltpp.project_hist_age_exp", "state_code, shrp_id, construction_date", (1, "1001", "1980-01-01"))


def test_projects_are_not_sections_but_gps_ids_ending_in_00_are(insert, rows):
    insert(
        "ltpp.experiment_section",
        f"{PERIOD}, gps_sps",
        (1, "0100", 1, "S"), (1, "0101", 1, "S"), (2, "0101", 1, "S"), (1, "4100", 1, "G"),
    )  # fmt: skip
    assert rows("select section_id, state from core.section order by all") == [
        ("01-0101", "Alabama"), ("01-4100", "Alabama"), ("02-0101", "Alaska"),
    ]  # fmt: skip


def test_a_site_is_a_climate_cell_with_projects_kept_whole(insert, rows):
    cells = {"0101": 10, "0102": 11, "0501": 11, "0502": 12, "1001": 12, "1002": 13}
    insert("ltpp.experiment_section", PERIOD, *((1, shrp_id, 1) for shrp_id in [*cells, "1003"]))
    insert(
        "ltpp.merra_grid_section", "state_code, shrp_id, merra_id", *((1, *cell) for cell in cells.items())
    )
    assert rows("select site_id, list(shrp_id order by shrp_id) from core.section group by 1 order by 1") == [
        ("01-1003", ["1003"]),
        ("cell-10", ["0101", "0102", "0501", "0502", "1001"]),
        ("cell-13", ["1002"]),
    ]


def test_coordinates_find_the_cell_and_a_project_lends_its_own(insert, rows):
    insert("ltpp.experiment_section", PERIOD, (1, "0101", 1))
    insert(
        "ltpp.section_coordinates",
        "state_code, shrp_id, latitude, longitude",
        (1, "0100", 40.1, -100.2), (1, "1001", 39.9, -99.8), (1, "1002", 40.3, -100.0),
    )  # fmt: skip
    # Row 260 of 0.5 degrees and column 128 of 0.625: 260 * 576 + 128 - 5759.
    assert rows("select shrp_id, site_id from core.section order by 1") == [
        ("0101", "cell-144129"), ("1001", "cell-144129"), ("1002", "cell-144705"),
    ]  # fmt: skip


def test_class_is_the_latest_and_does_not_multiply_sections(road, insert, rows):
    columns = "state_code, shrp_id, start_date, func_class"
    insert("ltpp.shrp_info", columns, (1, "1001", "1990-01-01", 2), (1, "1001", "1999-01-01", 11))
    assert rows("select functional_class, monitored from core.section") == [("Urban interstate", True)]


def test_treatments_come_from_events_and_from_reasons_that_events_lack(road, insert, rows):
    insert("ltpp.construction_events_exp", f"{PERIOD}, imp_date, imp_type", (1, "1001", 3, "1995-02-01", 51))
    assert rows("select treatment_date, work_code, work_class from core.treatment order by all") == [
        (date(1992, 1, 1), 1, "sealing"),
        (date(1995, 1, 1), 10, "off lane"),
        (date(1995, 2, 1), 51, "overlay"),
        (date(2000, 1, 1), 31, "skin"),
    ]


def test_only_an_overlay_resets_surface_age(road, rows):
    query = "select year(end_date), year(surface_date), round(surface_age_years) from core.period order by start_date"
    assert rows(query) == [(1992, 1980, 8), (1995, 1980, 12), (2000, 1995, 0), (None, 1995, 5)]


def test_structure_leaves_out_the_subgrade_and_removed_layers(road, insert, rows):
    insert(
        "ltpp.tst_l05b",
        LAYER,
        (1, "1001", 3, 1, 7, "SS", 3000, 102),
        (1, "1001", 3, 2, 5, "GB", 200, 303),
        (1, "1001", 3, 3, 3, "AC", 100, 1),
        (1, "1001", 3, 4, 9, "AC", 0, 2),
        (1, "1001", 3, 5, 1, "AC", 50, 13),
        (1, "1001", 3, 6, 9, "AC", 20, 2),
    )
    insert(
        "ltpp.analysis_tst_ac",
        f"{PERIOD}, layer_no, air_voids_avg_wp",
        (1, "1001", 3, 3, 4),
        (1, "1001", 3, 5, 6),
    )
    assert rows("select count(*), sum(thickness_mm) from core.layer") == [(5, 370)]
    assert rows("""
        select layer_count, asphalt_thickness_mm, overlay_thickness_mm, base_thickness_mm, subgrade_material_code,
            air_voids_pct
        from core.period where construction_no = 3""") == [(5, 170, 50, 200, 102, 6)]


def test_an_overlay_can_be_concrete_and_a_seal_coat_is_no_surface(road, insert, rows):
    insert(
        "ltpp.tst_l05b",
        LAYER,
        (1, "1001", 1, 2, 3, "AC", 100, 1),
        (1, "1001", 2, 2, 3, "AC", 100, 1), (1, "1001", 2, 3, 1, "PC", 150, 4),
        (1, "1001", 3, 2, 3, "PC", 200, 4), (1, "1001", 3, 3, 2, "AC", 5, 71),
    )  # fmt: skip
    query = "select surface from core.period where construction_no <= 3 order by construction_no"
    assert rows(query) == [("asphalt",), ("concrete",), ("concrete",)]


def test_density_is_measured_else_from_specific_gravity(road, insert, rows):
    layer = f"{PERIOD}, layer_no"
    insert("ltpp.analysis_tst_ac", f"{layer}, bsg", (1, "1001", 2, 2, 2.0), (1, "1001", 2, 3, 2.0))
    insert(
        "ltpp.ac_density_meas",
        f"{layer}, reading_no, density",
        (1, "1001", 1, 3, 1, 2300),
        (1, "1001", 1, 3, 2, 2400),
    )
    assert rows("select density_kg_m3, density_measured from core.layer order by layer_no") == [
        (1994, False),
        (2350, True),
    ]


def test_surveys_average_the_days_runs(road, insert, rows):
    insert(
        "ltpp.mon_hss_profile_section",
        RUN,
        (1, "1001", 1, "a", 1, "1990-05-01", 1.0),
        (1, "1001", 1, "a", 2, "1990-05-01", 1.2),
    )
    insert(
        "ltpp.mon_t_prof_index_section",
        f"{PERIOD}, visit_no, run_number, survey_date, llh_depth_1_8_mean, rlh_depth_1_8_mean",
        (1, "1001", 1, "a", 1, "1990-05-01", 2, 4),
        (1, "1001", 1, "b", 1, "1990-05-01", 4, 6),
    )
    insert(
        "ltpp.mon_dis_ac_rev",
        f"{PERIOD}, survey_date, wp_length_cracked, survey_width",
        (1, "1001", 1, "1990-05-01", 76.2, 4),
    )
    assert rows("select measure, value, runs from core.survey order by 1") == [
        ("cracking", 12.5, 1), ("iri", 1.1, 2), ("rutting", 4, 2),
    ]  # fmt: skip


def test_a_survey_counts_without_its_section_or_period(insert, rows):
    insert("ltpp.mon_hss_profile_section", RUN, (9, "1803", 2, "a", 1, None, 1.5))
    insert(
        "ltpp.mon_hss_visit_no", "state_code, shrp_id, visit_no, visit_date", (9, "1803", "a", "1990-05-01")
    )
    assert rows("select section_id, survey_date, construction_no from core.survey") == [
        ("09-1803", date(1990, 5, 1), 2)
    ]
    assert rows("select site_id, origin_value, surface from mart.origin") == [("09-1803", 1.5, "asphalt")]


def test_a_survey_without_a_construction_number_takes_that_of_its_date(road, insert, rows):
    columns = "state_code, shrp_id, survey_date, hpms16_cracking_percent_ac"
    insert("ltpp.mon_dis_ac_crack_index", columns, (1, "1001", "1990-01-01", 7), (1, "1001", "1996-01-01", 2))
    assert rows("select construction_no, value from core.survey order by 1") == [(1, 7), (3, 2)]


def test_falls_without_work_are_flagged_and_kept(road, insert, rows):
    insert(
        "ltpp.mon_dis_ac_rev",
        f"{PERIOD}, survey_date, long_crack_wp_l_l, long_crack_wp_l_m, long_crack_wp_seal_l_l, "
        "wp_length_cracked, survey_width",
        (1, "1001", 1, "1989-01-01", 30, 10, 5, 40, 4),
        (1, "1001", 1, "1990-01-01", 20, 0, 0, 20, 4),
        (1, "1001", 3, "1996-01-01", 0, 0, 0, 0, 4),
    )
    query = "select wheel_path_longitudinal_m, longitudinal_fell from core.distress order by survey_date"
    assert rows(query) == [(40, False), (20, True), (0, False)]
    assert rows("select improved from core.survey order by survey_date") == [(False,), (True,), (False,)]


def test_traffic_counts_each_assignment_once_and_never_adds_rates(road, insert, rows):
    insert(
        "ltpp.trf_trend",
        f"{PERIOD}, year, annual_esal_trend, aadtt_all_trucks_trend",
        (1, "1001", 1, 1994, 1000, 50), (1, "1001", 2, 1994, 1000, 50),
        (1, "1001", 1, 1995, 300, 60), (1, "1001", 2, 1995, 300, 60), (1, "1001", 3, 1995, 800, 60),
        (1, "1001", 4, 2001, 900, 70), (1, "1001", 9, 2001, 900, 70),
        (1, "1001", 8, 2002, 950, 80), (1, "1001", 9, 2002, 950, 80),
    )  # fmt: skip
    assert rows("select year, esal, trucks_per_day, period_known from core.traffic_year order by 1") == [
        (1994, 1000, 50, True), (1995, 1100, 60, True), (2001, 900, 70, True), (2002, 950, 80, False),
    ]  # fmt: skip


def test_traffic_filed_under_a_project_serves_its_sections(insert, rows):
    insert(
        "ltpp.experiment_section",
        f"{PERIOD}, gps_sps",
        *((1, name, 1, "S") for name in ("0100", "0101", "0102")),
    )
    insert(
        "ltpp.trf_trend",
        f"{PERIOD}, year, annual_esal_trend",
        (1, "0100", 1, 1995, 500),
        (1, "0102", 1, 1995, 700),
    )
    assert rows("select section_id, esal from core.traffic_year order by 1") == [
        ("01-0101", 500),
        ("01-0102", 700),
    ]


def test_climate_prefers_merra_sums_whole_years_and_falls_back_on_stations(road, insert, rows):
    insert("ltpp.merra_grid_section", "state_code, shrp_id, merra_id", (1, "1001", 7))
    insert("ltpp.merra_precip_year", "merra_id, year, precipitation", (7, 1990, 800))
    months = [(7, 1991, month, 50) for month in range(1, 13)]
    insert("ltpp.merra_precip_month", "merra_id, year, month, precipitation", *months, (7, 1992, 1, 60))
    station = "state_code, shrp_id, year, total_ann_precip"
    insert("ltpp.clm_vws_precip_annual", station, (1, "1001", 1989, 700), (1, "1001", 1990, 999))
    insert(
        "ltpp.clm_vws_temp_month",
        "state_code, shrp_id, year, month, mean_mon_temp_avg",
        (1, "1001", 1992, 1, -3),
    )
    assert rows("select year, precipitation_mm from core.climate_year order by 1") == [
        (1989, 700),
        (1990, 800),
        (1991, 600),
    ]
    assert rows("select precipitation_mm, temperature_c from core.climate_month where year = 1992") == [
        (60, -3)
    ]


def yearly(insert, section, measure, *values):
    readings = [(section, f"{2000 + n}-07-01", measure, value) for n, value in enumerate(values)]
    insert("agency.survey", "section_id, survey_date, measure, value", *readings)


def test_resurfacing_is_inferred_from_a_leap_and_not_from_noise(insert, rows):
    yearly(insert, "resurfaced", "iri", 2.0, 2.2, 0.9, 1.0)
    yearly(insert, "noisy", "iri", 2.0, 2.2, 1.8, 2.3)
    yearly(insert, "one bad reading", "iri", 1.0, 2.2, 1.1, 1.2)
    yearly(insert, "recorded", "iri", 2.0, 2.2, 0.9)
    insert(
        "agency.treatment", "section_id, treatment_date, work", ("recorded", "2002-05-01", "Mill and fill")
    )
    assert rows("select section_id, treatment_date, work_class, inferred from core.treatment order by 1") == [
        ("recorded", date(2002, 5, 1), "overlay", False),
        ("resurfaced", date(2001, 12, 31), "overlay", True),
    ]
    assert rows(
        "select list(construction_no order by survey_date) from core.survey where section_id = 'resurfaced'"
    ) == [([1, 1, 2, 2],)]
    assert rows("select count(*) from mart.pair where section_id in ('noisy', 'one bad reading')") == [(12,)]


def test_a_measure_that_falls_with_wear_leaps_upwards(insert, rows):
    insert("agency.measure", "measure, minimum, maximum, falls_with_wear", ("pci", 0, 100, True))
    yearly(insert, "a", "pci", 90, 60, 55, 95)
    assert rows("select resurfacing_step from core.measure where measure = 'pci'") == [(20,)]
    assert rows("select construction_no, start_date from core.period order by 1") == [
        (1, None),
        (2, date(2002, 12, 31)),
    ]
