"""The commands that end in a report."""

from collections.abc import Mapping
from pathlib import Path

from mmlu_post import pipeline
from mmlu_post.analysis.limits import Limits
from mmlu_post.analysis.pairing.checked import CheckedRun
from mmlu_post.analysis.pairing.lineup import Level
from mmlu_post.cli import console, steps
from mmlu_post.cli.delivery import deliver
from mmlu_post.cli.exits import Exit
from mmlu_post.cli.options import Options
from mmlu_post.core.grid import Grid
from mmlu_post.core.run import Run
from mmlu_post.errors import MmluPostError
from mmlu_post.report.bundle import (
    audit_bundle,
    compare_bundle,
    rank_bundle,
    suspects_bundle,
    trend_bundle,
)
from mmlu_post.report.data.baseline_file import baseline_bytes, check_baseline_path
from mmlu_post.report.render.comment import error_comment


def audit(given: Options, path: str, published: float | None, baseline_file: Path | None) -> None:
    if baseline_file:
        check_baseline_path(baseline_file)
    result = pipeline.audit(path, steps.request(given), published and published / 100)
    beside = {baseline_file: baseline_bytes(result)} if baseline_file else {}
    deliver(audit_bundle(result), given, result.runs, beside)
    steps.finish(result.findings, given, Exit.NO_LABELS if result.lacks_labels else Exit.DONE)


def compare(
    given: Options,
    baseline: str,
    candidates: tuple[str, ...],
    tie: float,
    max_drop: Mapping[str, float],
    fail_if_worse: bool,
    max_changed: float | None,
    min_recovery: float | None,
) -> None:
    limits = Limits(
        tie=tie / 100,
        max_drop=steps.drop_limits(max_drop),
        max_changed=None if max_changed is None else max_changed / 100,
        min_recovery=None if min_recovery is None else min_recovery / 100,
        fail_if_worse=fail_if_worse,
    )
    try:
        result = pipeline.compare([baseline, *candidates], steps.request(given), limits)
        bundle = compare_bundle(result, side_by_side=len(result.candidates) > 1)
        deliver(bundle, given, _inputs(result.grid))
    except MmluPostError as error:
        if given.table_format == "comment":
            console.write(error_comment(error))
        raise
    steps.finish(
        result.findings, given, Exit.GATE_FAILED if result.gate_passed is False else Exit.DONE
    )


def rank(given: Options, paths: tuple[str, ...], by: Level | None) -> None:
    result = pipeline.rank(paths, steps.request(given), by)
    deliver(rank_bundle(result), given, _inputs(result.series.grid))
    steps.finish(result.findings, given)


def trend(
    given: Options, paths: tuple[str, ...], given_steps: tuple[int, ...], last: int, tie: float
) -> None:
    result = pipeline.trend(
        paths, steps.request(given), steps=given_steps, last=last, tie=tie / 100
    )
    deliver(trend_bundle(result), given, _inputs(result.series.grid))
    steps.finish(result.findings, given)


def suspects(given: Options, paths: tuple[str, ...], top: int) -> None:
    result = pipeline.suspects(paths, steps.request(given), top)
    deliver(suspects_bundle(result), given, _inputs(result.grid))
    steps.finish(result.findings, given)


def _inputs(grid: Grid[CheckedRun]) -> list[Run]:
    return [checked.run for checked in grid.cells]
