"""How 0002.duckdb.xz and 0002.json were made. Run it in an empty folder, with commit 25938be installed."""

import json
import lzma
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

import pavecast

random = np.random.default_rng(0)
rows = [
    (
        f"{route}/{part}",
        route,
        ("asphalt", "concrete")[route % 2],
        year,
        start + 0.08 * age + random.normal(0, 0.03),
    )
    for route in range(30)
    for part in range(2)
    for start in [random.uniform(0.8, 2.6)]
    for age, year in enumerate(range(2015, 2020))
]
surveys = pd.DataFrame(rows, columns=["id", "route", "surface", "year", "iri"])
surveys.assign(fault=surveys["iri"] / 20).round(2).to_csv("surveys.csv", index=False)
Path("mapping.toml").write_text("""
section_id = "id"
section = { site_id = "route", surface = "surface" }
survey = { survey_date = "year", iri = { column = "iri", unit = "m/km" }, faulting = "fault" }
measure.faulting = { unit = "in", minimum = 0, maximum = 1, falls_with_wear = false, good = 0.05, poor = 0.1 }
""")
pavecast.load("surveys.csv", mapping="mapping.toml")

answers = {}
for surface in ("concrete", "asphalt"):
    pavecast.train("iri", surface=surface, name=surface)
    answers[surface] = pavecast.forecast("iri", years=2)[["section_id", "value", "lower", "upper"]]
pairs = pavecast.sql("from mart.asphalt_pair where measure = 'iri' order by all")
pavecast.experiment(pairs, "target_value", ["origin_value", "horizon_years"], learners="linear", name="line")
answers["line"] = pavecast.predict("line", pairs[:5])[["origin_value", "horizon_years", "predicted"]]
pavecast.study("deflection", max_rows=60)
answers["grid"] = pavecast.sql("from results.deflection_grid").drop(columns="inputs")
answers["tables"] = pavecast.sql(
    "select schema_name || '.' || table_name as name, estimated_size as size from duckdb_tables() where size > 0"
)

Path("0002.json").write_text(json.dumps({name: rows.to_dict("list") for name, rows in answers.items()}))
with duckdb.connect("pavecast.duckdb") as con:
    con.execute("checkpoint")
Path("0002.duckdb.xz").write_bytes(lzma.compress(Path("pavecast.duckdb").read_bytes(), preset=9))
