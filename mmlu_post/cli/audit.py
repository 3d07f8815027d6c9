"""`mmlu-post audit`"""

from pathlib import Path

from mmlu_post import pipeline
from mmlu_post.cli import steps
from mmlu_post.cli.exits import Exit
from mmlu_post.cli.options import Options
from mmlu_post.io.location import Location
from mmlu_post.report.bundle import audit_bundle
from mmlu_post.report.views.audit import AuditView
from mmlu_post.report.views.terminal import audit_screen


def run(given: Options, path: Path) -> None:
    result = pipeline.audit(Location(path), steps.request(given))
    screen = audit_screen(AuditView(result))
    steps.deliver(audit_bundle(result), screen, given, [result.run], [result.signature])
    status = Exit.NO_LABELS if result.review.status == "unavailable" else Exit.DONE
    steps.finish(result.findings, given, status)
