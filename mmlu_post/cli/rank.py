"""`mmlu-post rank`"""

from pathlib import Path

from mmlu_post import pipeline
from mmlu_post.cli import steps
from mmlu_post.cli.options import Options
from mmlu_post.io.location import Location
from mmlu_post.report.bundle import rank_bundle
from mmlu_post.report.views.rank import RankView
from mmlu_post.report.views.terminal import rank_screen


def run(given: Options, paths: tuple[Path, ...]) -> None:
    result = pipeline.rank([Location(path) for path in paths], steps.request(given))
    steps.deliver(rank_bundle(result), rank_screen(RankView(result)), given, result.inputs)
    steps.finish(result.findings, given)
