"""Time a whole process, and measure the memory of it and its workers together."""

import os
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress

import psutil

Command = Sequence[str | os.PathLike[str]]


def seconds(command: Command) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def peak_mib(command: Command) -> float:
    """The largest sum of resident sizes, sampled every 10 ms. Shared pages count repeatedly."""
    peak = 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.01)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return peak / (1 << 20)
