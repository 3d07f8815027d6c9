"""`mmlu-post compare`"""

from pathlib import Path

from mmlu_post import pipeline
from mmlu_post.cli import steps
from mmlu_post.cli.exits import Exit, say
from mmlu_post.cli.options import Options
from mmlu_post.io.location import Location
from mmlu_post.report.bundle import compare_bundle
from mmlu_post.report.views.compare import CompareView
from mmlu_post.report.views.terminal import compare_screen


def run(
    given: Options, baseline: Path, candidate: Path, tie: float, max_drop: float | None
) -> None:
    result = pipeline.compare(
        Location(baseline),
        Location(candidate),
        steps.request(given),
        tie=tie / 100,
        max_drop=None if max_drop is None else max_drop / 100,
    )
    view, inputs = CompareView(result), [checked.run for checked in result.pairing.runs]
    steps.deliver(compare_bundle(result), compare_screen(view), given, inputs)
    failed = result.gate is not None and not result.gate.passed
    if failed and (given.quiet or given.as_json):
        say(view.gate)
    steps.finish(result.findings, given, Exit.GATE_FAILED if failed else Exit.DONE)
