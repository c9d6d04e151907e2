"""Whether the 90% ranges of network shares hold: Minnesota's IRI, forecast from each past year.

python benchmarks/share_ranges.py DATA [YEAR...] [--keep FOLDER]

DATA holds the folder minnesota/. Each cut-off year takes one training, on the surveys up to that year alone. With
--keep, the trained warehouses stay in FOLDER, and a second run uses them again.

The forecast is for no work, and what a repaired road would have read is never seen. So each is compared in two ways,
with the same sections on both sides:

unrepaired  Sections with no work, recorded or inferred, up to the year compared. Roads that wore faster than
            forecast were repaired sooner, so the measured side leans good, the more so far ahead.
completed   Also the sections repaired later than their first survey after the cut-off. Each stays at the percentile
            of its forecast at which it was last seen. That undoes the selection, but leans on the model's spread.

Neighbouring cut-offs share most of their surveys, so the cases are far from independent.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import pavecast
from modeling.evaluation.quantiles import PROBABILITIES
from pavecast.terminal import show

MAPPING = Path(__file__).parent.parent / "examples" / "minnesota.toml"
FIRST_YEAR, LAST_YEAR = 2003, 2014
# The first cut-off has three surveys to learn from.
CUT_OFFS = range(FIRST_YEAR + 2, LAST_YEAR)
# Smaller routes have shares of nearly all or nothing.
MIN_SECTIONS = 30

READINGS = """
    select section_id, year(survey_date) as year, arg_max(value, survey_date) as actual, max(survey_date) as day
    from core.reading where measure = 'iri' group by all"""
FORECASTS = """
    select section_id, year, origin_date, quantiles, good_edge, poor_edge, weight, site_id
    from results.curve_year
    inner join results.network using (section_id)
    inner join (select distinct section_id, site_id from results.section) using (section_id)
    where measure = 'iri' and basis = 'forecast' and in_outlook and year > {cut_off}"""


def loaded(data, folder, year):
    db = Path(folder, f"{year}.duckdb")
    if not db.exists():
        files = [Path(data, "minnesota", f"condition_{each}.csv") for each in range(FIRST_YEAR, year + 1)]
        pavecast.load(*files, mapping=MAPPING, db=db)
    return db


def outcomes(db, cut_off, readings, repairs):
    """A row for each section and later year that can be compared, with the reading or what stands in for it."""
    rows = pavecast.sql(
        f"set variable years = {LAST_YEAR - cut_off};" + FORECASTS.format(cut_off=cut_off), db
    )
    work = rows[["section_id", "origin_date"]].drop_duplicates().merge(repairs)
    first_work = work.query("treatment_date > origin_date").groupby("section_id")["treatment_date"].min()
    rows = rows.merge(readings).sort_values(["section_id", "year"], ignore_index=True)
    rows["repaired"] = rows["day"] >= first_work.reindex(rows["section_id"]).to_numpy()
    percentile = [np.interp(row.actual, row.quantiles, PROBABILITIES) for row in rows.itertuples()]
    rows["last_seen"] = pd.Series(percentile).mask(rows["repaired"]).groupby(rows["section_id"]).ffill()
    rows = rows.dropna(subset="last_seen")
    rows["actual"] = [
        np.interp(row.last_seen, PROBABILITIES, row.quantiles) if row.repaired else row.actual
        for row in rows.itertuples()
    ]
    return rows.assign(good=rows["actual"] < rows["good_edge"], poor=rows["actual"] > rows["poor_edge"])


def compared(db, year, rows):
    """The forecast shares of these sections in `year`, by their group_name, beside the measured ones."""
    with pavecast.connect(db) as con:
        con.register("picked_rows", rows[["section_id", "group_name"]])
        forecast = con.execute(f"""
            create temp table mine as from picked_rows;
            set variable groups = 'mine'; set variable measure = 'iri';
            set variable base_year = {year}; set variable years = 0; set variable max_gap_years = 49;
            from results.share""").df()
    forecast = forecast.set_index("group_name")
    weights = rows.groupby("group_name")["weight"].sum()
    assert (forecast["sections"] == rows["group_name"].value_counts()[forecast.index]).all()
    for name in ("good", "poor"):
        found = forecast[[name, f"{name}_lower", f"{name}_upper", "sections"]]
        found = found.set_axis(["forecast", "lower", "upper", "sections"], axis=1)
        measured = (rows[name] * rows["weight"]).groupby(rows["group_name"]).sum() / weights
        yield found.assign(measured=measured, share=name).query(f"sections >= {MIN_SECTIONS}")


def cases(data, folder, cut_offs):
    whole = loaded(data, folder, LAST_YEAR)
    readings = pavecast.sql(READINGS, whole)
    repairs = pavecast.sql("select section_id, treatment_date from mart.repair", whole)
    for cut_off in cut_offs:
        db = loaded(data, folder, cut_off)
        if pavecast.runs(db).empty:
            pavecast.train("iri", db)
        pavecast.refresh(db)
        print(f"\nFrom {cut_off}")
        show(pavecast.sql("from results.shared_error where measure = 'iri'", db))
        for year, rows in outcomes(db, cut_off, readings, repairs).groupby("year"):
            for roads, kept in {"unrepaired": rows[~rows["repaired"]], "completed": rows}.items():
                for scope, group in {"network": "all", "routes": kept["site_id"]}.items():
                    labels = {"scope": scope, "roads": roads, "cut_off": cut_off, "ahead": year - cut_off}
                    for found in compared(db, year, kept.assign(group_name=group)):
                        yield found.assign(**labels)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("years", nargs="*", type=int, default=CUT_OFFS)
    parser.add_argument("--keep")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(given.keep or scratch)
        folder.mkdir(parents=True, exist_ok=True)
        found = pd.concat(cases(given.data, folder, given.years), ignore_index=True)
    found[["forecast", "lower", "upper", "measured"]] *= 100
    found = found.eval("""
        covered = lower - 1e-6 <= measured <= upper + 1e-6
        width = upper - lower
        bias = forecast - measured""")
    scores = {
        "cases": ("covered", "size"),
        "coverage": ("covered", "mean"),
        "width": ("width", "mean"),
        "bias": ("bias", "mean"),
        "mae": ("bias", lambda errors: errors.abs().mean()),
    }
    print("\nEach forecast of the network, in percent")
    network = (
        found[found["scope"] == "network"].set_index(["roads", "share", "cut_off", "ahead"]).sort_index()
    )
    show(network[["sections", "forecast", "lower", "upper", "measured", "covered"]].round(1))
    print("\nBy years ahead; width, bias and mae in points")
    show(found.groupby(["scope", "roads", "share", "ahead"]).agg(**scores).round(2))
    print("\nBy cut-off")
    show(found.groupby(["scope", "roads", "share", "cut_off"]).agg(**scores).round(2))
    print("\nAll years ahead")
    show(found.groupby(["scope", "roads", "share"]).agg(**scores).round(2))


if __name__ == "__main__":
    main()
