"""`mmlu-post rank`"""

from pathlib import Path
from typing import Any

import click

from mmlu_post.cli import console, options
from mmlu_post.io.location import Location


@click.command(short_help="Rank runs, claiming only what the evidence supports.")
@click.argument("paths", metavar="RUN...", nargs=-1, required=True, type=options.PATH)
@options.output
@options.allow_mismatch
@options.reading_runs(
    "Of a folder's runs, keep those that fit. Repeatable.",
    "What to call the runs, in their order. Repeatable.",
)
def rank(paths: tuple[Path, ...], **shared: Any) -> None:
    """Rank runs on the questions that they all share. A folder stands for every run in it."""
    from mmlu_post.cli import steps
    from mmlu_post.formats.choose import choose_all

    given = options.Options(**shared)
    given.check(n_runs=None)
    console.show_notices(quiet=given.quiet)
    chosen = choose_all([*map(Location, paths)], given.runs, steps.wanted(given))
    if given.names and len(given.names) != len(chosen):
        raise click.UsageError(
            f"Give --name once for each of the {len(chosen)} runs, or not at all."
        )
    with steps.reading_sheets(chosen, 1, given) as read:
        from mmlu_post.analysis.rank import rank_runs
        from mmlu_post.report.bundle import rank_bundle
        from mmlu_post.report.views.rank import RankView
        from mmlu_post.report.views.terminal import rank_screen

        labels_for = steps.prepare("rank", given)
        sheets = read()
    result = rank_runs(
        sheets,
        labels_for,
        names=given.names,
        allow_mismatch=given.allow_mismatch,
        confidence=given.confidence,
    )
    steps.deliver(rank_bundle(result), rank_screen(RankView(result)), given, chosen)
    steps.finish(result.findings, given)
