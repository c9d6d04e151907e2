"""A warehouse written by a released version opens whole, and its models still work."""

import json
import lzma
from pathlib import Path

import duckdb
import pandas as pd
import pytest

import pavecast

FORMATS = Path(__file__).parent / "formats"
THEN = {name: pd.DataFrame(rows) for name, rows in json.loads((FORMATS / "0002.json").read_text()).items()}


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    """The file, and each table's rows before it was first opened."""
    path = tmp_path_factory.mktemp("released") / "released.duckdb"
    path.write_bytes(lzma.decompress((FORMATS / "0002.duckdb.xz").read_bytes()))
    with duckdb.connect(path, read_only=True) as con:
        assert con.execute("from meta.alembic_version").fetchall() == [("0002",)]
        names = set(THEN["tables"]["name"]) - {"meta.alembic_version", "meta.definition"}
        tables = {name: con.sql(f"from {name} order by all").to_arrow_table() for name in names}
    with pavecast.connect(path):
        return path, tables


def test_every_row_is_kept(upgraded):
    path, tables = upgraded
    assert {"agency.survey", "results.model", "results.curve", "results.trial"} < set(tables)
    with pavecast.connect(path) as con:
        for name, then in tables.items():
            now = con.sql(f"select {', '.join(then.column_names)} from {name} order by all").to_arrow_table()
            assert repr(now.to_pydict()) == repr(then.to_pydict()), name


def test_its_forecasters_give_the_same_forecasts_and_serve_a_surface_each(upgraded, copy_of):
    copy_of(upgraded[0])
    then = pd.concat([THEN["asphalt"], THEN["concrete"]]).sort_values(
        "section_id", kind="stable", ignore_index=True
    )
    for now in (pavecast.forecast("iri", years=2), pavecast.forecast("iri", years=2, level=0.9001)):
        pd.testing.assert_frame_equal(now[then.columns], then, atol=1e-3)
    assert len(pavecast.forecast("iri", years=2, run="concrete")) == len(THEN["concrete"])
    assert set(pavecast.shares(measure="iri")["sections"]) == {60}


def test_its_experiments_and_studies_read_as_they_did(upgraded):
    path, line, grid = upgraded[0], THEN["line"], THEN["grid"]
    predicted = pavecast.predict("line", line.drop(columns="predicted"), db=path)["predicted"]
    assert predicted.tolist() == pytest.approx(line["predicted"].tolist())
    now = pavecast.sql("from results.deflection_grid", path)[grid.columns]
    pd.testing.assert_frame_equal(now, grid, check_dtype=False)


def test_its_own_measure_called_faulting_keeps_its_unit_and_limits(upgraded):
    query = "select unit, poor from core.measure where measure = 'faulting'"
    assert pavecast.sql(query, upgraded[0]).values.tolist() == [["in", 0.1]]
