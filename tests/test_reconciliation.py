"""Derived columns of the real data against FHWA's independent columns and against physical bounds."""

import pytest

import pavecast
from warehouse.checks import offenders

FHWA = """join core.ltpp_section using (section_id)
    join ltpp.mon_dis_ac_crack_index using (state_code, shrp_id, survey_date)"""
INPUTS = """core.period join core.ltpp_section using (section_id)
    join ltpp.trf_esal_inputs_summary using (state_code, shrp_id, construction_no)"""

# The rows, what should hold for each, and the least share for which it must.
AGREEMENTS = {
    "cracking": (
        f"core.survey {FHWA} where measure = 'cracking'",
        "abs(value - hpms16_cracking_percent_ac) <= 1",
        1,
    ),
    "fatigue area and survey length": (
        f"core.distress {FHWA}",
        "abs(100 * fatigue_cracking_m2 / survey_length_m / survey_width_m - mepdg_cracking_percent_ac) <= 1.5",
        1,
    ),
    "cracking within the wheel paths": (
        "core.ltpp_cracking join core.distress using (section_id, survey_date)",
        "cracking <= 100 * 2 / survey_width_m + 1",
        0.999,
    ),
    "iri": (
        """(select any_value(value) as value, avg(iri_left_wheel_path + iri_right_wheel_path) / 2 as paths
        from core.survey join core.ltpp_section using (section_id)
        join ltpp.mon_hss_profile_section using (state_code, shrp_id)
        where measure = 'iri' and survey_date = visit_date group by section_id, survey_date)""",
        "abs(value - paths) < 0.002",
        1,
    ),
    "rutting": (
        """(select any_value(value) as value, avg(max_mean_depth_1_8) as deeper
        from core.survey join core.ltpp_section using (section_id)
        join ltpp.mon_t_prof_index_section using (state_code, shrp_id, survey_date)
        where measure = 'rutting' group by section_id, survey_date)""",
        "value between deeper / 2 - 0.001 and deeper + 0.001",
        1,
    ),
    "flexible pavement": (INPUTS, "is_flexible = (pave_type_esal in (1, 2))", 1),
    "surface": (INPUTS, "(surface = 'asphalt') = (pave_type_esal in (1, 2, 6))", 0.998),
    "slab thickness": (
        f"{INPUTS} where pave_type_esal = 5",
        "abs(d_value - concrete_thickness_mm) <= 25",
        0.95,
    ),
    "periods in order": ("core.period", "end_date >= start_date", 1),
    "surface laid by its period": (
        "core.period where construction_no > 1",
        "surface_date <= start_date + 400",
        1,
    ),
    "overlay within the asphalt": ("core.period", "overlay_thickness_mm <= asphalt_thickness_mm + 0.01", 1),
    "no overlay as old as its road": (
        "core.period join core.section using (section_id) where overlay_thickness_mm > 0",
        "surface_date is distinct from construction_date",
        1,
    ),
    "surveys within their period": (
        "core.survey join core.period using (section_id, construction_no)",
        "survey_date between start_date and coalesce(end_date, survey_date)",
        1,
    ),
    "loads in a year of two assignments": (
        """(select *, esal / nullif(trucks_per_day, 0) as load, lag(load) over w as before, lead(load) over w as after
        from core.ltpp_traffic window w as (partition by state_code, shrp_id order by year))
        semi join (select state_code, shrp_id, year(assign_date) as year from ltpp.experiment_section
            where construction_no > 1 and assign_date = cn_assign_date) using (state_code, shrp_id, year)""",
        "load < 1.5 * greatest(before, after)",
        0.99,
    ),
    "climate cell": (
        "core.ltpp_place",
        """abs((merra_id + 5759) // 576 * 0.5 - 90 - latitude) < 0.76
        and abs((merra_id + 5759) % 576 * 0.625 - 180 - longitude) < 0.95""",
        0.995,
    ),
    "controls left alone at first": (
        """core.section as s join core.period using (section_id) where is_control and construction_no = 1""",
        """not exists (from core.treatment as t where t.section_id = s.section_id
            and work_class in ('overlay', 'skin') and treatment_date < start_date + 730)""",
        0.9,
    ),
    "ages in order": (
        "mart.origin",
        # A road rebuilt by an overlay counts as complete some days after it.
        "skin_age_years between 0 and surface_age_years and surface_age_years <= age_years + 0.1",
        1,
    ),
    "skin of a road never resurfaced": (
        "mart.origin where last_surfacing_code is null and overlays = 0",
        "skin_age_years = surface_age_years",
        1,
    ),
    "worst reading": (
        "mart.origin where measure = 'iri'",
        "worst_iri >= origin_value and below_peak >= 0",
        1,
    ),
    "last overlay": (
        "mart.origin where overlays = 1 and overlay_thickness_mm > 0",
        "last_overlay_mm < overlay_thickness_mm + 26",
        0.97,
    ),
    "exposure since construction": (
        "mart.cracking_survey join core.section using (section_id)",
        "age_years <= (survey_date - construction_date) / 365.25 and coalesce(surface_age_years, 0) >= 0",
        1,
    ),
    "weather a year": (
        "mart.cracking_survey where age_years > 1",
        "precipitation_mm / age_years between 20 and 5000 and freeze_thaw_days / age_years < 366",
        1,
    ),
    "asphalt by role": (
        "mart.cracking_survey as c join core.period as p using (section_id, construction_no)",
        "c.overlay_thickness_mm + surface_thickness_mm + binder_thickness_mm <= asphalt_thickness_mm + 0.01",
        1,
    ),
    "onset bracket": ("mart.crack_onset", "sound_until_years between 0 and cracked_by_years", 1),
}


