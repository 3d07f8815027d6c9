"""Settings that suit a process of our own, and that a library must not make."""

import atexit
import gc
import os
import signal
import sys


class _WithoutPandas:
    """Arrow imports pandas if it can, which takes as long as reading a run. No command uses it."""

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("the command line runs without pandas", name=name)


class _Interrupt(KeyboardInterrupt):
    """If a plain one strikes in code that an import runs by `exec`, Python kills itself at exit."""


def _interrupt(number: int, frame: object) -> None:
    raise _Interrupt


def prepare_process() -> None:
    _reopen_closed_streams()
    sys.meta_path.insert(0, _WithoutPandas())
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads spin on our cores.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Its own takes 40 MiB a process.
    gc.set_threshold(500_000)  # Imports and rows make no cycles. This saves 9% of an audit.
    atexit.register(gc.freeze)  # The collections at exit would take a tenth of an audit.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)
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
