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
    _reopen_closed_streams()
    sys.meta_path.insert(0, _WithoutPandas())
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads spin on our cores.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Its own takes 40 MiB a process.
    gc.set_threshold(2_000_000)  # Reading makes many objects and no cycles.
    sys.setswitchinterval(0.0002)  # Threads that feed workers or Arrow must not wait for ours.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # So that we clean up.
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")


def _reopen_closed_streams() -> None:
    """After `2>&-` the next file or pipe would get that number, and our messages with it."""
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        try:
            os.fstat(number)
        except OSError:
            os.dup2(os.open(os.devnull, os.O_RDWR), number)
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "r+"))  # noqa: SIM115


def exit_at_once(status: int) -> NoReturn:
    """Skip the teardown: it takes a tenth of an audit, and may wait for a stalled download."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, AttributeError):  # A closed stream may be None.
            stream.flush()
    os._exit(status)
