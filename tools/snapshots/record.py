"""Run cases through one checkout's command line: `record CHECKOUT INPUTS SNAPSHOTS CASE...`.

Importing takes longer than most commands do, so it happens once and each command is a fork.
"""

import contextlib
import gc
import importlib
import os
import pkgutil
import re
import runpy
import shlex
import shutil
import sys
import tempfile
import traceback
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from types import ModuleType

from tools.snapshots.case import Case
from tools.snapshots.cases import CASES

_ENVIRONMENT = {
    "COLUMNS": "100",
    "HF_HOME": os.devnull,
    "HF_HUB_OFFLINE": "1",
    "MMLU_POST_LABELS": "sample/labels.csv",
    # With no threads, it is safe to fork.
    "OPENBLAS_NUM_THREADS": "1",
    "ARROW_DEFAULT_MEMORY_POOL": "system",
}
_IMPORTED_ON_USE = ["scipy.special", "matplotlib.backends.backend_pdf", "tools.snapshots.describe"]


def fix_version(checkout: Path) -> None:
    """The version is in nearly every file, so a new one would hide what else has changed."""
    source = (checkout / "mmlu_post" / "version.py").read_text()
    module = ModuleType("mmlu_post.version")
    exec(re.sub(r'__version__ = ".*"', '__version__ = "9.9.9"', source), vars(module))
    sys.modules[module.__name__] = module


def import_package(checkout: Path) -> None:
    sys.path.insert(0, str(checkout))
    sys.dont_write_bytecode = False
    package = importlib.import_module("mmlu_post")
    for module in pkgutil.walk_packages(package.__path__, "mmlu_post."):
        # A module that is broken fails again in the commands that need it, where that is recorded.
        with contextlib.suppress(Exception):
            if module.name != "mmlu_post.__main__":
                importlib.import_module(module.name)
    for name in _IMPORTED_ON_USE:
        importlib.import_module(name)
    gc.freeze()


def start_fork(work: Callable[[], object]) -> int:
    if child := os.fork():
        return child
    status = 0
    try:
        work()
    except SystemExit as stop:
        status = int(stop.code or 0)
    except BaseException:
        traceback.print_exc()
        status = 255
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def wait_for_fork() -> int:
    _, status = os.wait()
    return os.waitstatus_to_exitcode(status)


def become_command(command: str, stdout: int, stderr: int) -> None:
    os.dup2(stdout, 1)
    os.dup2(stderr, 2)
    sys.argv = ["mmlu-post", *shlex.split(command)]
    runpy.run_module("mmlu_post", run_name="__main__")


def transcript(command: str) -> str:
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        start_fork(partial(become_command, command, stdout.fileno(), stderr.fileno()))
        parts = [f"$ mmlu-post {command}", f"exit status {wait_for_fork()}"]
        for title, stream in (("stdout", stdout), ("stderr", stderr)):
            stream.seek(0)
            parts += [f"--- {title}", stream.read().decode()]
    return "\n".join(parts)


def record_case(case: Case, given: Path, snapshots: Path) -> None:
    from tools.snapshots.describe import described  # Arrow must wait for the environment.

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        os.chdir(folder)
        for place in given.iterdir():
            Path(place.name).symlink_to(place)
        for name, text in case.files.items():
            Path(name).write_text(text, encoding="utf-8")

        texts = {"transcript": "\n".join(transcript(command) for command in case.commands)}
        for parent, _, names in os.walk("."):  # It follows no link, so it finds no input.
            for name in names:
                texts[str(Path(parent, name))] = described(Path(parent, name))

    # A snapshot appears whole or not at all, since later runs trust what they find.
    staging = Path(tempfile.mkdtemp(dir=snapshots))
    for name, text in texts.items():
        portable = text.replace(str(folder), "WORK").replace(str(given), "INPUTS")
        (staging / name).parent.mkdir(parents=True, exist_ok=True)
        (staging / name).write_bytes(portable.encode())
    try:
        staging.rename(snapshots / case.key)
    except OSError:  # Another process was quicker.
        shutil.rmtree(staging)


def record_all(cases: Sequence[Case], given: Path, snapshots: Path) -> list[int]:
    """One case at a time on each core. Returns the exit status of each case's process."""
    statuses = []
    running = 0
    for case in cases:
        if running == (os.cpu_count() or 1):
            statuses.append(wait_for_fork())
            running -= 1
        start_fork(partial(record_case, case, given, snapshots))
        running += 1
    return statuses + [wait_for_fork() for _ in range(running)]


def main(checkout: str, given: str, snapshots: str, *names: str) -> None:
    os.environ.update(_ENVIRONMENT)
    fix_version(Path(checkout))
    import_package(Path(checkout))
    Path(snapshots).mkdir(parents=True, exist_ok=True)
    cases = [case for case in CASES if case.name in names]
    if any(record_all(cases, Path(given), Path(snapshots))):
        sys.exit("Some cases could not be recorded.")


if __name__ == "__main__":
    main(*sys.argv[1:])
