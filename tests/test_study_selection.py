"""Which rows each study takes, on a few sections worked by hand."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

import pavecast
from modeling.studies.cracking import recipe as cracking
from modeling.studies.deflection.segments import SEGMENT, diverse_segments
from modeling.studies.roughness import recipe as roughness
from modeling.studies.roughness.learners import learners
from pavecast import PavecastError

PERIOD = "STATE_CODE, SHRP_ID, CONSTRUCTION_NO"
# State, id, functional class, whether a slab lies beneath, and bleeding.
SECTIONS = [
    (48, "1001", 1, False, 0),
    (48, "1002", 1, True, 0),
    (48, "1003", 11, False, 0),
    (48, "1004", 1, False, None),
    (48, "1005", None, False, 0),
    (11, "1006", 1, False, 0),
    (87, "1007", 1, False, 0),
]


@pytest.fixture
def sections(insert):
    entry, keys = date(2000, 1, 1), [(state, name, 1) for state, name, *_ in SECTIONS]
    insert(
        "ltpp.EXPERIMENT_SECTION",
        f"{PERIOD}, ASSIGN_DATE, CN_ASSIGN_DATE",
        *((*k, entry, entry) for k in keys),
    )
    insert(
        "ltpp.PROJECT_HIST_AGE_EXP",
        "STATE_CODE, SHRP_ID, CONSTRUCTION_DATE",
        *((*k[:2], entry) for k in keys),
    )
    insert(
        "ltpp.SHRP_INFO",
        "STATE_CODE, SHRP_ID, START_DATE, FUNC_CLASS",
        *((state, name, entry, road) for state, name, road, *_ in SECTIONS),
    )
    insert(
        "ltpp.TST_L05B",
        f"{PERIOD}, LAYER_NO, DESCRIPTION, LAYER_TYPE, REPR_THICKNESS",
        *((state, name, 1, 2, 5, "PC" if slab else "GB", 200) for state, name, _, slab, _ in SECTIONS),
        *((*key, 3, 3, "AC", 100) for key in keys),
    )
    insert(
        "ltpp.TRF_TREND",
        f"{PERIOD}, YEAR, ANNUAL_ESAL_TREND",
        *((*key, year, esal) for key in keys for year, esal in [(2000, 36525), (2001, 9e6)]),
    )
    insert(
        "ltpp.MON_DIS_AC_REV",
        f"{PERIOD}, SURVEY_DATE, WP_LENGTH_CRACKED, SURVEY_WIDTH, LONG_CRACK_WP_L_L, LONG_CRACK_NWP_L_L, BLEEDING",
        *((state, name, 1, "2001-01-01", 1, 4, 1, 1, bleeding) for state, name, *_, bleeding in SECTIONS),
    )
    insert(
        "ltpp.MON_HSS_PROFILE_SECTION",
        f"{PERIOD}, VISIT_NO, RUN_NUMBER, VISIT_DATE, MRI",
        *((*key, day, 1, day, 1.0) for key in keys for day in ("2001-06-01", "2002-06-11")),
    )


def test_every_study_sets_asphalt_over_concrete_aside(db, sections, rows):
    assert list(cracking.surveys(db)["section_id"]) == ["48-1001", "48-1003", "48-1004", "48-1005"]
    assert len(cracking.surveys(db, all_pavements=True)) == 5
    for view in ("roughness_pair", "two_year_history", "longitudinal_cracking"):
        assert rows(f"select section_id from mart.{view} where not is_flexible") == [("48-1002",)]
    with pytest.raises(PavecastError, match=r"1 of 7 pairs of years are left out.*--all-pavements"):
        pavecast.study("deflection")
    with pytest.raises(PavecastError, match="Only 6 rows"):
        pavecast.study("imbalance")
    with pytest.raises(PavecastError, match="Only 7 rows"):
        pavecast.study("imbalance", all_pavements=True)


def test_roughness_takes_complete_cases_on_intercity_roads_in_the_states(db, sections, caplog):
    with caplog.at_level("INFO", "pavecast"):
        pairs = roughness.pairs(db)
    assert list(pairs["section_id"]) == ["48-1001", "48-1005"]
    assert "2 of 6 pairs of surveys are left out for not being in the 50 states" in caplog.text
    assert "No record tells whether 1 of 4 pairs of surveys are on intercity" in caplog.text
    # 375 days at the 100 a day of the year before. The load of 2001 was not yet known.
    assert list(pairs["cumulative_esal"]) == [37500, 37500]
    with pytest.raises(PavecastError, match="Only 7 rows"):
        pavecast.study("roughness", all_pavements=True, all_roads=True, allow_gaps=True)


def test_the_search_can_reach_every_published_setting(rows):
    spaces = {entry.name: entry.learner.space for entry in learners()}
    published = rows("from results.published_roughness_setting where model != 'linear'")
    assert {("xgboost", "n_estimators", "436"), ("mlp", "hidden_layer_sizes", "365")} < set(published)
    for model, setting, value in published:
        if span := model in spaces and spaces[model][setting]:
            assert (
                value in span.choices if hasattr(span, "choices") else span.low <= float(value) <= span.high
            )


def test_the_ten_segments_cover_rare_kinds_of_road_and_serve_both_targets():
    """Four kinds of road, of which one makes up 94 in 100. A random ten would miss most of the others."""
    random = np.random.default_rng(0)
    kinds = np.repeat([0, 1, 2, 3], [188, 4, 4, 4])
    centres = np.array([[0] * 8, [9] * 8, [9, -9] * 4, [-9] * 8])
    rows = pd.DataFrame(centres[kinds] + random.normal(size=(200, 8)), columns=SEGMENT)
    rows = rows.assign(section_id=np.arange(200) // 2, origin_date=np.arange(200) % 2, kind=kinds)
    other = rows[20:].reset_index(drop=True)
    chosen = diverse_segments({"d0": rows, "iri": other})
    ten = rows.loc[chosen["d0"]]
    assert set(ten["kind"]) == {0, 1, 2, 3}
    assert ten["section_id"].nunique() == 10
    assert ten.to_numpy().tolist() == other.loc[chosen["iri"]].to_numpy().tolist()
