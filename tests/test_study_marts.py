"""The marts of the cracking and roughness studies, on a few rows worked by hand."""

from datetime import date

import pytest

from modeling.studies.cracking import recipe as cracking
from modeling.studies.roughness import recipe as roughness

KEY = (48, "1001")
PERIOD = "STATE_CODE, SHRP_ID, CONSTRUCTION_NO"


@pytest.fixture(autouse=True)
def section(insert):
    """Entered in 2001 and overlaid on 1 January 2005. Each day brings 1,000 ESAL and 2 mm of rain."""
    entry = date(2001, 1, 1)
    insert(
        "ltpp.EXPERIMENT_SECTION",
        f"{PERIOD}, ASSIGN_DATE, CN_ASSIGN_DATE",
        (*KEY, 1, entry, entry),
        (*KEY, 2, entry, date(2005, 1, 1)),
    )
    first = [(1, 7, "SS", None, 104), (2, 5, "GB", 200, 303), (3, 3, "AC", 80, 1)]
    layers = [(*KEY, 1, *layer) for layer in first] + [
        (*KEY, 2, *layer) for layer in [*first, (4, 1, "AC", 50, 1)]
    ]
    insert(
        "ltpp.TST_L05B", f"{PERIOD}, LAYER_NO, DESCRIPTION, LAYER_TYPE, REPR_THICKNESS, MATL_CODE", *layers
    )
    insert(
        "ltpp.ANALYSIS_TST_AC",
        f"{PERIOD}, LAYER_NO, AIR_VOIDS_AVG_WP, BSG",
        (*KEY, 1, 3, 4, 2.0),
        (*KEY, 2, 3, 3, 2.0),
        (*KEY, 2, 4, 7, 2.2),
    )
    insert("ltpp.AC_DENSITY_MEAS", f"{PERIOD}, LAYER_NO, READING_NO, DENSITY", (*KEY, 2, 4, 1, 2300))
    years = {year: 365 + (year == 2004) for year in range(2000, 2008) if year != 2000}
    insert(
        "ltpp.TRF_TREND",
        f"{PERIOD}, YEAR, ANNUAL_ESAL_TREND",
        *((*KEY, n, y, 1000 * days) for y, days in years.items() for n in (1, 2) if y != 2002),
    )
    insert(
        "ltpp.CLM_VWS_PRECIP_ANNUAL",
        "STATE_CODE, SHRP_ID, YEAR, TOTAL_ANN_PRECIP",
        *((*KEY, y, 2 * days) for y, days in years.items()),
    )
    insert(
        "ltpp.CLM_VWS_TEMP_ANNUAL",
        "STATE_CODE, SHRP_ID, YEAR, MEAN_ANN_TEMP_AVG",
        *((*KEY, y, y - 1990) for y in years),
    )
    insert(
        "ltpp.MON_DIS_AC_REV",
        f"{PERIOD}, SURVEY_DATE, WP_LENGTH_CRACKED, SURVEY_WIDTH",
        (*KEY, 1, date(2002, 1, 1), 0, 4),
        (*KEY, 1, date(2003, 1, 1), 30.48, 4),
        (*KEY, 1, date(2004, 1, 1), 60.96, 4),
        (*KEY, 2, date(2005, 4, 11), 0, 4),
    )


def test_inputs_accumulate_from_the_periods_start_to_each_survey(db):
    rows = cracking.surveys(db)
    days = [365, 730, 1095, 100]
    assert list(rows["wheel_path_cracking"]) == pytest.approx([0, 5, 10, 0])
    assert list(rows["age_years"] * 365.25) == pytest.approx(days)
    assert list(rows["esal"] / 1000) == pytest.approx(days)
    assert list(rows["precipitation_mm"] / 2) == pytest.approx(days)
    assert list(rows["temperature_c"]) == [11, 12, 13, 15]
    assert list(rows["crack_initiation_age"].fillna(0) * 365.25) == pytest.approx([730, 730, 730, 0])


def test_months_replace_their_year(db, insert):
    months = [(*KEY, 2005, month, rain) for month, rain in [(1, 10), (2, 20), (3, 30), (4, 90), (5, 500)]]
    insert("ltpp.CLM_VWS_PRECIP_MONTH", "STATE_CODE, SHRP_ID, YEAR, MONTH, TOTAL_MON_PRECIP", *months)
    assert cracking.surveys(db)["precipitation_mm"].iloc[-1] == pytest.approx(60 + 90 / 3)


def test_structure_and_mix_go_by_layer_role(db):
    columns = [
        "layer_count",
        "overlay_thickness_mm",
        "surface_air_voids_pct",
        "density_kg_m3",
        "subgrade_material",
    ]
    rows = cracking.surveys(db)[columns].to_numpy().tolist()
    assert (rows[0], rows[-1]) == ([3, 0, 4, 1994, "fine-grained"], [4, 50, 3, 2300, "fine-grained"])


def test_region_and_construction_numbers_select_rows(db):
    assert len(cracking.surveys(db, ["texas"], [2])) == 1
    assert len(cracking.surveys(db, ["all"])) == 4
    assert cracking.surveys(db, ["Ohio"]).empty


@pytest.fixture
def profiles(insert):
    visits = [
        (1, "2001-06-01", 1.0),
        (1, "2003-06-01", 1.2),
        (1, "2003-08-01", 1.25),
        (1, "2004-06-01", 1.5),
        (2, "2005-02-01", 0.7),
    ]
    rows = [(*KEY, period, day, 1, day, iri) for period, day, iri in visits]
    insert("ltpp.MON_HSS_PROFILE_SECTION", f"{PERIOD}, VISIT_NO, RUN_NUMBER, VISIT_DATE, MRI", *rows)


def test_pairs_skip_short_gaps_and_work_and_know_only_the_past(db, profiles):
    rows = roughness.pairs(db, all_pairs=True, allow_gaps=True)
    found = rows[["initial_iri", "iri", "wheel_path_cracked_m", "temperature_c"]].fillna(-1).round(2)
    assert found.to_numpy().tolist() == [
        [1.0, 1.2, -1, -1],
        [1.0, 1.25, -1, -1],
        [1.0, 1.5, -1, -1],
        [1.2, 1.5, 30.48, 12],
        [1.25, 1.5, 30.48, 12],
    ]
    assert len(set(roughness.FEATURES) & set(rows)) == 35


def test_the_seed_draws_one_pair_a_section_among_those_with_distress(db, profiles):
    assert {roughness.pairs(db, seed=seed)["initial_iri"].item() for seed in range(6)} == {1.2, 1.25}
