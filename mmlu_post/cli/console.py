"""Results to stdout; progress and notices to stderr."""

import io
import logging
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import click
from rich.console import Console, RenderableType
from rich.progress import Progress
from rich.text import Text

from mmlu_post.cli.exits import discard, say
from mmlu_post.errors import OutputError
from mmlu_post.report.escape import printable


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def show_notices(*, quiet: bool) -> None:
    logger = logging.getLogger("mmlu_post")
    logger.handlers = [logging.NullHandler() if quiet else _Notices()]
    # We give our own account of a failed download, in place of the client's retries.
    for module in ("utils._http", "file_download"):
        logging.getLogger(f"huggingface_hub.{module}").disabled = True


def write(text: str) -> None:
    """A reader that left early, such as `head`, is no failure: the exit status stays ours."""
    try:
        click.echo(text, nl=False, color=True)
    except BrokenPipeError:
        discard(sys.stdout)
    except OSError as error:
        discard(sys.stdout)
        raise OutputError(
            f"Cannot write to stdout: {error.strerror}.\nSend it elsewhere."
        ) from error


def show(screen: Iterable[RenderableType], unwrapped: Iterable[str] = ()) -> None:
    """`unwrapped` lines follow the screen, and stay whole for copying."""
    # Laid out as for stdout, but written by `write`, which copes with its failures.
    stdout, text = Console(), io.StringIO()
    console = Console(file=text, width=stdout.width, force_terminal=stdout.is_terminal)
    for part in screen:
        console.print(part)
    for line in unwrapped:
        console.print(Text(printable(line)), soft_wrap=True)
    write("".join(line.rstrip(" ") + "\n" for line in text.getvalue().splitlines()))


@contextmanager
def progress_bar(label: str, *, quiet: bool) -> Iterator[Callable[[int, int], None]]:
    """A function to call with how many are done, and of how many. The bar appears on first use."""
    if quiet or not sys.stderr.isatty():
        yield lambda done, total: None
        return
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
