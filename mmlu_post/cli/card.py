"""`mmlu-post card`"""

from pathlib import Path

import click

from mmlu_post import pipeline
from mmlu_post.cli import console, steps
from mmlu_post.cli.exits import say
from mmlu_post.cli.options import Options
from mmlu_post.io.location import Location
from mmlu_post.phrases import listed
from mmlu_post.report.card.section import Card
from mmlu_post.report.card.update import update_readme
from mmlu_post.report.escape import printable_lines
from mmlu_post.report.files.documents import document, json_text
from mmlu_post.report.views.audit import AuditView
from mmlu_post.report.views.compare import CompareView


def run(
    given: Options,
    path: Path,
    readme: Path | None,
    dry_run: bool,
    baseline: Path | None,
    tie: float,
) -> None:
    if dry_run and not readme:
        raise click.UsageError("--dry-run needs --readme.")
    audit, comparison = pipeline.card(
        Location(path),
        Location(baseline) if baseline else None,
        steps.request(given),
        tie=tie / 100,
    )
    made = Card(AuditView(audit), CompareView(comparison) if comparison else None)
    section = made.section(with_figure=readme is not None)
    text, changed = _update(readme, made, given, dry_run=dry_run) if readme else (section, [])
    findings = [*audit.findings, *(comparison.findings if comparison else ())]
    if given.as_json:
        fields = {"key": made.key, "section": section, "model_index": made.index_entry()}
        text = json_text(document(**fields, changed=changed, findings=findings))
    console.write(text)
    steps.finish(findings, given)


def _update(readme: Path, made: Card, given: Options, *, dry_run: bool) -> tuple[str, list[str]]:
    """What to print, and the files that changed or would."""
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
