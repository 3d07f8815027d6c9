"""Read runs in other processes, on all cores, while this one imports and loads the labels."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import TypeVar

from mmlu_post.cli.console import progress_bar
from mmlu_post.errors import InputError

T = TypeVar("T")

_MOST_WORKERS = 8  # Each holds one whole run.


@contextmanager
def in_workers(jobs: Sequence[Callable[[], T]], *, quiet: bool) -> Iterator[Callable[[], list[T]]]:
    """Start the jobs, and give a function that waits for their results. No worker outlives this."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    pool = _pool(min(len(jobs), cores, _MOST_WORKERS)) if cores > 1 else None
    futures = [pool.submit(job) for job in jobs] if pool else []

    def results() -> list[T]:
        outcomes = (f.result() for f in as_completed(futures)) if pool else (job() for job in jobs)
        finished: list[T] = []
        with progress_bar("Reading runs", quiet=quiet or len(jobs) == 1) as advance:
            advance(0, len(jobs))
            for outcome in outcomes:
                finished.append(outcome)
                advance(len(finished), len(jobs))
        return [future.result() for future in futures] or finished

    try:
        yield results
    except BaseException as error:
        for worker in multiprocessing.active_children():
            worker.kill()
        if isinstance(error, BrokenProcessPool):
            message = "A process that was reading a run was killed.\nCheck the memory limit."
            raise InputError(message) from error
        raise
    finally:
        if pool:
            pool.shutdown()


def _pool(size: int) -> ProcessPoolExecutor | None:
    # Forking spares each worker the imports, but is only safe on Linux.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    try:
        return ProcessPoolExecutor(size, context, _start_worker)
    except (OSError, NotImplementedError):  # Some sandboxes have no semaphores.
        return None


def _start_worker() -> None:
    """Leave Ctrl-C to the parent, and go when it goes, however it does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_follow_parent, daemon=True).start()


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
