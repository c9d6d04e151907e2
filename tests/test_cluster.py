"""A real Dask scheduler and two worker processes, all on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from plan_networks import PAVE, SEAL, four_roads, network
from sklearn.linear_model import Ridge
from threadpoolctl import threadpool_info

import pavecast
from modeling import parallel
from modeling.parallel import each
from pavecast import PavecastError

distributed = pytest.importorskip("distributed")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address and the processes: the scheduler, then workers that nothing restarts."""
    elsewhere = tmp_path / "workers"
    elsewhere.mkdir()
    card = elsewhere / "scheduler.json"
    processes = []

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK, "--scheduler-file", card]
        processes.append(subprocess.Popen(command, cwd=elsewhere, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--nthreads", "1", "--no-nanny", "--local-directory", elsewhere)
        with distributed.Client(scheduler_file=card, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield json.loads(card.read_text())["address"], processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_local_results_though_a_worker_is_killed(cluster, db, rows, tmp_path):
    address, processes = cluster
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"site_id": random.integers(30, size=300).astype(str), "x": random.normal(size=300)})
    frame["y"] = frame["x"] ** 2 + random.normal(size=300)

    def run(learners):
        options = {"search": "bayesian", "trials": 5, "folds": 3, "intervals": "minmax"}
        run_id = pavecast.experiment(frame, "y", ["x"], learners=learners, **options).run_id
        tables = {"metric": "", "prediction": "", "prediction_interval": "", "trial": ", seconds"}
        query = "select * exclude (run_id{}) from results.{} where run_id = '{}' order by all"
        return [rows(query.format(timing, table, run_id)) for table, timing in tables.items()]

    class Fatal(Ridge):
        """Kills the first worker that fits it, while that worker holds other tasks and results."""

        def fit(self, x, y):
            if os.getpid() in workers:
                try:
                    Path(witness).touch(exist_ok=False)
                    os.kill(os.getpid(), signal.SIGKILL)
                except FileExistsError:
                    pass
            return super().fit(x, y)

    workers, witness = [process.pid for process in processes[1:]], str(tmp_path / "killed")
    learners = {"boosted": "xgboost", "ridge": Fatal(), "forest": "extra_trees"}
    local = run(learners)
    with pavecast.cluster(address):
        assert set(each(lambda _: os.getpid(), range(6))) <= set(workers)
        remote = run(learners)

    assert sorted(str(process.poll()) for process in processes[1:]) == ["-9", "None"]
    assert all(local)
    assert remote == local


def test_the_commands_train_and_forecast_the_same_on_a_cluster(cluster, trained_db, copy_of):
    copy_of(trained_db)
    query = "select * exclude (run_id) from results.forecast where measure = 'cracking' order by all"
    local = pavecast.sql(query)
    for command in ("train", "forecast"):
        subprocess.run(
            [sys.executable, "-m", "pavecast", command, "cracking", "--scheduler", cluster[0]],
            check=True,
            capture_output=True,
        )
    with distributed.Client(cluster[0], set_as_default=False) as client:
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 10
    pd.testing.assert_frame_equal(pavecast.sql(query), local, check_exact=True)


class Unloadable:
    """Stands for a library that the workers lack."""

    def __reduce__(self):
        return __import__, ("a_module_that_no_worker_has",)


def test_failures_on_a_cluster_reach_the_caller(cluster):
    address, processes = cluster

    def refuse(_):
        raise PavecastError("No good.")

    with pavecast.cluster(address):
        with pytest.raises(PavecastError, match="No good"):
            each(refuse, range(3))
        with pytest.raises(PavecastError, match="same pavecast"):
            each(partial(print, Unloadable()), range(3))
        scheduler = processes[0].pid
        with pytest.raises(PavecastError, match="cluster failed"):
            each(lambda _: os.kill(scheduler, signal.SIGKILL) or time.sleep(5), [0])


def test_a_cluster_gives_the_local_plan(cluster, empty_db, tmp_path):
    network(empty_db, tmp_path / "pavecast.duckdb", four_roads())
    treatments = {"treatment": {"Pave": PAVE, "Seal": SEAL}}
    pavecast.plan(treatments, budget=[130, 70])
    with pavecast.cluster(cluster[0]):
        pavecast.plan(treatments, budget=[130, 70])
    work = pavecast.sql(
        "select count(*) as runs, columns(* exclude (run_id)) from results.scenario_work group by all"
    )
    assert set(work["scenario"]) == {1, 2, 3, 4} and set(work["runs"]) == {2}


def test_a_missing_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 0.3)
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        with (
            pytest.raises(PavecastError, match="No Dask scheduler"),
            pavecast.cluster(f"127.0.0.1:{held.getsockname()[1]}"),
        ):
            pass


def test_local_tasks_keep_their_order_and_one_thread_each():
    def work(number):
        time.sleep(0.02 * (number % 2 == 0))
        return each(abs, [-number]), {pool["num_threads"] for pool in threadpool_info()}

    with pavecast.cluster(None):
        assert each(work, range(5)) == [([number], {1}) for number in range(5)]
