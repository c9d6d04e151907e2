import json

import duckdb
import pyarrow.parquet as pq
import pytest

import pavecast
from pavecast import PavecastError
from warehouse.tables import METADATA


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("sections", [1, 37])
def test_every_ltpp_table_is_written_and_marked(tmp_path, sections):
    truth = pavecast.simulate(tmp_path, sections=sections, seed=3)
    assert truth == json.loads((tmp_path / "SIMULATED.json").read_text())
    for table in METADATA.tables.values():
        if table.schema == "ltpp":
            assert (
                pq.read_schema(tmp_path / f"{table.name}.parquet").metadata[b"pavecast_simulated"] == b"true"
            )
    assert pq.read_metadata(tmp_path / "SECTION_COORDINATES.parquet").num_rows == sections


@pytest.mark.parametrize("layout", ["ltpp", "agency"])
def test_the_seed_decides_the_files(tmp_path, layout):
    for name, seed in [("a", 1), ("b", 1), ("c", 2)]:
        pavecast.simulate(tmp_path / name, sections=10, seed=seed, layout=layout)
    assert contents(tmp_path / "a") == contents(tmp_path / "b") != contents(tmp_path / "c")


def test_only_its_own_files_are_replaced(tmp_path):
    pavecast.simulate(tmp_path, sections=2)
    pavecast.simulate(tmp_path, sections=2, layout="agency")
    assert set(contents(tmp_path)) == {"SIMULATED.json", "surveys.csv", "mapping.toml"}

    (tmp_path / "surveys.csv").write_text("a week of field work")
    before = contents(tmp_path)
    with pytest.raises(PavecastError, match=r"surveys\.csv is not the simulator's own"):
        pavecast.simulate(tmp_path, sections=2, layout="agency")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["TST_L05B.parquet", "real.csv", "SIMULATED.json"])
def test_a_folder_of_other_files_is_refused(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(PavecastError, match="new or empty folder"):
        pavecast.simulate(tmp_path, sections=2)
    assert contents(tmp_path) == {name: b"{}"}


@pytest.mark.parametrize("options", [{"sections": 0}, {"sections": 10**6}, {"layout": "x"}, {"seed": -1}])
def test_impossible_requests_are_refused(tmp_path, options):
    with pytest.raises(PavecastError):
        pavecast.simulate(tmp_path, **options)
    assert not contents(tmp_path)


def test_the_network_has_the_traps_of_ltpp(simulated_db):
    def one(query):
        return pavecast.sql(query, simulated_db).iloc[0, 0]

    assert one("select count(*) from core.section") == 240
    assert one("select count(distinct site_id) from core.section") < 160
    assert one("select count(*) from ltpp.experiment_section where shrp_id like '%00'") > 10
    assert one("select count(distinct work_class) from core.treatment") == 7
    assert one("select count(distinct surface) from core.period") == 2
    assert one("select count(*) from core.survey where improved") > 1000
    assert one("select avg(monitored::integer) from core.section") > 0.75
    assert one("select sum(annual_esal_trend) from ltpp.trf_trend") > 1.05 * one(
        "select sum(esal) from core.traffic_year"
    )
    # True traffic never falls and grows under 3% a year, so a year counted twice or in part would show.
    growth = (
        "select esal / lag(esal) over (partition by section_id order by year) as g from core.traffic_year"
    )
    assert one(f"select bool_and(g between 0.999 and 1.031) from ({growth})")


def test_an_agency_network_loads_through_its_mapping(tmp_path):
    pavecast.simulate("files", sections=300, layout="agency")
    pavecast.load("files/surveys.csv", mapping="files/mapping.toml")
    counts = pavecast.sql(
        "select (select count(*) from core.survey), (select count(distinct site_id) from core.section), "
        "(select bool_and(inferred) and count(*) > 50 from core.treatment), (select simulated from meta.load)"
    )
    assert counts.iloc[0].tolist() == [3000, 50, True, True]


def test_an_agency_network_continues_across_chunks(tmp_path):
    pavecast.simulate(tmp_path, sections=50_003, layout="agency")
    query = "select count(*), count(distinct (SEGMENT, YEAR)), count(distinct ROUTE) from 'surveys.csv'"
    assert duckdb.sql(query).fetchall() == [(500_030, 500_030, 251)]
