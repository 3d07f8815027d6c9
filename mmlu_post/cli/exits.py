"""Exit statuses, and the one place where errors become them."""

import os
import sys
import traceback
from enum import IntEnum
from typing import Any

import click

from mmlu_post.errors import LabelsUnavailableError, MmluPostError
from mmlu_post.privacy import redact
from mmlu_post.report.escape import printable_lines


class Exit(IntEnum):
    DONE = 0
    GATE_FAILED = 1
    BAD_INPUT = 2
    NO_LABELS = 3
    BUG = 70
    INTERRUPTED = 130


def say(text: str) -> None:
    """On stderr, which may itself be closed."""
    try:
        click.echo(printable_lines(redact(text)), err=True)
    except OSError:
        discard(sys.stderr)


def discard(stream: Any) -> None:
    """Send the rest of a broken stream nowhere, or Python would complain of it on exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except MmluPostError as error:
            say(f"Error: {error}")
            ctx.exit(
                Exit.NO_LABELS if isinstance(error, LabelsUnavailableError) else Exit.BAD_INPUT
            )
        except MemoryError:
            say("Error: out of memory.\nGive the process more, or check that RUN names a run.")
            ctx.exit(Exit.BAD_INPUT)
        except KeyboardInterrupt:
            say("Interrupted. No file was left half written.")
            ctx.exit(Exit.INTERRUPTED)
        except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
            raise
        except Exception:
            say(f"{traceback.format_exc()}\nThis is a bug in mmlu-post. Please report it.")
            ctx.exit(Exit.BUG)
