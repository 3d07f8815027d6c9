"""`mmlu-post rank`"""

from pathlib import Path

from mmlu_post import pipeline
from mmlu_post.cli import steps
from mmlu_post.cli.options import Options
from mmlu_post.io.location import Location


def run(given: Options, paths: tuple[Path, ...]) -> None:
    result = pipeline.rank([Location(path) for path in paths], steps.request(given))
    from mmlu_post.cli.delivery import deliver_ranking

    deliver_ranking(result, given)
    steps.finish(result.findings, given)
