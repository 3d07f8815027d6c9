"""Progress and notices, on stderr."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from mmlu_post.cli.exits import say


class _Notices(logging.Handler):
    """Says each once, although a folder may be looked through several times."""

    def __init__(self) -> None:
        super().__init__()
        self._told: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._told:
            self._told.add(message)
            say(message)


def show_notices(*, quiet: bool) -> None:
    logger = logging.getLogger("mmlu_post")
    logger.handlers = [logging.NullHandler() if quiet else _Notices()]
    # We give our own account of a failed download, in place of the client's retries.
    for module in ("utils._http", "file_download"):
        logging.getLogger(f"huggingface_hub.{module}").disabled = True


@contextmanager
def progress_bar(label: str, *, quiet: bool) -> Iterator[Callable[[int, int], None]]:
    """A function to call with how many are done, and of how many. The bar appears on first use."""
    if quiet or not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, auto_refresh=False)
    task = bar.add_task(label)

    def advance(done: int, total: int) -> None:
        bar.start()
        bar.update(task, completed=done, total=total, refresh=True)

    try:
        yield advance
    finally:
        if bar.live.is_started:
            bar.stop()
