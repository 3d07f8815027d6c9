"""Read several runs on all cores."""

import importlib
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool

from mmlu_post.analysis.sheet import Sheet, answer_sheet
from mmlu_post.errors import InputError
from mmlu_post.read.choose import Chosen

_MOST_WORKERS = 8  # Each holds one whole run.
# Slow to import, and needed next. The parent has nothing else to do while the workers read.
_NEEDED_NEXT = ("mmlu_post.report.bundle", "mmlu_post.report.terminal", "scipy.special")


def read_sheets(
    runs: Sequence[Chosen], n_whole: int, confidence: float, progress: Callable[[int, int], None]
) -> list[Sheet]:
    """The runs' sheets, in order. The first `n_whole` keep their samples."""
    jobs = [(run, confidence, index < n_whole) for index, run in enumerate(runs)]
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    try:
        # Forking spares each worker the imports, but is only safe on Linux.
        context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        pool = ProcessPoolExecutor(min(len(jobs), cores, _MOST_WORKERS), context, _start_worker)
    except (OSError, NotImplementedError):  # Some sandboxes have no semaphores.
        return [_read(*job) for job in jobs]
    try:
        futures = [pool.submit(_read, *job) for job in jobs]
        progress(0, len(jobs))
        for module in _NEEDED_NEXT:
            importlib.import_module(module)
        for done, future in enumerate(as_completed(futures), 1):
            future.result()
            progress(done, len(jobs))
        return [future.result() for future in futures]
    except BaseException as error:
        for worker in multiprocessing.active_children():
            worker.kill()
        if isinstance(error, BrokenProcessPool):
            message = "A process that was reading a run was killed.\nCheck the memory limit."
            raise InputError(message) from error
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _read(run: Chosen, confidence: float, whole: bool) -> Sheet:
    return answer_sheet(run.read(), confidence, keep_samples=whole)


def _start_worker() -> None:
    """Leave Ctrl-C to the parent, and go when it goes, however it does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_follow_parent, daemon=True).start()


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
