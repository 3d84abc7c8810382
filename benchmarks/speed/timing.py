"""Ways of timing that hold on a machine that has other work too."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from statistics import median
from typing import NamedTuple
from unittest.mock import patch

ROUNDS = 5
RELSEL = sys.executable, "-m", "spacy_relsel"
THREAD_SETTINGS = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"

Contestant = Callable[[], float]  # does its job once, and gives its rate by the second of CPU time


class Run(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.cpu:.1f} s of CPU, {self.megabytes:,.0f} MB"


def run(*command: object, one_thread: bool = True) -> Run:
    """Time a process: on one thread, or with as many as its libraries take by themselves."""
    environment = {name: value for name, value in os.environ.items() if name not in THREAD_SETTINGS}
    environment |= dict.fromkeys(THREAD_SETTINGS, "1") if one_thread else {}
    start = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=environment
    )
    printed = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(printed.decode())
    cpu = usage.ru_utime + usage.ru_stime
    return Run(time.perf_counter() - start, cpu, usage.ru_maxrss / 1024)


@contextmanager
def empty_cache() -> Iterator[None]:
    """So that the reader remembers no answer."""
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, RELSEL_CACHE=folder):
        yield


def rate(amount: int, job: Callable[[], object]) -> Contestant:
    """For a job in this process that deals with `amount` things."""

    def contestant() -> float:
        start = time.process_time()
        job()
        return amount / (time.process_time() - start)

    return contestant


def race(job: str, ours: Contestant, peer: Contestant, rounds: int = ROUNDS) -> None:
    """Let the two take turns, so that both meet the same load."""
    show_race(job, [(ours(), peer()) for _ in range(rounds)])


def show_race(job: str, rates: Sequence[tuple[float, float]]) -> None:
    """`rates` has ours and the peer's for each round."""
    ratios = [own / other for own, other in rates]
    own, other = map(median, zip(*rates, strict=True))
    ratio = f"{median(ratios):.1f} ({min(ratios):.1f} to {max(ratios):.1f})"
    show(job, f"{own:,.1f}", f"{other:,.1f}", ratio)


def show(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
