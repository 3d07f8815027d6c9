"""`mmlu-post audit`"""

from pathlib import Path
from typing import Any

import click

from mmlu_post.cli import console, options
from mmlu_post.cli.exits import Exit


@click.command(short_help="Check a run, score it, and find its misses on faulty questions.")
@click.argument("path", metavar="RUN", type=options.PATH)
@options.output
@options.reading_runs(
    "Choose among a folder's runs by model, setting or time.", "What to call the run."
)
def audit(path: Path, **shared: Any) -> None:
    """Check a run's health, score it with margins, and find its misses on faulty questions.

    RUN is lm-eval's output folder, a model's folder, a results file, a HELM suite or an earlier
    audit.
    """
    from mmlu_post.cli import steps

    given = options.Options(**shared)
    given.check(n_runs=1)
    console.show_notices(quiet=given.quiet)
    chosen = steps.choose([path], given)
    with steps.reading_run(chosen[0], given) as runs:
        from mmlu_post.analysis.audit import audit_run
        from mmlu_post.report.bundle import audit_bundle
        from mmlu_post.report.views.audit import AuditView
        from mmlu_post.report.views.terminal import audit_screen

        labels_for = steps.prepare("audit", given)
        run = runs()[0].renamed(next(iter(given.names), None))
    labelling = labels_for([run.info.benchmark] if run.samples else [])
    result = audit_run(run, labelling, given.confidence)
    screen = audit_screen(AuditView(result))
    steps.deliver(audit_bundle(result), screen, given, chosen, [result.signature])
    status = Exit.NO_LABELS if labelling.status == "unavailable" else Exit.DONE
    steps.finish(result.findings, given, status)
