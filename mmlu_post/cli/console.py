"""Results, on stdout."""

import codecs
import io
import json
import re
import sys
from collections.abc import Callable, Iterable

import click
from rich.console import Console, RenderableType
from rich.text import Text

from mmlu_post.cli.exits import discard
from mmlu_post.errors import OutputError
from mmlu_post.report.escape import printable


def write_json(text: str) -> None:
    """JSON is UTF-8, whatever the locale. Where stdout is not, escapes keep every character."""
    if codecs.lookup(getattr(sys.stdout, "encoding", None) or "ascii").name != "utf-8":
        text = re.sub(r"[^\x00-\x7f]", lambda match: json.dumps(match[0])[1:-1], text)
    write(text)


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


def show(screen: Callable[[int], Iterable[RenderableType]], unwrapped: Iterable[str] = ()) -> None:
    """`screen` gets the width. `unwrapped` lines follow it, and stay whole for copying."""
    # Laid out as for stdout, but written by `write`, which copes with its failures.
    stdout, text = Console(), io.StringIO()
    console = Console(file=text, width=stdout.width, force_terminal=stdout.is_terminal)
    for part in screen(stdout.width):
        console.print(part, crop=False)  # A cut figure would be a wrong one.
    for line in unwrapped:
        console.print(Text(printable(line)), soft_wrap=True)
    write("".join(line.rstrip(" ") + "\n" for line in text.getvalue().splitlines()))
