"""The steps that the commands on runs share: choose, label, deliver, and pass or fail."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mmlu_post.cli import console
from mmlu_post.cli.exits import Exit, say
from mmlu_post.cli.options import Options
from mmlu_post.cli.workers import in_workers
from mmlu_post.errors import InputError
from mmlu_post.formats.choose import Chosen, choose_one
from mmlu_post.formats.source import Wanted
from mmlu_post.io.location import Location
from mmlu_post.model.findings import Finding
from mmlu_post.model.run import Benchmark, Run

if TYPE_CHECKING:
    from rich.console import RenderableType

    from mmlu_post.analysis.checked import CheckedRun
    from mmlu_post.labels.choose import LabelsFor
    from mmlu_post.report.bundle import Bundle

_REPORTS = Path("mmlu-report")


def wanted(options: Options) -> Wanted:
    return Wanted(options.filter, options.metric, options.task)


def choose(paths: Sequence[Path], options: Options) -> list[Chosen]:
    """One run from each path. A single --run applies to all, and several go in order."""
    texts = options.runs if len(options.runs) > 1 else [next(iter(options.runs), "")] * len(paths)
    return [
        choose_one(Location(path), text, wanted(options))
        for path, text in zip(paths, texts, strict=True)
    ]


def reading_run(
    chosen: Chosen, options: Options
) -> AbstractContextManager[Callable[[], list[Run]]]:
    # Replies can run to gigabytes, which must not be copied from one process to another.
    may_have_replies = chosen.source.settings.generation != {}
    if may_have_replies or chosen.source.stored:
        return nullcontext(lambda: [chosen.read()])
    return in_workers([chosen.read], quiet=options.quiet)


def reading_sheets(
    runs: Sequence[Chosen], n_whole: int, options: Options
) -> AbstractContextManager[Callable[[], list["CheckedRun"]]]:
    """The first `n_whole` sheets keep their samples."""
    jobs = [partial(_sheet, run, options.confidence, i < n_whole) for i, run in enumerate(runs)]
    return in_workers(jobs, quiet=options.quiet)


def _sheet(chosen: Chosen, confidence: float, whole: bool) -> "CheckedRun":
    from mmlu_post.analysis.checked import check_run

    return check_run(chosen.read(), confidence, keep_questions=whole)


def prepare(command: str, options: Options) -> "LabelsFor":
    """Do what needs no run, while the runs are read."""
    from mmlu_post.report.views.pages import compile_templates

    if command != "audit":
        import_module("scipy.special")
    compile_templates(command)
    return label_source(options)


def label_source(options: Options) -> "LabelsFor":
    """Labels that are at hand are loaded now. A download waits until it is sure to help."""
    from mmlu_post.labels.choose import Labelling, at_hand, labelling_for

    labels = at_hand(options.wanted_labels)

    def labels_for(benchmarks: list[Benchmark]) -> Labelling:
        with console.progress_bar("Downloading labels", quiet=options.quiet) as progress:
            found = labelling_for(benchmarks, labels, progress)
        if found.status == "unavailable":
            say(found.reason)
        return found

    return labels_for


def deliver(
    bundle: "Bundle",
    screen: Iterable["RenderableType"],
    options: Options,
    inputs: Sequence[Chosen],
    last_lines: Sequence[str] = (),
) -> None:
    """Write the files, then print the result."""
    from mmlu_post.report.files.documents import json_text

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


def _holds_input(folder: Path, inputs: Sequence[Chosen]) -> bool:
    stored = (Path(chosen.source.path.path) for chosen in inputs if chosen.source.stored)
    return any(path.resolve().parent == folder.resolve() for path in stored)


def finish(findings: Sequence[Finding], options: Options, status: Exit = Exit.DONE) -> None:
    """Exit with `status`, unless --strict has a warning to fail on."""
    codes = {f.code for f in findings if f.severity == "warning"} - set(options.ignore)
    if options.strict and codes:
        say(f"Failed --strict on: {', '.join(sorted(codes))}.")
        status = Exit.GATE_FAILED
    click.get_current_context().exit(status)
