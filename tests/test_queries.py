"""`sql` and `export`: what they print and write, in which units, and what they refuse."""

import csv
import datetime
import io
import json
import re
import subprocess
import sys
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

import pavecast
from pavecast import PavecastError, cli
from pavecast.terminal import deliver, show
from warehouse.conversion import in_units, meanings, relations
from warehouse.definitions import Meaning
from warehouse.units import US_UNITS

NAMES = ["0101", "=1+2", "-5", 'a,"b"\nc', "@x", "Rivière"]


def command(*arguments):
    ended = CliRunner().invoke(cli.pavecast, arguments, catch_exceptions=False)
    assert ended.exit_code == 0, ended.output
    return ended.stdout


@pytest.fixture
def sections(insert):
    day = datetime.date(1990, 5, 1)
    insert(
        "agency.section",
        "section_id, asphalt_thickness_mm, construction_date",
        *((n, 254, day) for n in NAMES),
    )


def test_a_table_keeps_text_as_it_is_and_rounds_only_floats(db):
    printed = command("sql", "select '0101' id, 2019 y, 1 / 3 x, null::int n, chr(27) || '[2J' e")
    assert printed.splitlines()[-1].split() == ["0101", "2019", "0.3333", r"\x1b[2J"]


def test_csv_and_json_carry_every_row_exactly(db):
    query = "select range as n, range / 7 as x, 'nan'::double as bad from range(50000)"
    expected = [(n, n / 7) for n in range(50000)]
    lines = csv.DictReader(io.StringIO(command("sql", query, "--format", "csv")))
    assert [(int(line["n"]), float(line["x"])) for line in lines] == expected
    objects = json.loads(command("sql", query, "--format", "json"))
    assert objects == [{"n": n, "x": x, "bad": None} for n, x in expected]
    assert json.loads(command("sql", "select 1 where false", "--format", "json")) == []


def test_a_frame_prints_like_a_query(capsys):
    show(pd.DataFrame({"id": ["0101"], "day": pd.to_datetime(["2020-01-31"]), "x": [float("nan")]}), "csv")
    assert capsys.readouterr().out == "id,day,x\n0101,2020-01-31,\n"


def test_a_query_imports_nothing_heavy(db):
    arguments = [sys.executable, "-X", "importtime", "-m", "pavecast", "sql", "select 1"]
    ended = subprocess.run(arguments, text=True, capture_output=True, check=True)
    imported = {line.split("|")[-1].strip() for line in ended.stderr.splitlines()}
    assert "duckdb" in imported
    assert not imported & {"pandas", "numpy", "pyarrow", "sqlalchemy"}


@pytest.mark.parametrize("files", [False, True])
@pytest.mark.parametrize(
    "query",
    [
        "delete from agency.section",
        "create table mine as select 1",
        "set profiling_output = '{}'",
        "copy (select 1) to '{}' (format csv, use_tmp_file false)",
        "select 1; copy (select 1) to '{}'",
        "explain analyze copy (select 1) to '{}'",
        "explain (analyze) copy (select 1) to '{}'",
        "prepare p as copy (select 1) to '{}'; execute p",
    ],
)
def test_a_query_changes_nothing_unless_asked(db, query, files):
    before = db.read_bytes()
    with pytest.raises(PavecastError, match="read-only"):
        pavecast.sql(query.format(db), files=files)
    assert db.read_bytes() == before


@pytest.mark.parametrize(
    "query",
    [
        "copy (select 1) to 'pavecast.duckdb' (format csv, use_tmp_file false)",
        'copy core.state /* é */ TO "pavecast.duckdb"',
        "select 1; explain analyze copy (select 'to') to ('pavecast' || '.duckdb.wal') -- the log",
        "set variable name = 'pavecast.duckdb'; copy (select 1) to (getvariable('name'))",
        "copy (select 1 as a, 2 as b) to '.' (partition_by a, overwrite)",
    ],
)
def test_a_copy_never_replaces_the_warehouse(db, query):
    before = db.read_bytes()
    with pytest.raises(PavecastError, match="would be lost"):
        pavecast.sql(query, write=True)
    assert db.read_bytes() == before


def test_a_copy_writes_any_other_file(db):
    pavecast.sql("create table t as select 1 as n; copy t to 'mine.csv'; copy t from 'mine.csv'", write=True)
    assert Path("mine.csv").read_text() == "n\n1\n"


def test_no_column_keeps_a_metric_name_in_us_units(db):
    with pavecast.connect(db) as con:
        columns = [item for name in relations(con).values() for item in meanings(con, *name, "us").items()]
    converted = {name for name, meaning in columns if meaning.unit in ("mi", "ft", "in", "ft2")}
    assert [name for name in converted if re.search(r"_(km|mm|m|m2)(_|$)", name)] == []


