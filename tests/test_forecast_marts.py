"""The forecasting marts: hand-worked rows, and no knowledge of the future."""

import math
from datetime import date

import pandas as pd
import pytest

import pavecast

PERIOD = "state_code, shrp_id, construction_no"


@pytest.fixture
def road(insert):
    """Built in 1980, patched within its first period in 1993, and overlaid in 1996."""
    insert(
        "ltpp.experiment_section",
        f"{PERIOD}, cn_assign_date, cn_change_reason, gps_sps, experiment_no",
        (1, "1001", 1, "1988-01-01", None, "G", "1"),
        (1, "1001", 2, "1996-01-01", "19", "G", "6B"),
    )
    insert("ltpp.project_hist_age_exp", "state_code, shrp_id, construction_date", (1, "1001", "1980-01-01"))
    insert("ltpp.construction_events_exp", f"{PERIOD}, imp_date, imp_type", (1, "1001", 1, "1993-01-01", 25))
    readings = {1990: 1.0, 1991: 1.2, 1992: 1.1, 1994: 1.5, 1997: 0.7, 1999: 0.8}
    insert(
        "ltpp.mon_hss_profile_section",
        f"{PERIOD}, visit_no, run_number, visit_date, mri",
        *(
            (1, "1001", 1 + (year > 1996), str(year), 1, f"{year}-01-01", iri)
            for year, iri in readings.items()
        ),
    )


def cracking(insert, *surveys):
    columns = f"{PERIOD}, survey_date, wp_length_cracked, survey_width"
    insert(
        "ltpp.mon_dis_ac_rev",
        columns,
        *((1, "1001", 1 + (year > 1996), f"{year}-01-01", length, 4) for year, length in surveys),
    )


def test_pairs_never_span_work(road, rows):
    assert rows("select year(origin_date), year(target_date), target_value from mart.asphalt_pair order by all") == [
        (1990, 1991, 1.2), (1990, 1992, 1.1), (1991, 1992, 1.1), (1997, 1999, 0.8),
    ]  # fmt: skip


def test_concrete_is_not_in_the_asphalt_mart(road, insert, rows):
    insert("ltpp.tst_l05b", f"{PERIOD}, layer_no, description, layer_type", (1, "1001", 1, 2, 3, "PC"))
    assert rows("select year(origin_date) from mart.asphalt_pair") == [(1997,)]


def test_history_runs_from_the_last_surface(road, insert, rows):
    cracking(insert, (1991, 60.96))
    query = """
        select readings, last_step, below_peak, round(surface_age_years), cracking, worst_iri, overlays
        from mart.origin where measure = 'iri' and year(origin_date) in (1992, 1997) order by origin_date"""
    fall = round(math.log(1.1 / 1.2), 5)
    assert rows(query) == [(3, fall, -fall, 12, 10, 1.2, 0), (1, None, 0, 1, None, 1.5, 1)]


def test_exposure_uses_finished_years_only(road, insert, rows):
    loads = {1987: 10, 1988: 100, 1989: 200, 1990: 300, 1991: 9999}
    insert(
        "ltpp.trf_trend",
        f"{PERIOD}, year, annual_esal_trend",
        *((1, "1001", 1, *load) for load in loads.items()),
    )
    assert rows("select esal from mart.origin where year(origin_date) = 1991") == [(200,)]


def test_the_last_traffic_carries_on_after_its_record_stops(road, insert, rows):
    insert(
        "ltpp.trf_trend",
        f"{PERIOD}, year, annual_esal_trend",
        (1, "1001", 1, 1989, 100),
        (1, "1001", 1, 1990, 300),
    )
    insert(
        "ltpp.clm_vws_precip_annual", "state_code, shrp_id, year, total_ann_precip", (1, "1001", 1992, 700)
    )
    assert rows("select esal, precipitation_mm from mart.origin where year(origin_date) = 1999") == [
        (200, 700)
    ]


def test_a_repair_makes_the_latest_survey_stale_and_sealing_does_not(road, insert, rows):
    cracking(insert, (1995, 10))
    insert("ltpp.construction_events_exp", f"{PERIOD}, imp_date, imp_type", (1, "1001", 3, "2001-01-01", 1))
    assert rows("select measure, year(origin_date), repair_date from mart.latest_survey order by 1") == [
        ("cracking", 1995, date(1996, 1, 1)), ("iri", 1999, None),
    ]  # fmt: skip


def test_onset_is_bracketed_and_sound_surfaces_are_kept(road, insert, rows):
    cracking(insert, (1989, 0), (1990, 0), (1992, 60.96), (1994, 0), (1998, 0), (2001, 0))
    query = """
        select year(surface_date), round(sound_until_years), round(cracked_by_years), is_current, iri_before
        from mart.crack_onset order by 1"""
    assert rows(query) == [(1980, 10, 12, False, None), (1996, 5, None, True, 1.5)]


def test_nothing_recorded_later_changes_an_origin(simulated_db, copy_of):
    db, day = copy_of(simulated_db), "date '2008-06-30'"
    origins = f"from mart.origin where origin_date <= {day} order by section_id, measure, origin_date"
    later = origins.replace("<=", ">")
    before, later_before = pavecast.sql(origins, db), pavecast.sql(later, db)
    pavecast.sql(
        f"""
        update ltpp.mon_hss_profile_section set mri = mri * 2 where visit_date > {day};
        update ltpp.mon_dis_ac_rev set wp_length_cracked = 99, gator_crack_a_l = 99 where survey_date > {day};
        delete from ltpp.mon_t_prof_index_section where survey_date > {day};
        update ltpp.construction_events_exp set imp_type = 19, imp_thickness = 1 where imp_date > {day};
        update ltpp.tst_l05b set repr_thickness = 1 where (state_code, shrp_id, construction_no) in (
            select (state_code, shrp_id, construction_no) from ltpp.experiment_section where cn_assign_date > {day});
        update ltpp.experiment_section set cn_change_reason = '18', status = 'O' where cn_assign_date > {day};
        update ltpp.shrp_info set func_class = 9 where start_date > {day};
        update ltpp.trf_trend set annual_esal_trend = 1, aadtt_all_trucks_trend = 1 where year >= 2008;
        update ltpp.merra_temp_year set temp_avg = 0, freeze_index = 1 where year >= 2008;
        update ltpp.merra_precip_year set precipitation = 0 where year >= 2008""",
        db,
        write=True,
    )
    assert len(before) > 1000
    pd.testing.assert_frame_equal(pavecast.sql(origins, db), before)
    assert not pavecast.sql(later, db).equals(later_before)
