import pandas as pd

import pavecast
from warehouse import definitions
from warehouse.snapshot import Snapshot

# Rows of an agency's own, so that its branch of each view is tried beside LTPP's.
AGENCY = """
    insert into agency.section (section_id, site_id, surface, length_m)
    select 'own ' || n, 'route ' || n // 4, if(n % 5 = 0, 'concrete', 'asphalt'), 100 + n from range(24) as t (n);
    insert into agency.survey (section_id, survey_date, measure, value)
    select 'own ' || n, make_date(2010 + n % 9 + age, 7, 1), 'iri', 1 + (age + n) % 6 / 4
    from range(24) as t (n), range(7) as u (age);
    insert into agency.treatment (section_id, treatment_date, work, work_class)
    select 'own ' || n, date '2022-05-01', 'Mill', 'overlay' from range(0, 24, 3) as t (n)"""


def test_every_view_gives_the_same_rows_in_batches_as_whole(simulated_db, copy_of):
    copy_of(simulated_db)
    pavecast.sql(AGENCY, write=True)
    with pavecast.connect() as con:
        # Sections of one site fall into different batches.
        batch = Snapshot(con, "from core.section where md5(section_id) < '4'")
        views = [view.name for view in definitions.views() if view.name in batch.by_section]
        views = [name for name in views if not name.startswith("results.")]
        assert {"core.section", "mart.survey_pair", "mart.start"} < set(views)
        for view in views:
            found = con.sql(batch.sql(f"from {view} order by all")).df()
            whole = con.sql(f"from {view} where section_id in (from chosen_section) order by all").df()
            pd.testing.assert_frame_equal(found, whole, obj=view)


def test_the_outlook_is_the_same_in_batches(trained_db, copy_of, monkeypatch):
    def outlook():
        return pavecast.sql(
            "select * exclude (run_id) from results.curve order by target, section_id, from_year"
        )

    copy_of(trained_db)
    whole = outlook()
    pavecast.sql("delete from results.run where kind = 'outlook'; delete from results.curve", write=True)
    monkeypatch.setattr("modeling.forecasting.marts.BATCH_SECTIONS", 130)
    pavecast.refresh()
    pd.testing.assert_frame_equal(outlook(), whole)
