"""Running independent tasks on local cores or on a Dask cluster."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Literal, TypeVar

from joblib import Parallel, delayed, parallel_config
from threadpoolctl import ThreadpoolController

from warehouse.errors import PavecastError

Task = TypeVar("Task")
Result = TypeVar("Result")

log = logging.getLogger("pavecast")

CONNECT_SECONDS = 10
PROGRESS_SECONDS = 8
_place: ContextVar[Literal["cores", "cluster", "task"]] = ContextVar("place", default="cores")


def each(function: Callable[[Task], Result], tasks: Iterable[Task], label: str | None = None) -> list[Result]:
    """`[function(task) for task in tasks]`, side by side, with progress logged under a `label`.

    A call from within a task runs in turn.
    """
    tasks = list(tasks)
    if _place.get() == "task" or not tasks:
        return [function(task) for task in tasks]
    if _place.get() == "cluster":
        # joblib parks large arguments on one worker, where they die with it. Bound into the call, they
        # stay with the scheduler, which hands them to another worker.
        calls = (delayed(partial(_as_task, function, task))() for task in tasks)
        return _gather(
            Parallel(batch_size=1, pre_dispatch="all", return_as="generator")(calls), len(tasks), label
        )
    pools = ThreadpoolController()
    openmp = pools.select(user_api="openmp")

    def on_one_thread(task: Task) -> Result:
        with openmp.limit(limits=1):
            return _as_task(function, task)

    # OpenMP's limit belongs to a thread, and that of BLAS to the process.
    with pools.limit(limits=1, user_api="blas"):
        threads = Parallel(n_jobs=-1, backend="threading", return_as="generator")
        return _gather(threads(delayed(on_one_thread)(task) for task in tasks), len(tasks), label)


@contextmanager
def cluster(address: str | None) -> Iterator[None]:
    """Within the block, run folds, trials and batches on the Dask scheduler at `address`, if any."""
    if address is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError:
        raise PavecastError("A cluster needs Dask. Install it: pip install 'pavecast[cluster]'") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise PavecastError(
            f"No Dask scheduler answers at {address} ({error}). Start one with `dask scheduler`."
        ) from None
    with client, parallel_config(backend="dask", client=client, n_jobs=-1), _at("cluster"):
        try:
            client.wait_for_workers(1, timeout=3 * CONNECT_SECONDS)
        except TimeoutError:
            raise PavecastError(
                f"The cluster has no worker. Start one with `dask worker {address}`."
            ) from None
        yield


def _gather(results: Iterable[Result], total: int, label: str | None) -> list[Result]:
    gathered, logged = [], time.monotonic()
    for result in results:
        gathered.append(result)
        if label and time.monotonic() - logged > PROGRESS_SECONDS:
            log.info("%s: %d of %d", label, len(gathered), total)
            logged = time.monotonic()
    return gathered


def _as_task(function: Callable[[Task], Result], task: Task) -> Result:
    with _at("task"):
        return function(task)


@contextmanager
def _at(place: Literal["cluster", "task"]) -> Iterator[None]:
    token = _place.set(place)
    try:
        yield
    finally:
        _place.reset(token)
