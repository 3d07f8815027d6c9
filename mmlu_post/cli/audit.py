"""`mmlu-post audit`"""

from mmlu_post import pipeline
from mmlu_post.cli import steps
from mmlu_post.cli.exits import Exit
from mmlu_post.cli.options import Options


def run(given: Options, path: str) -> None:
    result = pipeline.audit(path, steps.request(given))
    from mmlu_post.cli.delivery import deliver_audit

    deliver_audit(result, given)
    status = Exit.NO_LABELS if result.review.status == "unavailable" else Exit.DONE
    steps.finish(result.findings, given, status)
