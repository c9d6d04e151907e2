"""`pavecast load` against merely reading the same files. Each side is a whole process of its own.

python benchmarks/loading.py infopave FOLDER    InfoPave zips, against pandas.read_excel
python benchmarks/loading.py agency [ROWS]      a made-up agency CSV, against DuckDB's `create table as`
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb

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
CREATE_WAREHOUSE = """
import sys, pavecast
with pavecast.connect(sys.argv[1], create=True):
    pass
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


def measure(name, *arguments, fresh=None, blank=None):
    """The best wall and CPU seconds of a few runs, and what the last one printed."""
    runs = []
    for _ in range(REPEATS):
        if fresh:
            fresh.unlink(missing_ok=True)
        if blank:
            shutil.copy(blank, fresh)
        start = time.perf_counter()
        process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE)
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, f"{name} failed"
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
        runs.append((time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak))
    wall, cpu, peak = zip(*runs, strict=True)
    print(f"{name}: {min(wall):.2f} s, {min(cpu):.2f} CPU s, {max(peak):.2f} GB", flush=True)
    return min(wall), min(cpu), printed


def answer(db, query):
    with duckdb.connect(db, read_only=True) as con:
        return con.execute(query).fetchone()


def infopave(scratch, folder):
    db, blank = scratch / "ours.duckdb", scratch / "blank.duckdb"
    load = ["-m", "pavecast", "load", folder, "--db", db]
    subprocess.run([sys.executable, "-c", CREATE_WAREHOUSE, blank], check=True)
    measure("pavecast load, into an empty warehouse", *load, fresh=db, blank=blank)
    wall, cpu, _ = measure("pavecast load, creating the warehouse", *load, fresh=db)
    [rows] = answer(db, "select sum(n) from (select max(rows_read) as n from meta.file group by source)")
    for engine in ("openpyxl", "calamine"):
        theirs = measure(f"pandas.read_excel, {engine}", "-c", READ_EXCEL, folder, engine)
        assert int(theirs[2]) == rows, f"{engine} read {int(theirs[2])} rows, pavecast {rows}"
        print(f"load is {theirs[0] / wall:.2f}x as fast as {engine} ({theirs[1] / cpu:.2f}x by CPU)")


def agency(scratch, rows=10_000_000):
    csv, mapping, db, bare = (
        scratch / name for name in ("surveys.csv", "m.toml", "ours.duckdb", "theirs.duckdb")
    )
    with duckdb.connect() as con:
        con.execute(f"copy ({SURVEYS.format(rows=int(rows))}) to {literal(csv)}")
    mapping.write_text(MAPPING)
    wall, cpu, _ = measure(
        "pavecast load", "-m", "pavecast", "load", csv, "--mapping", mapping, "--db", db, fresh=db
    )
    theirs = measure("create table as", "-c", CREATE_TABLE, csv, bare, fresh=bare)
    ours = answer(db, "select count(*), round(avg(value), 6) from agency.survey where measure = 'iri'")
    assert ours == answer(bare, "select count(*), round(avg(IRI) / 63.36, 6) from bare")
    print(f"load takes {wall / theirs[0]:.2f}x as long ({cpu / theirs[1]:.2f}x by CPU)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        {"infopave": infopave, "agency": agency}[sys.argv[1]](Path(folder), *sys.argv[2:])
