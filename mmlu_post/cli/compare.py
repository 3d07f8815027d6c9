"""`mmlu-post compare`"""

from pathlib import Path
from typing import Any

import click

from mmlu_post.cli import console, options
from mmlu_post.cli.exits import Exit, say


@click.command(short_help="Test whether one run is better than another.")
@click.argument("baseline", type=options.PATH)
@click.argument("candidate", type=options.PATH)
@options.output
@options.tie
@click.option(
    "--max-drop",
    type=options.POINTS,
    metavar="POINTS",
    help="Exit with 1 unless the interval rules out a larger drop.",
)
@options.allow_mismatch
@options.reading_runs(
    "Choose among a folder's runs. Once for both, or twice: baseline, then candidate.",
    "What to call the runs: baseline, then candidate.",
)
def compare(
    baseline: Path, candidate: Path, tie: float, max_drop: float | None, **shared: Any
) -> None:
    """Test whether CANDIDATE is better than BASELINE, question by question."""
    from mmlu_post.cli import steps

    given = options.Options(**shared)
    given.check(n_runs=2)
    console.show_notices(quiet=given.quiet)
    chosen = steps.choose([baseline, candidate], given)
    with steps.reading_sheets(chosen, 2, given) as sheets:
        from mmlu_post.analysis.compare import compare_runs
        from mmlu_post.report.bundle import compare_bundle
        from mmlu_post.report.views.compare import CompareView
        from mmlu_post.report.views.terminal import compare_screen

        labels_for = steps.prepare("compare", given)
        first, second = sheets()
    result = compare_runs(
        first,
        second,
        labels_for,
        names=given.names,
        allow_mismatch=given.allow_mismatch,
        tie=tie / 100,
        max_drop=None if max_drop is None else max_drop / 100,
        confidence=given.confidence,
    )
    view = CompareView(result)
    steps.deliver(compare_bundle(result), compare_screen(view), given, chosen)
    failed = result.gate is not None and not result.gate.passed
    if failed and (given.quiet or given.as_json):
        say(view.gate)
    steps.finish(result.findings, given, Exit.GATE_FAILED if failed else Exit.DONE)
