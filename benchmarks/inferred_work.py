"""Inferred work against known truth, on made-up networks of IRI surveys with no work on record.

python benchmarks/inferred_work.py

Each rule is scored by the share of true work that it misses, the share of other steps that it takes for work, and
the bias in the mean yearly wear of the steps that it leaves. The rule `fixed` is a given step of 0.6 m/km.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import pavecast

YEARS = 10
YEARLY_WEAR = 0.025
# Sections, the IRI of a new surface in m/km, the noise of a reading as a share, and the shift of one year's readings.
NETWORKS = [
    *((3000, level, noise, 0.0) for level in (0.65, 1.1, 2.5) for noise in (0.03, 0.06, 0.1, 0.17)),
    (3000, 1.1, 0.06, -0.25),
    (3000, 2.5, 0.06, -0.25),
]
SMALL_NETWORK, SMALL_DRAWS = (40, 0.65, 0.06, 0.0), 20
RULES = {
    "network": "delete from agency.setting",
    "fixed": "insert into agency.setting values ('iri_resurfacing_step', '0.6')",
}


def simulate(sections, level, noise, shift, seed):
    """Rougher roads are likelier to be resurfaced. Noise has heavy tails, and equipment changes halfway."""
    random = np.random.default_rng(seed)
    new = np.log(level) + random.normal(0, 0.18, sections)
    rate = YEARLY_WEAR * random.lognormal(0, 0.5, sections)
    state, years = new + rate * random.uniform(0, 18, sections), []
    for year in range(YEARS):
        worked = random.random(sections) < np.clip(0.35 * (state - new - 0.15), 0.005, 0.4)
        state = np.where(worked, np.minimum(new + random.normal(0, 0.08, sections), state), state + rate)
        reading = state + noise * random.standard_t(5, sections) * np.sqrt(3 / 5)
        columns = {"year": 2010 + year, "worked": worked, "reading": reading}
        columns["value"] = np.exp(reading + shift * (year >= YEARS // 2))
        years.append(pd.DataFrame({"section_id": np.arange(sections).astype(str), **columns}))
    return pd.concat(years)


def steps(con, surveys):
    """Each rule's verdict on each step between surveys, with the change in log IRI under the same equipment."""
    con.register("surveys", surveys)
    con.execute("""delete from agency.survey;
        insert into agency.survey (section_id, survey_date, measure, value)
        select section_id, make_date(year, 7, 1), 'iri', value from surveys""")
    for rule, choice in RULES.items():
        con.execute(choice)
        yield con.execute(f"""
            select '{rule}' as rule, worked, inferred is not null as found,
                reading - lag(reading) over (partition by surveys.section_id order by year) as wear
            from surveys
            left join core.agency_treatment as t on surveys.section_id = t.section_id
                and treatment_date between make_date(year - 1, 7, 2) and make_date(year, 7, 1)
            qualify wear is not null""").df()


def score(rows):
    worked, found, wear = rows["worked"], rows["found"], rows["wear"]
    bias = wear[~found].mean() / wear[~worked].mean() - 1
    return pd.Series({"missed": 1 - found[worked].mean(), "false": found[~worked].mean(), "wear_bias": bias})


def main():
    scores = {}
    with (
        tempfile.TemporaryDirectory() as scratch,
        pavecast.connect(Path(scratch, "truth.duckdb"), write=True, create=True) as con,
    ):
        for network, draws in (dict.fromkeys(NETWORKS, 1) | {SMALL_NETWORK: SMALL_DRAWS}).items():
            rows = pd.concat(part for seed in range(draws) for part in steps(con, simulate(*network, seed)))
            scores[network] = rows.groupby("rule").apply(score).stack()
    print(pd.DataFrame(scores).T.rename_axis(["sections", "new_iri", "noise", "shift"]).round(3).to_string())


if __name__ == "__main__":
    main()
