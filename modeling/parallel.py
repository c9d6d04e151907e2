"""Running independent tasks on local cores or on a Dask cluster."""

import logging
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController, threadpool_limits

from warehouse.errors import PavecastError

Task = TypeVar("Task")
Result = TypeVar("Result")

log = logging.getLogger("pavecast")

CONNECT_SECONDS = 10
PROGRESS_SECONDS = 8
_client: ContextVar[Any] = ContextVar("client", default=None)
_in_task = ContextVar("in_task", default=False)


def each(function: Callable[[Task], Result], tasks: Iterable[Task], label: str | None = None) -> list[Result]:
    """`[function(task) for task in tasks]`, side by side, with progress logged under a `label`.

    A call from within a task runs in turn.
    """
    tasks = list(tasks)
    if _in_task.get() or not tasks:
        return [function(task) for task in tasks]
    results, logged = [], time.monotonic()
    for result in (_on_cluster if _client.get() else _on_cores)(function, tasks):
        results.append(result)
        if label and time.monotonic() - logged > PROGRESS_SECONDS:
            log.info("%s: %d of %d", label, len(results), len(tasks))
            logged = time.monotonic()
    return results


@contextmanager
def cluster(address: str | None) -> Iterator[None]:
    """Within the block, run folds, trials and batches on the Dask scheduler at `address`, if any."""
    if address is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError:
        raise PavecastError("A cluster needs Dask. Install it: pip install 'dask[distributed]'") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise PavecastError(
            f"No Dask scheduler answers at {address} ({error}). Start one with `dask scheduler`."
        ) from None
    with client, _setting(_client, client):
        try:
            client.wait_for_workers(1, timeout=3 * CONNECT_SECONDS)
        except TimeoutError:
            raise PavecastError(f"The cluster has no worker. Start one: dask worker {address}") from None
        yield


def _on_cores(function: Callable[[Task], Result], tasks: list[Task]) -> Iterator[Result]:
    pools = ThreadpoolController()
    openmp = pools.select(user_api="openmp")

    def run(task: Task) -> Result:
        with openmp.limit(limits=1), _setting(_in_task, True):
            return function(task)

    # OpenMP's limit belongs to a thread, and that of BLAS to the process.
    with pools.limit(limits=1, user_api="blas"):
        yield from Parallel(n_jobs=-1, backend="threading", return_as="generator")(map(delayed(run), tasks))


def _on_cluster(function: Callable[[Task], Result], tasks: list[Task]) -> Iterator[Result]:
    """Not through joblib, whose Dask backend waits for ever on a task that a worker cannot load."""
    import cloudpickle
    from distributed import KilledWorker

    client = _client.get()
    # As bytes, a task stays with the scheduler, unopened, and can be sent again if its worker dies.
    calls = (cloudpickle.dumps((function, task)) for task in tasks)
    futures = []
    try:
        futures = [client.submit(_on_worker, call, key=f"pavecast-{uuid.uuid4().hex}") for call in calls]
        futures.reverse()
        while futures:
            yield futures.pop().result()
    except ImportError as error:
        raise PavecastError(
            f"A worker failed: {error}. Install the same pavecast and extras there."
        ) from None
    except (CancelledError, KilledWorker, OSError) as error:
        raise PavecastError(f"The cluster failed: {error} Check its logs, and run again.") from None
    finally:
        for future in futures:
            future.release()


def _on_worker(call: bytes) -> Any:
    import cloudpickle

    function, task = cloudpickle.loads(call)
    threadpool_limits(limits=1)
    with _setting(_in_task, True):
        return function(task)


@contextmanager
def _setting(variable: ContextVar[Any], value: Any) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)
