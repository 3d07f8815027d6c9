"""`mmlu-post audit`"""

from mmlu_post import pipeline
from mmlu_post.cli import steps
from mmlu_post.cli.exits import Exit
from mmlu_post.cli.options import Options


def run(given: Options, path: str) -> None:
    result = pipeline.audit(path, steps.request(given))
    steps.deliver(result, given, [result.run])
    # Inherited labels are a bonus, so scripts on other benchmarks need no network.
    lacks_labels = (
        result.review.status == "unavailable" and not result.run.info.benchmark.why_no_redux
    )
    steps.finish(result.findings, given, Exit.NO_LABELS if lacks_labels else Exit.DONE)
