"""`mmlu-post compare`"""

from mmlu_post import pipeline
from mmlu_post.cli import steps
from mmlu_post.cli.exits import Exit
from mmlu_post.cli.options import Options


def run(given: Options, baseline: str, candidate: str, tie: float, max_drop: float | None) -> None:
    result = pipeline.compare(
        baseline,
        candidate,
        steps.request(given),
        tie=tie / 100,
        max_drop=None if max_drop is None else max_drop / 100,
    )
    from mmlu_post.cli.delivery import deliver_comparison

    deliver_comparison(result, given)
    steps.finish(result.findings, given, Exit.GATE_FAILED if result.gate_failed else Exit.DONE)
