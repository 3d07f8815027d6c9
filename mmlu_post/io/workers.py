"""Share reading among the cores, where that pays and is safe. No worker outlives its call."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from mmlu_post.errors import InputError
from mmlu_post.io.compression import MIB

A = TypeVar("A")
T = TypeVar("T")

_MOST_WORKERS = 8
_WORTH_SHARING = 4 * MIB
_BYTES_A_WORKER = 96 * MIB  # With less, a further worker costs more memory than it saves time.

# Forking is only safe on Linux. Elsewhere a worker starts by importing the main script, which a
# library must not do to its caller. The command line, whose script is ours, sets this.
may_spawn = False


def worker_count(n_jobs: int, n_bytes: int) -> int:
    """How many processes should share these jobs; 1 stands for this process alone."""
    # A caller with threads or a pool of its own has shared out the work already.
    is_worker = (
        multiprocessing.parent_process() is not None
        or threading.current_thread() is not threading.main_thread()
    )
    can_start_workers = sys.platform == "linux" or may_spawn
    if n_bytes < _WORTH_SHARING or is_worker or not can_start_workers:
        return 1
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(n_jobs, cores, _MOST_WORKERS, max(2, n_bytes // _BYTES_A_WORKER))


@contextmanager
def in_workers(
    function: Callable[[A], T], jobs: Sequence[A], n_bytes: int
) -> Iterator[Iterator[T]]:
    """Start the jobs, which read `n_bytes` in all, and give their results in order."""
    others = set(multiprocessing.active_children())

    def kill_workers() -> None:
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()

    pool = None
    try:
        results: Iterator[T] = map(function, jobs)
        if (count := worker_count(len(jobs), n_bytes)) > 1:
            context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
            try:
                pool = ProcessPoolExecutor(count, context, _start_worker, (function, jobs))
                # Not `pool.map`, whose cancelling of jobs races with the killing of workers.
                futures = [pool.submit(_do, number) for number in range(len(jobs))]
                results = (future.result() for future in futures)
            except (OSError, NotImplementedError):  # No semaphores, or no memory to fork.
                kill_workers()
        yield results
    except BaseException as error:
        kill_workers()
        if isinstance(error, BrokenProcessPool):
            message = "A process that was reading a run was killed.\nCheck the memory limit."
            raise InputError(message) from error
        raise
    finally:
        if pool:
            pool.shutdown()


# In a worker. Jobs may hold whole archives, which a fork inherits and a queue would copy for each.
_work: list[Callable[[], Any]] = []


def _do(number: int) -> Any:
    return _work[number]()


def _start_worker(function: Callable[[A], object], jobs: Sequence[A]) -> None:
    _work[:] = [partial(function, job) for job in jobs]
    # Leave Ctrl-C to the parent, and go when it goes, however it does.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_follow_parent, daemon=True).start()


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
