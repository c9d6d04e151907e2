"""Running independent tasks on local cores or on a Dask cluster."""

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

CONNECT_SECONDS = 10
_place: ContextVar[Literal["cores", "cluster", "task"]] = ContextVar("place", default="cores")


def each(function: Callable[[Task], Result], tasks: Iterable[Task]) -> list[Result]:
    """`[function(task) for task in tasks]`, side by side. A call from within a task runs in turn."""
    if _place.get() == "task":
        return [function(task) for task in tasks]
    if _place.get() == "cluster":
        # joblib parks large arguments on one worker, where they die with it. Bound into the call, they
        # stay with the scheduler, which hands them to another worker.
        return Parallel(batch_size=1, pre_dispatch="all")(
            delayed(partial(_as_task, function, task))() for task in tasks
        )
    pools = ThreadpoolController()

    def on_one_thread(task: Task) -> Result:
        with pools.limit(limits=1, user_api="openmp"):
            return _as_task(function, task)

    # OpenMP's limit belongs to a thread, and that of BLAS to the process.
    with pools.limit(limits=1, user_api="blas"):
        return Parallel(n_jobs=-1, backend="threading")(delayed(on_one_thread)(task) for task in tasks)


@contextmanager
def cluster(address: str | None) -> Iterator[None]:
    """Within the block, run folds, searches and batches on the Dask scheduler at `address`, if one is given."""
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
