"""How torch uses the cores.

Its own threads meet after every operation, and spin while they wait. For small operations that
gains little on an idle machine and is many times slower on a busy one. So each of our
computations runs on one thread, and cores are filled with whole batches.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from typing import TypeVar

import torch

Batch = TypeVar("Batch")
Result = TypeVar("Result")

_FIRST_PROCESS = os.getpid()


@contextmanager
def one_thread() -> Iterator[int]:
    """Gives the number of threads that torch had, and has again afterwards."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield threads
    finally:
        torch.set_num_threads(threads)


@contextmanager
def all_threads() -> Iterator[None]:
    """For large operations: the threads that torch has, unless this process was forked.

    They don't survive a fork, so that a child of `nlp.pipe(n_process=2)` would wait for ever.
    """
    with nullcontext() if os.getpid() == _FIRST_PROCESS else one_thread():
        yield


def map_on_cores(
    function: Callable[[Batch], Result], batches: Sequence[Batch], cores: int | None = None
) -> list[Result]:
    """`map`, by default on as many cores as torch may use."""
    with one_thread() as threads:
        workers = min(cores or threads, len(batches))
        if workers <= 1:
            return list(map(function, batches))
        with ThreadPoolExecutor(workers, initializer=torch.set_num_threads, initargs=(1,)) as pool:
            return list(pool.map(function, batches))
