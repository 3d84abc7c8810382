import itertools
import os
import signal
import socket
import subprocess
import sys
import time
import uuid
from functools import partial

import psutil
import pytest
from distributed import LocalCluster

from spacy_relsel import jobs
from spacy_relsel.errors import InputError
from spacy_relsel.files import assume_encoding, decode
from spacy_relsel.jobs import load_once, run_jobs


@pytest.mark.parametrize("count", [1, 2])
def test_results_stream_in_order_from_endless_items(count):
    items = itertools.count()
    results = run_jobs(lambda n: n * n, items, jobs=count)
    assert list(itertools.islice(results, 20)) == [n * n for n in range(20)]
    assert next(items) <= 20 + jobs.AHEAD * count
    results.close()


@pytest.mark.parametrize("count", [1, 2])
def test_a_worker_loads_once_in_each_run(count):
    first, second = (set(run_jobs(lambda _: load_once(uuid.uuid4), range(9), count)) for _ in "12")
    assert len(first) <= count and not first & second


def test_a_worker_s_error_reaches_the_caller():
    def fail(item):
        raise InputError(f"bad {item}")

    with pytest.raises(InputError, match="bad 0"):
        list(run_jobs(fail, range(3), jobs=2))


def test_an_error_stops_the_workers_that_are_still_busy(tmp_path):
    def work(item):
        if not item:
            raise InputError("bad")
        time.sleep(20)
        (tmp_path / "finished").touch()

    with pytest.raises(InputError, match="bad"):
        list(run_jobs(work, range(3), jobs=2))
    assert not (tmp_path / "finished").exists()


def test_a_process_that_dies_gets_a_message():
    with pytest.raises(InputError, match="worker process died"):
        list(run_jobs(os._exit, [1], jobs=2))


def test_the_workers_end_when_the_main_process_is_killed():
    code = """
import os, time
from spacy_relsel.jobs import run_jobs
for pid in run_jobs(lambda seconds: time.sleep(seconds) or os.getpid(), [0, 600, 600], jobs=2):
    print(pid, flush=True)
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as main:
        worker = int(main.stdout.readline())
        children = psutil.Process(main.pid).children()
        main.kill()
        main.communicate(timeout=60)  # The pipe closes when the last child has ended.
    assert worker in [child.pid for child in children]


def test_workers_read_in_the_chosen_encoding():
    with assume_encoding("mac-iceland"):
        assert list(run_jobs(partial(decode, source=""), [b"\xdeura"], jobs=2)) == ["Þura"]


def test_a_cluster_finishes_although_a_worker_is_killed():
    def work(item):
        time.sleep(0.05)
        return item, os.getpid()

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster:
        results = run_jobs(work, range(40), scheduler=cluster.scheduler_address)
        done = list(itertools.islice(results, 10))
        victim = done[-1][1]
        assert victim in [nanny.pid for nanny in cluster.workers.values()]
        os.kill(victim, signal.SIGKILL)
        done += results
    assert [item for item, _ in done] == list(range(40))
    assert done[-1][1] != victim


def test_an_unreachable_scheduler_gets_a_message(monkeypatch):
    monkeypatch.setattr(jobs, "CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf, pytest.raises(InputError, match="no Dask scheduler answers"):
        deaf.bind(("127.0.0.1", 0))
        list(run_jobs(abs, [1], scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}"))


def test_missing_dask_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"spacy-relsel\[cluster\]"):
        list(run_jobs(abs, [1], scheduler="unused"))
