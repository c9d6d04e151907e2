"""Ten yearly surveys whose limits shift each year, loaded and carried onto the latest year's sections.

python benchmarks/milepoints.py load [SEGMENTS [SEGMENTS_A_ROUTE]]      time and memory, each step a process
python benchmarks/milepoints.py linref [SEGMENTS [SEGMENTS_A_ROUTE]]    the overlay alone, against linref's
"""

import sys
import tempfile
import time
from pathlib import Path

from processes import cost

from warehouse.quoting import literal

REPEATS = 3
# Tenth-miles. Each route keeps its ends, and its inner limits move by up to 0.04 mile each year.
SURVEYS = """
select
    'R' || segment // {a_route} as ROUTE,
    if(place = 0, 0, round(place / 10 + shift, 3)) as BEGIN_MP,
    if(place = {a_route} - 1, {a_route} / 10, round((place + 1) / 10 + shift, 3)) as END_MP,
    2015 + year as YEAR, (40 + hash(segment, year) % 200)::int as IRI, 2 + segment // 50 % 3 as LANES
from (
    select *, segment % {a_route} as place, ((hash(segment // {a_route}, year) % 81)::int - 40) / 1000 as shift
    from range(10) as years (year), range({segments}) as segments (segment)
)
order by YEAR, segment
"""
MAPPING = """
route = "ROUTE"
begin = { column = "BEGIN_MP", unit = "mi" }
end = { column = "END_MP", unit = "mi" }
[section]
lanes = "LANES"
[survey]
survey_date = "YEAR"
iri = { column = "IRI", unit = "in/mi" }
"""
QUERIES = {
    "sections": "select count(*), round(sum(length_m) / 1609.344, 3) from core.route_section",
    "readings": "select count(*), round(avg(value), 6) from core.reading",
    "lane-miles": "select round(sum(length_m * lanes) / 1609.344, 3) from core.section",
}
OVERLAY = "select section_id, year, number from core.route_overlay where kind = 'survey'"


def loaded(scratch, segments, a_route):
    csv, mapping, db = (scratch / name for name in ("surveys.csv", "m.toml", "ours.duckdb"))
    statement = f"copy ({SURVEYS.format(segments=segments, a_route=a_route)}) to {literal(csv)}"
    cost("-c", "import sys, duckdb; duckdb.sql(sys.argv[1])", statement)
    mapping.write_text(MAPPING)
    print(f"load: {cost('-m', 'pavecast', 'load', csv, '--mapping', mapping, '--db', db)}", flush=True)
    return csv, db


def load(scratch, segments=1_000_000, a_route=2_000):
    _, db = loaded(scratch, segments, a_route)
    for name, query in QUERIES.items():
        spent = cost("-m", "pavecast", "sql", query, "--format", "csv", "--db", db)
        print(f"{name}: {spent}; {spent.printed.split()[-1]}", flush=True)


def quickest(name, work):
    """The best of some runs, without starting Python or reading the file."""
    spent = []
    for _ in range(REPEATS):
        start, cpu = time.perf_counter(), time.process_time()
        result = work()
        spent.append((time.perf_counter() - start, time.process_time() - cpu))
    print("{}: {:.2f} s, {:.2f} CPU s".format(name, *min(spent)), flush=True)
    return min(spent)[0], result


def linref(scratch, segments=100_000, a_route=2_000):
    csv, db = loaded(scratch, segments, a_route)
    import linref as lr
    import numpy as np
    import pandas as pd

    import pavecast

    system = lr.LRS(key_col=["ROUTE"], beg_col="BEGIN_MP", end_col="END_MP", closed="left_mod")
    years = {
        year: rows.reset_index(drop=True).lr.set_lrs(system)
        for year, rows in pd.read_csv(csv).groupby("YEAR")
    }
    sections = years[max(years)]

    def by_linref():
        return [sections.lr.relate(rows).mean(data=rows["IRI"], normalize=False) for rows in years.values()]

    theirs, expected = quickest("linref", by_linref)
    with pavecast.connect(db) as con:
        ours, found = quickest("pavecast", lambda: con.sql(OVERLAY).to_arrow_table())
        limits = con.sql("select section_id, route, begin_m from core.route_section").df()
    found = found.to_pandas().merge(limits).assign(route=lambda rows: rows["route"].str[1:].astype(int))
    in_order = found.sort_values(["year", "route", "begin_m"])["number"]
    np.testing.assert_allclose(in_order * 63.36, np.concatenate(expected), rtol=1e-6)
    print(f"the same {len(in_order):,} readings, {theirs / ours:.2f}x as fast as linref")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        {"load": load, "linref": linref}[sys.argv[1]](Path(folder), *map(int, sys.argv[2:]))
