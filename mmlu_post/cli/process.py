"""Settings that suit a process of our own, and that a library must not make."""

import gc
import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn


class _WithoutPandas:
    """Arrow imports pandas if it can, which takes as long as reading a run. No command uses it."""

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("the command line runs without pandas", name=name)


def prepare_process() -> None:
    sys.meta_path.insert(0, _WithoutPandas())
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads spin on our cores.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Its own takes 40 MiB a process.
    gc.set_threshold(200_000)  # Reading makes many objects and no cycles.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # So that we clean up.
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")


def exit_at_once(status: int) -> NoReturn:
    """Skip the teardown: it takes a tenth of an audit, and may wait for a stalled download."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, AttributeError):  # A closed stream may be None.
            stream.flush()
    os._exit(status)