def test_pivots_plans_and_other_files_can_be_read(db):
    Path("mine.csv").write_text("k,v\na,1\nb,2\n")
    assert pavecast.sql("pivot 'mine.csv' on k using sum(v)", files=True).to_dict("records") == [
        {"a": 1, "b": 2}
    ]
    assert command("sql", "set variable n = 7; select getvariable('n')").split()[-1] == "7"
    assert "SCAN" in command("sql", "explain from core.state").upper()
    with pytest.raises(PavecastError, match="--files"):
        pavecast.sql("from 'mine.csv'")


def test_a_write_happens_wholly_or_not_at_all(db, rows):
    command("sql", "--write", "create table mine as select 1 as n")
    with pytest.raises(PavecastError, match="nowhere"):
        pavecast.sql("insert into mine values (2); from nowhere", write=True)
    assert rows("from mine") == [(1,)]


def test_us_units_hold_through_aliases_sums_and_filters(sections):
    query = """select sum(s.asphalt_thickness_in) as total, 'agency.section' as label -- it's "text"
        from "agency".SECTION as s where asphalt_thickness_in < 11"""
    assert pavecast.sql(query, units="us").iloc[0].tolist() == [pytest.approx(60), "agency.section"]


@pytest.mark.parametrize(
    "query",
    [
        "select value from PAVECAST.core.survey",
        'select value from "pavecast"."core"."survey"',
        "select value from core /* it's here */ . survey",
        "select core.survey.value from core.survey where $$core.survey$$ = 'core' || '.survey'",
        "select value from query_table('core.survey')",
        "create temp table copied as from core.survey; select value from copied",
        "select iri from (pivot core.survey on measure using max(value))",
    ],
)
def test_us_units_hold_under_any_spelling_of_a_name(insert, query):
    insert("agency.survey", "section_id, survey_date, measure, value", ("A", "2020-07-01", "iri", 2))
    assert pavecast.sql(query, units="us").iloc[0, 0] == pytest.approx(2 * 63.36)


def test_us_units_follow_each_rows_measure(insert):
    rows = [("iri", 2, [1, 2]), ("rutting", 12.7, [25.4]), ("cracking", 8, [8])]
    insert("results.prediction", "target, value, quantiles", *rows)
    found = pavecast.sql("select value, quantiles[1] as first from results.prediction", units="us")
    assert found.to_numpy().ravel() == pytest.approx([126.72, 63.36, 0.5, 1, 8, 8])
    iri = pavecast.sql("select unit from core.measure where measure = 'iri'", units="us")
    assert iri.unit.tolist() == ["in/mi"]


def test_only_scores_in_the_targets_unit_are_converted(insert):
    scores = {
        "mae": 63.36,
        "mse": 63.36**2,
        "width_90": 63.36,
        "winkler_90": 63.36,
        "r2": 1,
        "coverage_90": 1,
    }
    columns = "run_id, target, model, validation, slice, metric, value"
    insert("results.metric", columns, *(("r", "iri", "m", "sites", "all", name, 1) for name in scores))
    found = pavecast.sql("from results.metric", units="us")
    assert dict(zip(found.metric, found.value, strict=True)) == pytest.approx(scores)


def test_temperatures_take_an_offset_and_degree_days_do_not(db):
    pavecast.sql(
        """create table extra.t as select 100.0 as mean_c, 100.0 as frost;
        comment on column extra.t.mean_c is 'Mean [degC]';
        comment on column extra.t.frost is 'Frost [degC-days]'""",
        write=True,
    )
    assert pavecast.sql("from extra.t", units="us").to_dict("records") == [{"mean_f": 212, "frost": 180}]


def test_parquet_carries_units_and_descriptions(sections):
    table = pq.read_table(pavecast.export("agency.section", "out.parquet", units="us"))
    assert table["section_id"].to_pylist() == NAMES
    assert table["asphalt_thickness_in"].to_pylist() == pytest.approx([10] * len(NAMES))
    metadata = table.schema.field("asphalt_thickness_in").metadata
    assert metadata[b"unit"] == b"in"
    assert metadata[b"description"].startswith(b"Asphalt thickness")
    assert table.schema.metadata[b"description"].startswith(b"Road sections")


def test_csv_disarms_formulas_and_nothing_else(sections):
    deliver("select section_id, -1.5 as change from agency.section", out="out.csv")
    lines = list(csv.reader(io.StringIO(Path("out.csv").read_text("utf-8"))))[1:]
    assert lines == [[name, "-1.5"] for name in ["0101", "'=1+2", "-5", 'a,"b"\nc', "'@x", "Rivière"]]


