"""`mmlu-post margin`"""

from typing import Any

import click

from mmlu_post.cli import console, options
from mmlu_post.cli.exits import say


@click.command(short_help="Put margins on published scores that have no logs.")
@click.argument(
    "scores",
    metavar="SCORE...",
    nargs=-1,
    required=True,
    type=options.Number(0, 100, "a score in percent, from 0 to 100"),
)
@click.option(
    "-n",
    "--questions",
    default="mmlu",
    metavar="QUESTIONS",
    help="A number, a subject's name or mmlu-pro. [default: 14,042]",
)
@options.confidence
@options.printing
def margin(scores: tuple[float, ...], questions: str, **shared: Any) -> None:
    """Give each SCORE, in percent, its interval and its rank by those intervals."""
    from mmlu_post.analysis.published import published_margins, question_count
    from mmlu_post.report.views.margin import MarginView

    given = options.Options(**shared)
    result = published_margins(scores, question_count(questions), given.confidence)
    view = MarginView(result)
    if not given.quiet:
        for finding in result.findings:
            say(finding.message)
    if given.as_json:
        console.write(view.json)
    elif not given.quiet:
        console.show(view.screen())
