"""`pavecast load` against merely reading the same files. Each side is a whole process of its own.

python benchmarks/loading.py infopave FOLDER    InfoPave zips, against pandas.read_excel
python benchmarks/loading.py agency [ROWS]      a made-up agency CSV, against DuckDB's `create table as`
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import duckdb
from processes import cost

from warehouse.quoting import literal

REPEATS = 3

READ_EXCEL = """
import io, pathlib, sys, zipfile, pandas
rows = 0
for path in pathlib.Path(sys.argv[1]).glob("*.zip"):
    archive = zipfile.ZipFile(path)
    for name in archive.namelist():
        sheets = pandas.read_excel(io.BytesIO(archive.read(name)), sheet_name=None, engine=sys.argv[2])
        rows += sum(map(len, sheets.values()))
print(rows)
"""
CREATE_TABLE = """
import sys, duckdb
with duckdb.connect(sys.argv[2]) as con:
    con.execute("create table bare as from '%s'" % sys.argv[1].replace("'", "''"))
"""
# Ten yearly surveys of each segment, with the segment's own columns repeated on every row.
SURVEYS = """
select
    'S' || segment as SEGMENT, 'R' || segment // 200 as ROUTE, 0.1 + segment % 90 / 100 as LENGTH,
    50 + segment % 4000 as TRUCKS, date '2010-04-01' + (365 * year + segment % 180)::int as SURVEYED,
    (40 + hash(n, 1) % 200)::int as IRI, hash(n, 2) % 60 / 100 as RUT, hash(n, 3) % 400 / 10 as CRACKING
from (select n, n % ({rows} // 10) as segment, n // ({rows} // 10) as year from range({rows}) as numbers (n))
"""
MAPPING = """
section_id = "SEGMENT"
[section]
site_id = "ROUTE"
length_m = { column = "LENGTH", unit = "mi" }
trucks_per_day = "TRUCKS"
[survey]
survey_date = "SURVEYED"
iri = { column = "IRI", unit = "in/mi" }
rutting = { column = "RUT", unit = "in" }
cracking = "CRACKING"
"""


def measure(name, *arguments, fresh=None):
    spent = cost(*arguments, repeats=REPEATS, before=fresh and partial(fresh.unlink, missing_ok=True))
    print(f"{name}: {spent}", flush=True)
    return spent


def answer(db, query):
    with duckdb.connect(db, read_only=True) as con:
        return con.execute(query).fetchone()


def infopave(scratch, folder):
    db = scratch / "ours.duckdb"
    ours = measure("pavecast load", "-m", "pavecast", "load", folder, "--db", db, fresh=db)
    [rows] = answer(db, "select sum(n) from (select max(rows_read) as n from meta.file group by source)")
    for engine in ("openpyxl", "calamine"):
        theirs = measure(f"pandas.read_excel, {engine}", "-c", READ_EXCEL, folder, engine)
        assert int(theirs.printed.split()[-1]) == rows, (
            f"{engine} read {theirs.printed} rows, pavecast {rows}"
        )
        print(f"load is {theirs.seconds / ours.seconds:.2f}x as fast as {engine}")


def agency(scratch, rows=10_000_000):
    csv, mapping, db, bare = (
        scratch / name for name in ("surveys.csv", "m.toml", "ours.duckdb", "theirs.duckdb")
    )
    statement = f"copy ({SURVEYS.format(rows=int(rows))}) to {literal(csv)}"
    cost("-c", "import sys, duckdb; duckdb.sql(sys.argv[1])", statement)
    mapping.write_text(MAPPING)
    spent = measure(
        "pavecast load", "-m", "pavecast", "load", csv, "--mapping", mapping, "--db", db, fresh=db
    )
    theirs = measure("create table as", "-c", CREATE_TABLE, csv, bare, fresh=bare)
    ours = answer(db, "select count(*), round(avg(value), 6) from agency.survey where measure = 'iri'")
    assert ours == answer(bare, "select count(*), round(avg(IRI) / 63.36, 6) from bare")
    print(f"load takes {spent.seconds / theirs.seconds:.2f}x as long")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        {"infopave": infopave, "agency": agency}[sys.argv[1]](Path(folder), *sys.argv[2:])
