"""`mmlu-post trend`"""

from mmlu_post import pipeline
from mmlu_post.cli import steps
from mmlu_post.cli.options import Options


def run(
    given: Options, paths: tuple[str, ...], given_steps: tuple[int, ...], last: int, tie: float
) -> None:
    result = pipeline.trend(
        paths, steps.request(given), steps=given_steps, last=last, tie=tie / 100
    )
    steps.deliver(result, given, result.inputs)
    steps.finish(result.findings, given)
