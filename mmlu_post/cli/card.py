"""`mmlu-post card`"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mmlu_post.cli import console, options
from mmlu_post.cli.exits import say

if TYPE_CHECKING:
    from mmlu_post.report.card.section import Card


@click.command(short_help="Write a run's section for a model card.")
@click.argument("path", metavar="RUN", type=options.PATH)
@click.option(
    "--readme",
    type=options.PATH,
    metavar="FILE",
    help="Put the section, its figure and a model-index entry into this card.",
)
@click.option("--dry-run", is_flag=True, help="With --readme: show the diff, and change nothing.")
@click.option(
    "--baseline", type=options.PATH, metavar="RUN", help="Add a paired comparison with this run."
)
@options.tie
@options.allow_mismatch
@options.reading_runs(
    "Choose among a folder's runs. Once for both, or twice: the run, then its baseline.",
    "What to call the run, then its baseline.",
)
def card(
    path: Path, readme: Path | None, dry_run: bool, baseline: Path | None, tie: float, **shared: Any
) -> None:
    """Print a model-card section for RUN, or put it into a card. It holds no question text."""
    from mmlu_post.cli import steps
    from mmlu_post.report.files.documents import document, json_text

    given = options.Options(**shared)
    paths = [path, baseline] if baseline else [path]
    given.check(n_runs=len(paths))
    if dry_run and not readme:
        raise click.UsageError("--dry-run needs --readme.")
    console.show_notices(quiet=given.quiet)
    made = _make_card(paths, tie, given)
    section = made.section(with_figure=readme is not None)
    text, changed = _update(readme, made, given, dry_run=dry_run) if readme else (section, [])
    findings = [
        *made.view.result.findings,
        *(made.comparison.result.findings if made.comparison else ()),
    ]
    if given.as_json:
        fields = {"key": made.key, "section": section, "model_index": made.index_entry()}
        text = json_text(document(**fields, changed=changed, findings=findings))
    console.write(text)
    steps.finish(findings, given)


def _make_card(paths: list[Path], tie: float, given: options.Options) -> "Card":
    from mmlu_post.analysis.audit import audit_run
    from mmlu_post.analysis.checked import check_run
    from mmlu_post.analysis.compare import compare_runs
    from mmlu_post.cli import steps
    from mmlu_post.report.card.section import Card
    from mmlu_post.report.views.audit import AuditView
    from mmlu_post.report.views.compare import CompareView

    names = [*given.names, None, None]
    run, *others = (
        c.read().renamed(n) for c, n in zip(steps.choose(paths, given), names, strict=False)
    )
    labelling = steps.label_source(given)([run.info.benchmark] if run.samples else [])
    comparison = None
    if others:
        first, second = (
            check_run(r, given.confidence, keep_questions=True) for r in (*others, run)
        )
        result = compare_runs(
            first,
            second,
            lambda _: labelling,
            allow_mismatch=given.allow_mismatch,
            tie=tie / 100,
            max_drop=None,
            confidence=given.confidence,
        )
        comparison = CompareView(result)
    return Card(AuditView(audit_run(run, labelling, given.confidence)), comparison)


def _update(
    readme: Path, made: "Card", given: options.Options, *, dry_run: bool
) -> tuple[str, list[str]]:
    """What to print, and the files that changed or would."""
    from mmlu_post.phrases import listed
    from mmlu_post.report.card.update import update_readme
    from mmlu_post.report.escape import printable_lines

    update = update_readme(readme, made, dry_run=dry_run)
    changed = [str(path) for path in update.changed]
    if not given.quiet:
        for remark in made.view.remarks:
            if remark.severity == "warning":
                say(f"Warning {remark.code}: {remark.text}")
        if made.why_not_indexed:
            say(f"Not added to model-index: {made.why_not_indexed}.")
    outcome = f"{'Would write' if dry_run else 'Wrote'} {listed(changed)}."
    lines = [
        update.diff if dry_run else "",
        "" if given.quiet else outcome if changed else f"{readme} is up to date.",
    ]
    return "".join(printable_lines(line) + "\n" for line in lines if line), changed