def test_xlsx_keeps_text_as_text(sections):
    command("export", "agency.section", "out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    columns = {cells[0].value: cells[1:] for cells in book["data"].columns}
    assert [(cell.value, cell.data_type) for cell in columns["section_id"]] == [(name, "s") for name in NAMES]
    assert columns["asphalt_thickness_mm"][0].value == 254
    assert columns["construction_date"][0].value == datetime.datetime(1990, 5, 1)
    assert ("length_m", "m", "Length") in book["columns"].values


@pytest.mark.parametrize(
    ("view", "file", "message"),
    [
        ("from range(1048576)", "out.xlsx", "A sheet holds 1,048,575 rows"),
        ("select repeat('x', 40000) as x", "out.xlsx", "too long"),
        ("select if(range < 900000, 1, error('midway')) from range(1000000)", "out.csv", "midway"),
        ("select 1", "out.txt", "End its name in"),
    ],
)
def test_a_failed_export_leaves_the_earlier_file(db, view, file, message):
    pavecast.sql(f"create view mine as {view}", write=True)
    Path(file).write_text("earlier")
    with pytest.raises(PavecastError, match=message):
        pavecast.export("mine", file)
    assert Path(file).read_text() == "earlier"
    assert {path.name for path in Path().iterdir()} == {file, db.name}


def test_an_export_never_replaces_a_warehouse(db):
    Path("link.csv").symlink_to(db)
    Path("copy.csv").write_bytes(before := db.read_bytes())
    for file in ("link.csv", "copy.csv"):
        with pytest.raises(PavecastError, match="is a warehouse"):
            pavecast.export("core.state", file)
        assert Path(file).read_bytes() == before


def test_a_mistyped_name_gets_a_suggestion(db):
    with pytest.raises(PavecastError, match=r"Did you mean core\.state"):
        pavecast.export("state", "out.csv")


def test_every_declared_unit_has_a_us_twin_or_needs_none(rows):
    comments = rows("select distinct comment from duckdb_columns() where not internal")
    units = {Meaning.from_comment(comment).unit for (comment,) in comments} - set(US_UNITS)
    metric = re.compile(r"\b([kcm]?m[23]?|micron|kg|kN|[kM]Pa|degC)\b")
    assert [unit for unit in units if metric.search(re.sub(r"\b\d+", "", unit))] == []


def test_every_table_and_view_can_be_read_in_us_units(db):
    with pavecast.connect(db) as con:
        names = sorted(relations(con))
        with in_units(con, " ".join(names), "us"):
            assert sorted(relations(con)) == names
            assert "length_ft" in con.sql("from core.section").columns
        assert "length_m" in con.sql("from core.section").columns


def test_sql_and_export_read_the_callers_frames(sections):
    costs = pd.DataFrame({"section_id": ["0101", "-5"], "cost": [10, 20]})
    query = "select cost from core.section join costs using (section_id) order by cost"
    assert pavecast.sql(query)["cost"].tolist() == [10, 20]
    assert pavecast.sql(query, units="us")["cost"].tolist() == [10, 20]
    assert pd.read_csv(pavecast.export(query, "costs.csv"))["cost"].tolist() == [10, 20]

    # A table of the warehouse wins over a frame of its name.
    pavecast.sql("create table main.costs as from costs where cost = 10", write=True)
    assert len(costs) == 2
    assert pavecast.sql(query)["cost"].tolist() == [10]
    with pytest.raises(PavecastError, match="query does not exist"):
        pavecast.sql("from query", files=True)


def test_export_takes_a_query_that_changes_nothing(sections):
    query = "select 2 * asphalt_thickness_in as asphalt_thickness_in from agency.section limit 1"
    command("export", query, "twice.parquet", "--units", "us")
    written = pq.read_table("twice.parquet")
    assert written["asphalt_thickness_in"].to_pylist() == [pytest.approx(20)]
    assert written.schema.metadata[b"query"].decode() == query
    assert written.schema.field(0).metadata[b"description"] == b""
    for refused, cause in {
        "delete from agency.section": "read-only",
        "copy agency.section to 'other.csv'": "read-only",
        "copy (pivot agency.section on section_id) to 'other.csv'": "read-only",
        # DuckDB 1 cannot parse this one.
        "with saved as (copy agency.section to 'other.csv') select 1": "read-only|Parser",
        "select 1 as a, 2 as A": "two columns named a",
        "set variable a = 1": "no rows",
        "select nothing from core.section": "nothing",
    }.items():
        with pytest.raises(PavecastError, match=cause):
            pavecast.export(refused, "out.csv")
    assert not Path("out.csv").exists()
