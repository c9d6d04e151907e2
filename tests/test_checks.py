"""Each check on a few rows with one planted fault."""

import pytest

import pavecast

SURVEY = "agency.survey", "section_id, survey_date, measure, value"
PROFILE = "STATE_CODE, SHRP_ID, CONSTRUCTION_NO, VISIT_NO, RUN_NUMBER, VISIT_DATE, MRI"


def profile(insert, shrp_id, *readings, period=1):
    rows = [(1, shrp_id, period, f"{period}{year}", 1, f"{year}-06-01", iri) for year, iri in readings]
    insert("ltpp.MON_HSS_PROFILE_SECTION", PROFILE, *rows)


@pytest.fixture(autouse=True)
def _sound_section(insert):
    columns = "STATE_CODE, SHRP_ID, CONSTRUCTION_NO, CN_ASSIGN_DATE, PAVEMENT_FAMILY"
    insert("ltpp.EXPERIMENT_SECTION", columns, (1, "1001", 1, "1990-01-01", "ACUB"))
    profile(insert, "1001", (2000, 1.5), (2001, 1.4), (2003, 1.7))


def found():
    findings = pavecast.check()
    faulty = findings.checks.query("found > 0")
    rows = {name: findings.rows(name) for name in faulty.check}
    assert [len(frame) for frame in rows.values()] == faulty.found.tolist()
    return rows


def test_sound_data_with_ordinary_noise_passes():
    assert found() == {}


def test_orphans(insert):
    profile(insert, "1001", (2005, 1.8), (2006, 1.9), period=2)
    profile(insert, "2002", (2005, 1.0))
    insert("ltpp.TRF_TREND", "STATE_CODE, SHRP_ID, CONSTRUCTION_NO, YEAR", (1, "0100", 1, 2000))
    insert("agency.traffic", "section_id, year", ("typo", 2000))
    rows = found()
    assert rows["orphan_ltpp_rows"][["section_id", "missing", "row_count"]].to_numpy().tolist() == [
        ["01-1001", "construction number", 2],
        ["01-2002", "section", 1],
    ]
    assert rows["orphan_agency_rows"].section_id.tolist() == ["typo"]


def test_suspect_values_and_dates(insert):
    insert("agency.section", "section_id, construction_date", ("A", "2000-01-01"))
    insert(
        *SURVEY,
        ("A", "1990-07-01", "iri", 1),
        ("A", "2001-07-01", "iri", 9),
        ("A", "2099-07-01", "cracking", 101),
    )
    columns = "STATE_CODE, SHRP_ID, CONSTRUCTION_NO, LAYER_NO, LAYER_TYPE, REPR_THICKNESS"
    insert("ltpp.TST_L05B", columns, (1, "1001", 1, 2, "GB", 900), (1, "1001", 1, 3, "AC", 900))
    rows = found()
    assert rows["reading_out_of_range"].value.tolist() == [9, 101]
    assert rows["survey_date_suspect"].survey_date.dt.year.tolist() == [1990, 2099]
    assert rows["layer_out_of_range"].layer_no.tolist() == [3]


def test_a_large_improvement_is_unexplained_until_its_work_is_recorded(insert):
    profile(insert, "1001", (2005, 0.8))
    assert found()["unexplained_improvement"][["previous_value", "value"]].to_numpy().tolist() == [[1.7, 0.8]]
    columns = "STATE_CODE, SHRP_ID, CONSTRUCTION_NO, IMP_DATE, IMP_TYPE"
    insert("ltpp.CONSTRUCTION_EVENTS_EXP", columns, (1, "1001", 1, "2004-01-01", 19))
    assert found() == {}


def test_inferred_work_is_listed(insert):
    insert(*SURVEY, *(("A", f"{2000 + n}-07-01", "iri", iri) for n, iri in enumerate([2.5, 2.6, 0.9, 1.0])))
    assert found()["inferred_work"].section_id.tolist() == ["A"]


def test_gaps_and_jumps(insert):
    loads = {1996: 1, 1997: 500, 1998: 500, 1999: 9000, 2000: 9000, 2003: 9000}
    columns = "STATE_CODE, SHRP_ID, CONSTRUCTION_NO, YEAR, ANNUAL_ESAL_TREND"
    insert("ltpp.TRF_TREND", columns, *((1, "1001", 1, *load) for load in loads.items()))
    for table, column in (("TEMP", "MEAN_ANN_TEMP_AVG"), ("PRECIP", "TOTAL_ANN_PRECIP")):
        years = ((1, "1001", year, 10) for year in (2000, 2001, 2002))
        insert(f"ltpp.CLM_VWS_{table}_ANNUAL", f"STATE_CODE, SHRP_ID, YEAR, {column}", *years)
    rows = found()
    gaps = rows["record_gap"].set_index("record").missing_years.map(list)
    assert gaps.to_dict() == {"traffic": [2001, 2002], "climate": [2003]}
    assert rows["traffic_jump"].year.tolist() == [1999]


def test_every_section_is_either_usable_in_a_mart_or_lost_once(insert):
    insert(
        "agency.section", "section_id, surface", ("never surveyed", "asphalt"), ("surveyed once", "asphalt")
    )
    insert(*SURVEY, ("surveyed once", "2000-07-01", "iri", 1))
    marts = pavecast.check().marts
    assert set(marts.groupby("mart").usable.first() + marts.groupby("mart").lost.sum()) == {3}
    pairs = marts.query("mart == 'mart.asphalt_pair'").set_index("sections_without")
    assert pairs.usable.iloc[0] == 1
    assert pairs.lost["surveys"] == 1
    assert pairs.kept_with_blanks["yearly traffic"] == 1


def test_a_large_network_is_followed_by_a_sample(simulated_db, monkeypatch):
    whole = pavecast.check(simulated_db)
    monkeypatch.setattr("warehouse.checks.FOLLOWED_SECTIONS", 50)
    sampled = pavecast.check(simulated_db)
    marts = sampled.marts.groupby("mart")
    assert set(marts.usable.first() + marts.lost.sum()) == {50}
    assert sampled.checks.equals(whole.checks)


def test_concrete_is_lost_for_its_surface_and_not_for_its_distress_surveys(simulated_db):
    pairs = pavecast.check(simulated_db).marts.query("mart == 'mart.asphalt_pair' and lost > 0")
    assert pairs.sections_without.iloc[0] == "an asphalt surface"


def test_an_unknown_check_lists_the_known_ones():
    with pytest.raises(pavecast.PavecastError, match=r"Choose from .*inferred_work"):
        pavecast.check().rows("nonsense")
