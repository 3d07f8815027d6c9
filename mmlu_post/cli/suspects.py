"""`mmlu-post suspects`"""

from mmlu_post import pipeline
from mmlu_post.cli import steps
from mmlu_post.cli.options import Options


def run(given: Options, paths: tuple[str, ...], top: int) -> None:
    result = pipeline.suspects(paths, steps.request(given), top)
    steps.deliver(result, given, result.inputs)
    steps.finish(result.findings, given)
