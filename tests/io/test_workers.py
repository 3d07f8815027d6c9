import multiprocessing
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from mmlu_post import InputError
from mmlu_post.io.workers import in_workers

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="a library only forks on Linux"),
    pytest.mark.usefixtures("two_cores"),
]
LARGE = 1 << 30


def process_id(_):
    return os.getpid()


def who_reads(n_bytes):
    with in_workers(process_id, range(4), n_bytes) as results:
        return set(results)


def test_only_large_inputs_on_the_main_thread_get_workers():
    assert os.getpid() not in who_reads(LARGE)
    assert who_reads(1000) == {os.getpid()}
    with ThreadPoolExecutor() as threads:
        assert threads.submit(who_reads, LARGE).result() == {os.getpid()}


def test_a_callers_own_pool_can_read():
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert len(pool.apply(who_reads, [LARGE])) == 1


def test_a_killed_worker_is_explained_and_the_callers_processes_live_on():
    own = multiprocessing.get_context("fork").Process(target=time.sleep, args=[60])
    own.start()
    with pytest.raises(InputError, match="was killed"), in_workers(os._exit, [1, 1], LARGE) as ends:
        list(ends)
    assert multiprocessing.active_children() == [own]
    own.kill()


def test_without_the_memory_to_fork_this_process_reads(monkeypatch):
    def refuse():
        raise OSError("Cannot allocate memory")

    monkeypatch.setattr(os, "fork", refuse)
    assert who_reads(LARGE) == {os.getpid()}
