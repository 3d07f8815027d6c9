"""What the commands on runs do before and after the pipeline."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

import click
from rich.console import RenderableType

from mmlu_post.cli import console
from mmlu_post.cli.exits import Exit, say
from mmlu_post.cli.options import Options
from mmlu_post.errors import InputError
from mmlu_post.formats.source import Wanted
from mmlu_post.io import workers
from mmlu_post.model.findings import Finding
from mmlu_post.model.run import Run
from mmlu_post.pipeline import Feedback, Request
from mmlu_post.report.bundle import Bundle
from mmlu_post.report.files.documents import json_text

_REPORTS = Path("mmlu-report")


def request(options: Options) -> Request:
    workers.may_spawn = True
    return Request(
        labels=False if options.no_labels else options.labels,
        runs=options.runs,
        names=options.names,
        wanted=Wanted(options.filter, options.metric, options.task),
        allow_mismatch=options.allow_mismatch,
        confidence=options.confidence,
        feedback=Feedback(partial(console.progress_bar, quiet=options.quiet), say),
    )


def deliver(
    bundle: Bundle,
    screen: Iterable[RenderableType],
    options: Options,
    inputs: Sequence[Run],
    last_lines: Sequence[str] = (),
) -> None:
    """Write the files, then print the result."""
    folder = options.output or _REPORTS / bundle.folder_name
    if _holds_input(folder, inputs):
        if options.output:
            raise InputError(f"{folder} holds an audit that is being read.\nChoose another -o.")
        folder = folder.with_name(f"{folder.name}-again")
    bundle.save(folder)
    if options.as_json:
        console.write(json_text(bundle.document))
    elif not options.quiet:
        console.show(screen, [*last_lines, f"Report and tables: {folder / 'report.html'}"])


def _holds_input(folder: Path, inputs: Sequence[Run]) -> bool:
    stored = (Path(run.stored_at.path) for run in inputs if run.stored_at)
    return any(path.resolve().parent == folder.resolve() for path in stored)


def finish(findings: Sequence[Finding], options: Options, status: Exit = Exit.DONE) -> None:
    """Exit with `status`, unless --strict has a warning to fail on."""
    codes = {f.code for f in findings if f.severity == "warning"} - set(options.ignore)
    if options.strict and codes:
        say(f"Failed --strict on: {', '.join(sorted(codes))}.")
        status = Exit.GATE_FAILED
    click.get_current_context().exit(status)
