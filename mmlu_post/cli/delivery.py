"""Write a result's files and print it.

Commands import this late: its libraries can load while workers read, and stay out of the workers.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

from rich.console import RenderableType

from mmlu_post.analysis.audit import AuditResult
from mmlu_post.analysis.compare import CompareResult
from mmlu_post.analysis.rank import RankResult
from mmlu_post.cli import console
from mmlu_post.cli.exits import say
from mmlu_post.cli.options import Options
from mmlu_post.errors import InputError
from mmlu_post.model.run import Run
from mmlu_post.report.bundle import Bundle, audit_bundle, compare_bundle, rank_bundle
from mmlu_post.report.files.documents import json_text
from mmlu_post.report.views.audit import AuditView
from mmlu_post.report.views.compare import CompareView
from mmlu_post.report.views.rank import RankView
from mmlu_post.report.views.terminal import audit_screen, compare_screen, rank_screen

_REPORTS = Path("mmlu-report")


def deliver_audit(result: AuditResult, options: Options) -> None:
    screen = audit_screen(AuditView(result))
    _deliver(audit_bundle(result), screen, options, [result.run], [result.signature])


def deliver_comparison(result: CompareResult, options: Options) -> None:
    view, inputs = CompareView(result), [checked.run for checked in result.pairing.runs]
    _deliver(compare_bundle(result), compare_screen(view), options, inputs)
    if result.gate_failed and (options.quiet or options.as_json):
        say(view.gate)


def deliver_ranking(result: RankResult, options: Options) -> None:
    _deliver(rank_bundle(result), rank_screen(RankView(result)), options, result.inputs)


def _deliver(
    bundle: Bundle,
    screen: Iterable[RenderableType],
    options: Options,
    inputs: Sequence[Run],
    last_lines: Sequence[str] = (),
) -> None:
    folder = options.output or _REPORTS / bundle.folder_name
    if _holds_input(folder, inputs):
        if options.output:
            raise InputError(f"{folder} holds an audit that is being read.\nChoose another -o.")
        folder = folder.with_name(f"{folder.name}-again")
    bundle.save(folder)
    if options.as_json:
        console.write_json(json_text(bundle.document))
    elif not options.quiet:
        console.show(screen, [*last_lines, f"Report and tables: {folder / 'report.html'}"])


def _holds_input(folder: Path, inputs: Sequence[Run]) -> bool:
    stored = (Path(run.stored_at.path) for run in inputs if run.stored_at)
    return any(path.resolve().parent == folder.resolve() for path in stored)
