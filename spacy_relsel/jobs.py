"""One function over many items: here, in several processes, or on a Dask cluster."""

import os
import signal
import threading
import uuid
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing import Pipe
from typing import Any, TypeVar

from .errors import InputError
from .files import assume_encoding, chosen_encoding

Item = TypeVar("Item")
Result = TypeVar("Result")
Pool = tuple[Callable[..., Any], int]  # a `submit` function, and how many workers it has

AHEAD = 4  # items in flight for each worker
CONNECT_SECONDS = 10
WORKER_SECONDS = 60
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_DIED = "A worker process died, most likely for lack of memory."

_worker = threading.local()  # Dask's workers are threads, and a pipeline isn't thread-safe.


def run_jobs(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    jobs: int = 1,
    scheduler: str | None = None,
) -> Iterator[Result]:
    """`map(function, items)`, in order, with only a few items for each worker held at a time.

    The function, items and results must be picklable, and an exception ends the run. On a cluster
    an item is run again if its worker is lost.
    """
    if jobs < 1:
        raise InputError(f"--jobs must be at least 1, not {jobs}.")
    run = uuid.uuid4().hex
    tasks = (partial(_call, run, chosen_encoding(), function, item) for item in items)
    if scheduler is None and jobs == 1:
        try:
            yield from (task() for task in tasks)
        finally:
            vars(_worker).clear()
        return
    with _processes(jobs) if scheduler is None else _cluster(scheduler) as (submit, workers):
        waiting: deque[Any] = deque()
        for task in tasks:
            waiting.append(submit(task))
            if len(waiting) >= AHEAD * workers:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def load_once(load: Callable[..., Result], *arguments: Hashable) -> Result:
    """`load(*arguments)`, which each worker calls only once in a run of `run_jobs`.

    The next run loads afresh, so a long-lived cluster never uses a model that has since changed.
    """
    loaded = getattr(_worker, "loaded", {})
    if (load, arguments) not in loaded:
        loaded[load, arguments] = load(*arguments)
    return loaded[load, arguments]


def _call(run: str, encoding: str | None, function: Callable[[Item], Result], item: Item) -> Result:
    if getattr(_worker, "run", None) != run:
        _worker.run, _worker.loaded = run, {}
    with assume_encoding(encoding):
        return function(item)


@contextmanager
def _processes(jobs: int) -> Iterator[Pool]:
    """loky is the pool within joblib, whose `Parallel` would run ahead of a slow consumer."""
    from loky import ProcessPoolExecutor

    lifeline, held = Pipe(duplex=False)
    start = {"initializer": _start_worker, "initargs": (lifeline,), "env": _ONE_THREAD}
    with lifeline, held, ProcessPoolExecutor(jobs, **start) as executor:
        try:
            yield executor.submit, jobs
        except BrokenExecutor as error:
            raise InputError(f"{_DIED} Try fewer --jobs.") from error
        except BaseException:
            held.close()  # loky's own way to kill them prints a traceback if an item is waiting.
            raise


def _start_worker(lifeline: Any) -> None:
    """Leave Ctrl-C to the main process, and end when that lets go, even if it is killed."""

    def follow() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()  # Nothing is ever sent: this returns when the other end is gone.
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Pool]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install 'spacy-relsel[cluster]'") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"{address}: no Dask scheduler answers there ({error}).") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise InputError(f"{address}: no workers. Start some: dask worker {address}") from None
        try:
            yield partial(client.submit, pure=False), sum(client.nthreads().values())
        except KilledWorker as error:
            raise InputError(f"{_DIED} The same item failed on several workers.") from error
