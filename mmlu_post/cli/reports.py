"""The commands that end in a report."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from mmlu_post import pipeline
from mmlu_post.analysis.compare.gate import Limits
from mmlu_post.analysis.pairing.checked import CheckedRun
from mmlu_post.analysis.pairing.lineup import Level
from mmlu_post.cli import console, steps
from mmlu_post.cli.exits import Exit, say
from mmlu_post.cli.options import Options
from mmlu_post.core.grid import Grid
from mmlu_post.core.run import Run
from mmlu_post.errors import InputError, MmluPostError
from mmlu_post.phrases import listed
from mmlu_post.report.bundle import (
    Bundle,
    audit_bundle,
    compare_bundle,
    rank_bundle,
    suspects_bundle,
    trend_bundle,
)
from mmlu_post.report.data.baseline_file import check_baseline_path, save_baseline
from mmlu_post.report.data.documents import json_text
from mmlu_post.report.figure_file import figure_bytes, save_figure
from mmlu_post.report.render.comment import error_comment
from mmlu_post.report.render.export import formatted
from mmlu_post.report.render.terminal import view_screen


def audit(given: Options, path: str, published: float | None, baseline_file: Path | None) -> None:
    if baseline_file:
        check_baseline_path(baseline_file)
    result = pipeline.audit(path, steps.request(given), published and published / 100)
    _deliver(audit_bundle(result), given, result.grid.cells)
    if baseline_file:
        save_baseline(result, baseline_file)
    # Inherited labels are a bonus, so scripts on other benchmarks need no network.
    lead = result.lead
    lacks_labels = (
        lead and lead.review.status == "unavailable" and not lead.run.info.benchmark.why_no_redux
    )
    steps.finish(result.findings, given, Exit.NO_LABELS if lacks_labels else Exit.DONE)


def compare(
    given: Options,
    baseline: str,
    candidates: tuple[str, ...],
    tie: float,
    max_drop: float | None,
    max_changed: float | None,
    min_recovery: float | None,
) -> None:
    bounds = (max_drop, max_changed, min_recovery)
    limits = Limits(tie / 100, *(None if bound is None else bound / 100 for bound in bounds))
    try:
        result = pipeline.compare([baseline, *candidates], steps.request(given), limits)
        bundle = compare_bundle(result, side_by_side=len(result.candidates) > 1)
        _deliver(bundle, given, _inputs(result.grid))
    except MmluPostError as error:
        if given.table_format == "comment":
            console.write(error_comment(error))
        raise
    steps.finish(
        result.findings, given, Exit.GATE_FAILED if result.gate_passed is False else Exit.DONE
    )


def rank(given: Options, paths: tuple[str, ...], by: Level | None) -> None:
    result = pipeline.rank(paths, steps.request(given), by)
    _deliver(rank_bundle(result), given, _inputs(result.grid))
    steps.finish(result.findings, given)


def trend(
    given: Options, paths: tuple[str, ...], given_steps: tuple[int, ...], last: int, tie: float
) -> None:
    result = pipeline.trend(
        paths, steps.request(given), steps=given_steps, last=last, tie=tie / 100
    )
    _deliver(trend_bundle(result), given, _inputs(result.grid))
    steps.finish(result.findings, given)


def suspects(given: Options, paths: tuple[str, ...], top: int) -> None:
    result = pipeline.suspects(paths, steps.request(given), top)
    _deliver(suspects_bundle(result), given, result.inputs)
    steps.finish(result.findings, given)


def _inputs(grid: Grid[CheckedRun]) -> list[Run]:
    return [checked.run for checked in grid.cells]


def _deliver(bundle: Bundle, options: Options, inputs: Iterable[Run]) -> None:
    folder, view = options.output or Path("mmlu-report") / bundle.folder_name, bundle.view
    if _holds_input(folder, inputs):
        if options.output:
            raise InputError(f"{folder} holds an audit that is being read.\nChoose another -o.")
        folder = folder.with_name(f"{folder.name}-again")
    figures = {path: figure_bytes(view, path) for path in options.figures}
    sheets = listed(map(str, bundle.save(folder)), conjunction="or")
    for path, data in figures.items():
        save_figure(data, path)
    if options.as_json:
        console.write_json(json_text(bundle.document))
    elif options.table_format:
        console.write(formatted(view, options.table_format))
        for remark in view.remarks:
            if remark.severity == "warning" and not options.quiet:
                say(f"Warning {remark.code}: {remark.text}")
    elif not options.quiet:
        places = [f"The rest is in {folder / 'report.html'}"]
        places += [f"To review them, fill in {sheets}, and pass it to --add-labels."] * bool(sheets)
        console.show(partial(view_screen, view), ["", *places])
        return
    if view.gate and not view.gate.passed:
        say(view.gate.text)


def _holds_input(folder: Path, inputs: Iterable[Run]) -> bool:
    stored = (Path(run.stored_at.path) for run in inputs if run.stored_at)
    return any(path.resolve().parent == folder.resolve() for path in stored)