@pytest.mark.parametrize("name", AGREEMENTS)
def test_agreement(real_db, name):
    rows, holds, least = AGREEMENTS[name]
    query = f"select count(holds), avg(holds::integer) from (select {holds} as holds from {rows})"
    compared, share = pavecast.sql(query, real_db).iloc[0]
    assert compared > 50
    assert share >= least


@pytest.mark.parametrize(
    ("check", "where", "most"),
    [
        ("overlay_disagrees", "overlay_thickness_mm < laid_mm", 50),
        ("overlay_disagrees", "overlay_thickness_mm > laid_mm", 50),
        ("climate_disagrees", "true", 0),
        ("structure_disagrees", "true", 0),
        ("traffic_disagrees", "true", 1),
        ("distress_out_of_range", "true", 4),
    ],
)
def test_checks_find_only_the_sources_own_disagreements(real_db, check, where, most):
    assert len(pavecast.sql(f"from ({offenders(check)}) where {where}", real_db)) <= most


def test_thick_overlays_of_sps_5_are_thicker_than_its_thin_ones(real_db):
    query = """
        select right(section_id, 2) in ('03', '04', '07', '08') as thick, median(overlay_thickness_mm)
        from (
            select section_id, arg_min(overlay_thickness_mm, construction_no) as overlay_thickness_mm from core.period
            where experiment = 'SPS-5' and overlay_thickness_mm > 0 and right(section_id, 2) between '02' and '09'
            group by section_id
        )
        group by thick order by thick"""
    thin, thick = pavecast.sql(query, real_db).iloc[:, 1]
    assert thick - thin > 50


@pytest.mark.parametrize(
    ("measure", "cut", "bias", "error"),
    [
        ("cracking", {"mon_dis_ac_rev": ["wp_length_cracked"],
                      "mon_dis_ac_crack_index": ["hpms16_cracking_percent_ac"]}, 0.5, 2.6),
        ("rutting", {"mon_t_prof_index_section": ["llh_depth_1_8_mean", "rlh_depth_1_8_mean"]}, 0.8, 0.8),
        ("iri", {"mon_hss_profile_section": ["mri", "iri_left_wheel_path"]}, 0.05, 0.12),
    ],
)  # fmt: skip
def test_stand_ins_are_close_to_the_full_figure(real_db, copy_of, measure, cut, bias, error):
    """Run with -s to see the figures."""
    copy_of(real_db)
    query = f"select section_id, survey_date, value, basis from core.survey where measure = '{measure}'"
    full = pavecast.sql(f"{query} and basis is null")
    for table, columns in cut.items():
        pavecast.sql(f"update ltpp.{table} set {', '.join(f'{name} = null' for name in columns)}", write=True)
    both = full.merge(pavecast.sql(f"{query} and basis is not null"), on=["section_id", "survey_date"])
    miss = both["value_y"] - both["value_x"]
    print(f"{measure}: {len(both)} surveys, bias {miss.mean():.3f}, mean error {miss.abs().mean():.3f},",
          f"90% within {miss.abs().quantile(0.9):.2f}")  # fmt: skip
    assert len(both) > 0.98 * len(full)
    assert abs(miss.mean()) < bias
    assert miss.abs().mean() < error
