"""A user's slips end in a plain message, and a date means one day however it is given."""

import datetime
import os
import signal
import subprocess
import sys

import pandas as pd
import pytest

import pavecast
from pavecast import PavecastError

# The command, with a query that says when it has started and then runs for days.
ENDLESS = """
import signal, sys
from warehouse import query
from pavecast.cli import main

def announced(*arguments, opened=query.in_units):
    print("started", file=sys.stderr, flush=True)
    return opened(*arguments)

query.in_units = announced
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.argv[1:] = ["sql", "select sum(hash(a.range * b.range)) from range(10000000) a, range(10000000) b"]
main()
"""


@pytest.mark.parametrize("measure", ["iri", "faulting", "d0", "crack-onset"])
def test_an_empty_warehouse_has_too_little_to_train_on(db, measure):
    with pytest.raises(PavecastError, match="Too little data"):
        pavecast.train(measure)


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_ctrl_c_stops_a_query_without_a_traceback(db):
    with subprocess.Popen([sys.executable, "-c", ENDLESS], stderr=subprocess.PIPE, text=True) as child:
        try:
            assert child.stderr.readline() == "started\n"
            with pytest.raises(subprocess.TimeoutExpired):
                child.wait(1)
            child.send_signal(signal.SIGINT)
            assert child.wait(60) == 1
            assert child.stderr.read().strip() == "Aborted!"
        finally:
            child.kill()


def test_intervals_reach_parquet_as_text(db):
    pavecast.export("select interval 3 month as wait, [interval 1 day] as waits, 2 as n", "out.parquet")
    assert pd.read_parquet("out.parquet").to_numpy().tolist() == [["3 months", "[1 day]", 2]]


def test_more_columns_than_a_sheet_holds_are_refused(db, tmp_path):
    with pytest.raises(PavecastError, match="16,384 columns, and there are 16,385"):
        pavecast.export("select " + ", ".join(f"1 as c{n}" for n in range(16_385)), "wide.xlsx")
    assert not (tmp_path / "wide.xlsx").exists()


def test_a_date_is_the_same_day_in_a_file_a_frame_and_a_keyword(trained_db, copy_of, tmp_path):
    copy_of(trained_db)
    section = pavecast.sql("select max(section_id) as id from results.forecast where measure = 'iri'").id[0]
    july = pd.Timestamp("2035-07-01")
    # Late in the evening in Chicago, it is the next day in Greenwich.
    evening = pd.Timestamp("2035-07-01 23:30", tz="America/Chicago")
    (tmp_path / "at.csv").write_text(f"section_id,date\n{section},2035\n")
    assert pavecast.forecast("iri", at="at.csv")["date"].tolist() == [july]
    for given in (2035, "2035", evening, evening.isoformat(), datetime.date(2035, 7, 1)):
        asked = pd.DataFrame({"section_id": [section], "date": [given]})
        assert pavecast.forecast("iri", at=asked)["date"].tolist() == [july], given
    for keyword in ({"base_year": 2035}, {"base_date": 2035}, {"base_date": evening}):
        assert set(pavecast.remaining_life(max_gap_years=49, **keyword)["base_date"]) == {july}, keyword

    for bad in ("2035-02-30", "soon", "03/04/2035"):
        with pytest.raises(PavecastError, match=bad):
            pavecast.remaining_life(base_date=bad)
        with pytest.raises(PavecastError, match=bad):
            pavecast.forecast("iri", at=pd.DataFrame({"section_id": [section], "date": [bad]}))
