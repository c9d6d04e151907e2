"""Work that is not on record, inferred from how a section's readings stand out from the network's."""

from math import exp
from pathlib import Path
from statistics import NormalDist

import pandas as pd
import pytest

import pavecast
from pavecast import PavecastError
from warehouse.snapshot import Snapshot

BY_ID = 'section_id = "ID"\n'
BY_MILEPOINT = """
route = "ID"
begin = { column = "FROM", unit = "mi" }
end = { column = "TO", unit = "mi" }
"""
IRI = '[survey]\nsurvey_date = "YEAR"\niri = { column = "IRI", unit = "in/mi" }\n'
STEP = '[measure.iri]\nresurfacing_step = 50\nunit = "in/mi"\n'
INFERRED = "select section_id, work_class from core.treatment where inferred"


def network(level, noise, shift=0.0):
    """Two surveys of 60 roads, whose changes in log IRI are spread evenly over a bell curve."""
    changes = (NormalDist(shift, noise).inv_cdf((n + 0.5) / 60) for n in range(60))
    return {f"road{n}": (level, level * exp(change)) for n, change in enumerate(changes)}


def load(roads, mapping=BY_ID + IRI):
    surveys = [(name, 0, 1, 2020 + n, iri) for name, values in roads.items() for n, iri in enumerate(values)]
    pd.DataFrame(surveys, columns=["ID", "FROM", "TO", "YEAR", "IRI"]).to_csv("surveys.csv", index=False)
    Path("m.toml").write_text(mapping)
    pavecast.load("surveys.csv", mapping="m.toml")


@pytest.mark.parametrize(
    ("others", "roads", "worked"),
    [
        (network(60, 0.08), {"resurfaced": (68, 35), "noisy": (68, 60)}, ["resurfaced"]),
        (network(300, 0.08), {"resurfaced": (300, 150), "noisy": (300, 255)}, ["resurfaced"]),
        (network(200, 0.03, shift=-0.25), {"resurfaced": (200, 100)}, ["resurfaced"]),
        (network(60, 0.01), {"too small to be work": (60, 52)}, []),
        ({}, {"resurfaced": (120, 80), "no network to judge by": (68, 35)}, ["resurfaced"]),
        (network(180, 0.02, shift=-0.6), {}, list(network(180, 0.02))),
    ],
    ids=["smooth", "rough", "new equipment", "quiet", "few sections", "all resurfaced"],
)
def test_the_step_follows_the_network(rows, others, roads, worked):
    load(others | roads)
    assert dict(rows(INFERRED)) == dict.fromkeys(worked, "overlay")


def test_a_network_by_milepoint_judges_a_batch_of_one_section():
    load(network(60, 0.08) | {"resurfaced": (68, 35)}, BY_MILEPOINT + IRI)
    with pavecast.connect() as con:
        batch = Snapshot(con, "from core.section where route = 'resurfaced'")
        assert con.sql(batch.sql(INFERRED)).fetchall() == [("resurfaced_0_1", "overlay")]


def test_a_given_step_wins_until_it_is_taken_back(rows):
    roads = network(60, 0.08) | {"by 33": (68, 35), "by 50": (400, 350)}
    load(roads)
    load(roads, BY_ID + IRI + STEP)
    assert dict(rows(INFERRED)).keys() == {"by 50"}
    pavecast.unload(2)
    assert dict(rows(INFERRED)).keys() == {"by 33"}
    load(roads, BY_ID + IRI + STEP.replace("50", "30"))
    assert dict(rows(INFERRED)).keys() == {"by 33", "by 50"}
    load(roads)
    assert dict(rows(INFERRED)).keys() == {"by 33"}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('unit = "in/mi"', "", r"\[measure.iri\] needs the unit of its step"),
        ("in/mi", "kN", "cannot be in 'kN'"),
        ("50", "0", r"\[measure.iri\] resurfacing_step cannot be 0"),
        ("iri", "pci", r"\[measure.pci\] needs minimum, maximum and falls_with_wear"),
    ],
)
def test_a_step_that_cannot_be_used_is_refused(db, old, new, message):
    with pytest.raises(PavecastError, match=message):
        load({"a": (60, 70)}, BY_ID + IRI + STEP.replace(old, new))


def test_inferred_work_is_an_overlay_only_where_the_surveys_bear_that_out(insert, rows):
    smoother, as_rough, mended = {"iri": (2.5, 1)}, {"iri": (2, 2)}, {"cracking": (40, 0)}
    cases = {
        "ride and cracks": (("asphalt", "asphalt"), smoother | mended, "overlay"),
        "cracks alone": (("asphalt", "asphalt"), as_rough | mended, "skin"),
        "ride not surveyed again": (("asphalt", "asphalt"), {"iri": (2,)} | mended, "skin"),
        "ride never surveyed": (("asphalt", "asphalt"), mended, "overlay"),
        "concrete": (("jointed", "jointed"), smoother, "unknown"),
        "concrete by inventory": ((None, None), smoother, "unknown"),
        "covered": (("jointed", "asphalt"), as_rough, "overlay"),
        "replaced": (("asphalt", "jointed"), smoother, "rebuild"),
    }
    insert("agency.section", "section_id, surface", ("concrete by inventory", "continuous"))
    surveys = [
        (name, f"{2020 + n}-07-01", measure, value, surfaces[n])
        for name, (surfaces, readings, _) in cases.items()
        for measure, values in readings.items()
        for n, value in enumerate(values)
    ]
    insert("agency.survey", "section_id, survey_date, measure, value, surface", *surveys)
    assert dict(rows(INFERRED)) == {name: work_class for name, (*_, work_class) in cases.items()}
