import pandas as pd
import pytest

import pavecast
from warehouse.snapshot import Snapshot


@pytest.mark.parametrize(
    "view",
    ["core.section", "mart.origin", "mart.crack_onset", "mart.family_survey", "mart.three_year_history"],
)
def test_a_snapshot_holds_the_views_rows_of_its_sections_and_no_others(simulated_db, view):
    with pavecast.connect(simulated_db) as con:
        snapshot = Snapshot(con, "from core.section order by md5(section_id) limit 30")
        found = con.sql(snapshot.sql(f"from {view} order by all")).df()
        expected = con.sql(f"from {view} semi join chosen_section using (section_id) order by all").df()
    assert 0 < found["section_id"].nunique() <= 30
    pd.testing.assert_frame_equal(found, expected)
