"""`mmlu-post rank`"""

from mmlu_post import pipeline
from mmlu_post.cli import steps
from mmlu_post.cli.options import Options


def run(given: Options, paths: tuple[str, ...]) -> None:
    result = pipeline.rank(paths, steps.request(given))
    from mmlu_post.cli.delivery import deliver_ranking

    deliver_ranking(result, given)
    steps.finish(result.findings, given)
